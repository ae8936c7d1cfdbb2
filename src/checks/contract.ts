import type { Checked, Emit } from '../core/events.ts';
import type { Run } from '../core/run.ts';
import type { RunCommand } from '../core/shell.ts';
import type { Tool } from '../core/tool.ts';
import type { Mask } from '../text/mask.ts';

export interface CheckDeps {
  emit: Emit;
  /** The live fold of the events. */
  run: Run;
  workspace: string;
  mask: Mask;
  runCommand: RunCommand;
  /** Stops all background commands, and what they left running. */
  stopCommands(): Promise<void>;
  signal: AbortSignal;
}

/** Judges each `--expect`, given the start of the patch. Returns the checks that failed. */
export type CheckExpectations = (diff: string | undefined) => Promise<Checked[]>;

export interface Checks {
  mainTools: Tool[];
  helperTools: Tool[];
  /** For the main agent's system prompt; '' if there is nothing to say. */
  briefing: string;
  isProtected(realPath: string): boolean;
  /** True once for each turn that gave a valid StructuredOutput or used up the misses: that turn is the answer. */
  isAnswered(): boolean;
  /** Runs the checks on a settled answer. Gives feedback for the agent, or undefined when the run is over. */
  review(checkExpectations: CheckExpectations): Promise<string | undefined>;
  /** On every ending, once all processes are stopped: the last word on protected paths, and the patch. */
  finish(hurry: boolean, cutOff?: AbortSignal): Promise<void>;
}
