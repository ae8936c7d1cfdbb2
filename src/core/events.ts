// The lines of transcript.jsonl. Users store these: add fields and types freely, but change none without a migration.
import type { ChangeFound, ChangeRead } from './coverage.ts';
import type { HookRan } from './hook-ran.ts';
import type { AgentId, TaskId } from './ids.ts';
import type { Reply } from './reply.ts';
import type { Ending } from './status.ts';
import type { CallFacts, Image, ToolSpec } from './tool.ts';

export const FORMAT_VERSION = 1;

export type Mode = 'ask' | 'auto';

export type Unlisted = { are: 'sandboxed' } | { are: 'refused'; why: string };

export type TaskKind = 'command' | 'helper';
export type LiveState = 'queued' | 'running' | 'waiting_for_approval';
export type EndState = 'done' | 'failed' | 'stopped';
export type TaskState = LiveState | EndState;
export type StartedAs = 'foreground' | 'background' | 'timed_out';
/** Who or what ended a task before its own end. */
export type StopCause = 'agent' | 'user' | 'timeout' | 'log_limit' | 'wait_expired' | 'limit' | 'checks' | 'exit';

export const SEVERITIES = ['info', 'low', 'medium', 'high', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** `open` and `accepted` ones come from a baseline. Only `new` and `open` ones count for --fail-on. */
export const FINDING_STATES = ['new', 'open', 'accepted', 'fixed'] as const;
export type FindingState = (typeof FINDING_STATES)[number];

export interface Finding {
  title: string;
  severity: Severity;
  detail: string;
  /** From the repository's root, with forward slashes. */
  file?: string;
  line?: number;
  /** The last line, where there are several. */
  end_line?: number;
  /** Code that replaces all of `line` to `end_line`, with no last line end. */
  suggestion?: string;
  /** Its lines and a few around them. `line` is the number of the first. */
  code?: { line: number; lines: string[] };
  rule?: string;
  /** Missing in runs that 0.1.0 stored, where it means `new`. */
  state?: FindingState;
  /** The same in every run that finds the same thing, however the model words it. */
  fingerprint: string;
}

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

export interface AgentStarted {
  type: 'agent_started';
  agent: AgentId;
  system: string;
  tools: ToolSpec[];
}

/** Text for an agent: the user's `prompt` and `input` data, or the runner's own words. */
export interface Message {
  type: 'message';
  agent: AgentId;
  kind: 'prompt' | 'input' | 'facts' | 'notice' | 'closing' | 'guidance';
  text: string;
  /** The tasks whose ends a notice tells. */
  delivers?: TaskId[];
  /** Where all of an `input` is kept. */
  file?: string;
  /** Whether `text` holds only a part of that file. */
  is_cut?: boolean;
}

export interface Replied extends Reply {
  type: 'reply';
  agent: AgentId;
  duration_ms: number;
}

export interface ToolResult extends CallFacts {
  type: 'tool_result';
  agent: AgentId;
  call_id: string;
  text: string;
  is_error: boolean;
  image?: Image;
  delivers?: TaskId[];
}

/** A shorter text for the item at this index of an agent's history. */
export interface Replacement {
  at: number;
  text: string;
}

/** Old results of the agent's calls give way to a line each. Its earlier reasoning is dropped. */
export interface ResultsCleared {
  type: 'results_cleared';
  agent: AgentId;
  replaced: Replacement[];
}

/** The agent's history starts again from its prompts and input, `text` and its newest items, without reasoning. */
export interface Compacted {
  type: 'compacted';
  agent: AgentId;
  text: string;
  /** How many of the newest items stay. Runs that 0.1.0 stored lack it, and keep only their prompts. */
  kept?: number;
  replaced?: Replacement[];
  /** The files of the inputs that are among those. */
  cut_inputs?: string[];
  /** The summary that the model wrote for `text` or, as `note`, what it wrote instead. */
  summary?: string;
  note?: string;
}

/** The agent's earlier reasoning blocks are never sent again, because their signatures no longer hold. */
export interface ReasoningDropped {
  type: 'reasoning_dropped';
  agent: AgentId;
}

export interface TaskStarted {
  type: 'task_started';
  task: TaskId;
  kind: TaskKind;
  /** The command, or a helper's description. */
  title: string;
  description?: string;
  owner: AgentId;
  call_id: string;
  state: LiveState;
  started_as: StartedAs;
  log: string;
}

export interface TaskChanged {
  type: 'task_changed';
  task: TaskId;
  state?: LiveState;
  started_as?: StartedAs;
  owner?: AgentId;
  pid?: number;
  /** Null once the log is deleted. */
  log?: null;
}

export interface TaskEnded {
  type: 'task_ended';
  task: TaskId;
  state: EndState;
  exit_code: number | null;
  signal?: string;
  stop_cause?: StopCause;
  /** Bounded. A foreground command has none here: the result of its call holds it. */
  output?: string;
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

/** A later finding with the same fingerprint replaces it. */
export interface FindingReported {
  type: 'finding';
  agent: AgentId;
  finding: Finding;
  /** It was known before the run, and no agent has said anything of it. */
  from_baseline?: boolean;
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

/** What a conversation is made of. */
export type HistoryItem = Message | Replied | ToolResult;

/** Masks an event, records it and tells every listener. Returns it as it was recorded. */
export type Emit = <Body extends EventBody>(body: Body) => Stamped<Body>;
