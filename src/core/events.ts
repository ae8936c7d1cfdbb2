// The lines of transcript.jsonl. Users store these: add fields and types freely, but change none without a migration.

import type {
  AgentStarted,
  Compacted,
  Message,
  ReasoningDropped,
  Replied,
  ResultsCleared,
  ToolResult,
} from './agent-events.ts';
import type { ChangeFound, ChangeRead } from './coverage.ts';
import type { FindingReported, Severity } from './finding-events.ts';
import type { HookRan } from './hook-ran.ts';
import type { AgentId } from './ids.ts';
import type { Ending } from './status.ts';
import type { TaskChanged, TaskEnded, TaskStarted } from './task-events.ts';

export type * from './agent-events.ts';
export * from './finding-events.ts';
export type * from './task-events.ts';

export const FORMAT_VERSION = 1;

export type Mode = 'ask' | 'auto';

export type Unlisted = { are: 'sandboxed' } | { are: 'refused'; why: string };

/** Opens a run. A resumed conversation has one for each run, in the same transcript. */
export interface RunStarted {
  type: 'run_started';
  format_version: number;
  version: string;
  session_id: string;
  workspace: string;
  cwd: string;
  pid: number;
  model: string;
  mode: Mode;
  /** Where nobody can approve a command that no rule covers: what becomes of it, and why it is refused. */
  unlisted?: Unlisted;
  tools: string[];
  interactive: boolean;
  auto_continue: boolean;
  /** Whether success needs the agent's yes. Runs that 0.1.0 stored lack it, and keep the verdict that they had. */
  needs_outcome?: boolean;
  fail_on?: Severity;
  /** The run whose model replies are served in place of a model. */
  replay_of?: string;
  /** False with --no-session-persistence. */
  resumable?: false;
  /** As Claude Code names the mode. */
  permission_mode?: string;
  /** The names of what the project offers. */
  offers?: Record<'skills' | 'slash_commands' | 'agents', string[]>;
}

export interface CallRefused {
  type: 'call_refused';
  agent: AgentId;
  call_id: string;
  tool: string;
  input: unknown;
  /** Only `approval`, a call that nobody was there to approve, is a loose end. */
  cause: 'approval' | 'user' | 'rule' | 'protected' | 'mask' | 'hook';
  /** The rule that would allow the call or, where one denied it, that rule. */
  rule: string;
  /** The hosts that a sandbox kept the command from, as --allow-host takes them. */
  hosts?: string[];
}

export interface OutcomeReported {
  type: 'outcome_reported';
  agent: AgentId;
  done: boolean;
  reason: string;
}

/** The files that differ from how they were at the start. A later list replaces it. */
export interface FilesChanged {
  type: 'files_changed';
  /** From the repository's root. Null where they cannot be known. */
  files: string[] | null;
  /** With `--patch`: edited files that it cannot hold, since git ignores them or they lie outside the repository. */
  unpatchable?: string[];
}

/** The run's answer so far. A later one replaces it. */
export interface Answered {
  type: 'answer';
  text: string;
}

/** One run of a check. A later run with the same name replaces it. */
export interface Checked {
  type: 'check';
  name: string;
  /** Given for the checks that show the job done, as opposed to those that guard it. */
  kind?: 'verify' | 'expect';
  passed: boolean;
  /** For a failure: one sentence on what is wrong and what to do. */
  reason?: string;
  /** Bounded. */
  output: string;
  duration_ms: number;
}

export interface StructuredOutput {
  type: 'structured_output';
  value: unknown;
  /** The digits of the numbers that `value` holds rounded, each under the JSON of its path. */
  exact_numbers?: Record<string, string>;
}

export interface PatchWritten {
  type: 'patch';
  file: string;
  changed: string[];
  /** The start of the patch, for reports. */
  excerpt: string;
  /** Of the copy that the workspace keeps. Missing in runs that 0.1.0 stored. */
  sha256?: string;
  /** What was checked out at the start. Missing after a resume, and where there was no commit. */
  commit?: string;
}

/** Something that keeps the run from being a success. */
export interface Fault extends Ending {
  type: 'fault';
}

/** A line for people. */
export interface Note {
  type: 'note';
  level: 'info' | 'warning';
  text: string;
}

export type EventBody =
  | RunStarted
  | AgentStarted
  | Message
  | Replied
  | ToolResult
  | ResultsCleared
  | Compacted
  | ReasoningDropped
  | TaskStarted
  | TaskChanged
  | TaskEnded
  | CallRefused
  | OutcomeReported
  | FilesChanged
  | Answered
  | Checked
  | HookRan
  | FindingReported
  | ChangeFound
  | ChangeRead
  | StructuredOutput
  | PatchWritten
  | Fault
  | Note
  | { type: 'run_ended' };

/** `at` is in milliseconds since the epoch. */
export type Stamped<Body> = Body & { at: number };
export type Event = Stamped<EventBody>;

/** Masks an event, records it and tells every listener. Returns it as it was recorded. */
export type Emit = <Body extends EventBody>(body: Body) => Stamped<Body>;
