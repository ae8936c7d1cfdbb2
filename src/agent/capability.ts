import type { Event } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import type { Model } from '../core/model.ts';
import type { Run } from '../core/run.ts';
import type { RunCommand, RunProgram } from '../core/shell.ts';
import type { Spawn } from '../core/spawn.ts';
import type { Tool } from '../core/tool.ts';
import type { Git } from '../git/git.ts';
import type { Agent } from './agent.ts';
import type { Engine } from './engine.ts';
import type { Interceptor } from './interceptor.ts';

/** What one feature adds to a run. It is opened before the run starts, so it may throw a `UsageError`. */
export interface Capability extends Interceptor {
  /** For every agent. */
  tools?: Tool[];
  mainTools?: Tool[];
  helperTools?: Tool[];
  /** For every agent's system prompt. */
  prompt?: string;
  mainPrompt?: string;
  /** Data for the main agent, which follows the job's own. */
  input?: string;
  /** Whether no tool may write this real path. */
  isProtected?(file: string): boolean;
  /** Works before the main agent's first turn. False says that there is nothing to ask it. */
  begin?(main: Agent): Promise<boolean>;
  onEvent?(event: Event): void;
  /** Checks an answer. Gives feedback that sends the agent back to work, or undefined. */
  review?(signal: AbortSignal): Promise<string | undefined>;
  /** On every ending, once all processes are stopped: its last events. `hardDeadline` leaves no more time. */
  finish?(hurry: boolean, hardDeadline?: AbortSignal): Promise<void>;
}

/** The system prompt and the tools of one kind of agent. */
export interface Role {
  system: string;
  tools: Tool[];
}

export interface Roles extends Record<'main' | 'helper', Role> {
  /** Undefined where no helper has this name. */
  named(name: string): Promise<Role | undefined>;
}

/** What a capability may use of its run. */
export interface RunContext extends Engine {
  /** The live fold of the events. */
  run: Run;
  /** Aborted when work must stop. */
  signal: AbortSignal;
  isUnattended: boolean;
  spawn: Spawn;
  /** Starts a program as a command is started: in the sandbox, and with `env` on top of a command's variables. */
  launch: Spawn;
  git: Git;
  runCommand: RunCommand;
  runProgram: RunProgram;
  warn(text: string): void;
  /** Has the mask learn what all credential files hold now. */
  refreshSecrets(): Promise<void>;
  /** Shows one agent's events to a listener, until the returned function is called. */
  follow(agent: AgentId, listener: (event: Event) => void): () => void;
  /** Opens another model, under the run's limits. */
  openModel(name: string): Promise<Model>;
  /** Adds work for the end of the run, which goes on beside the last sweep of its processes. */
  atClose(action: () => Promise<void>): void;
  /** These answer only once every capability is open. */
  mayRead(file: string): boolean;
  /** What an agent is told of the working folder. */
  facts(): string;
  roles(): Roles;
}
