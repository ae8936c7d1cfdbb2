// The events of a command or a helper, from its start to its end.
import type { AgentId, TaskId } from './ids.ts';

export type TaskKind = 'command' | 'helper';
export type LiveState = 'queued' | 'running' | 'waiting_for_approval';
export type EndState = 'done' | 'failed' | 'stopped';
export type TaskState = LiveState | EndState;
export type StartedAs = 'foreground' | 'background' | 'timed_out';
/** Who or what ended a task before its own end. */
export type StopCause = 'agent' | 'user' | 'timeout' | 'log_limit' | 'wait_expired' | 'limit' | 'checks' | 'exit';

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
