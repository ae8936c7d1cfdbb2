import { EventEmitter } from 'node:events';
import { Stopped, stopCauseOf } from '../core/errors.ts';
import type { Emit, LiveState, StopCause, TaskChanged, TaskEnded } from '../core/events.ts';
import type { TaskId } from '../core/ids.ts';
import type { TaskRecord } from '../core/run.ts';

/** How a task's work ended. `stopped` says that the stop came first, and the task then adds its cause. */
export type TaskResult = Pick<TaskEnded, 'state' | 'exit_code' | 'signal'> & { output: string };

/** A command or a helper. Its state lives in `record`, which is a fold of the events that it emits. */
export class Task {
  readonly record: TaskRecord;
  readonly log: string;
  /** Emits `output` when the log grows. */
  readonly activity = new EventEmitter<{ output: [] }>().setMaxListeners(0);
  /** Whether an agent has been told of the log, which must then be kept. */
  isLogNeeded = false;
  /** Ends what the work started, which may be there long after the work itself has ended. */
  sweep: (() => Promise<void>) | undefined;
  readonly #emit: Emit;
  readonly #stopper = new AbortController();
  #ended: Promise<void> = Promise.resolve();

  constructor(record: TaskRecord, log: string, emit: Emit) {
    this.record = record;
    this.log = log;
    this.#emit = emit;
  }

  get id(): TaskId {
    return this.record.task;
  }

  get isLive(): boolean {
    return this.record.end === undefined;
  }

  /** Never rejects. */
  get ended(): Promise<void> {
    return this.#ended;
  }

  /** Aborted by the first `stop`, whose cause `stopCauseOf` gives. */
  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  begin(work: Promise<TaskResult>): void {
    this.#ended = work.then((result) => this.#end(result));
  }

  change(fields: Omit<TaskChanged, 'type' | 'task' | 'state'>): void {
    this.#emit({ type: 'task_changed', task: this.id, ...fields });
  }

  setState(state: LiveState): void {
    if (this.isLive && this.record.state !== state) this.#emit({ type: 'task_changed', task: this.id, state });
  }

  async stop(cause: StopCause): Promise<void> {
    this.#stopper.abort(new Stopped(cause));
    await Promise.all([this.sweep?.(), this.#ended]);
  }

  /** Marks a task as stopped if it is still running at exit. */
  abandon(): void {
    this.#end({ state: 'stopped', exit_code: null, output: `It did not answer the stop. Log: ${this.log}` });
  }

  #end({ output, ...result }: TaskResult): void {
    if (!this.isLive) return;
    const stop_cause = result.state === 'stopped' ? stopCauseOf(this.signal) : undefined;
    const state = stop_cause === 'log_limit' ? 'failed' : result.state;
    const isInResult = this.record.started_as === 'foreground';
    this.#emit({ type: 'task_ended', task: this.id, ...result, state, stop_cause, ...(isInResult ? {} : { output }) });
  }
}
