import fs from 'node:fs';
import { messageOf } from '../core/errors.ts';
import type { Emit, Event, StopCause, TaskStarted } from '../core/events.ts';
import type { AgentId, TaskId } from '../core/ids.ts';
import type { Run, TaskRecord } from '../core/run.ts';
import { Task, type TaskResult } from './task.ts';

export type TaskSpec = Omit<TaskStarted, 'type' | 'task' | 'log'>;

export interface TaskTableSetup {
  emit: Emit;
  run: Run;
  /** The path for a new task's log. */
  nameLog(id: TaskId): string;
  /** The number of the last task of earlier runs in this workspace. */
  lastNumber: number;
}

/** Every task of a run, and which ends their owners have yet to hear of. It must be shown every event. */
export class TaskTable {
  readonly #setup: TaskTableSetup;
  readonly #tasks = new Map<string, Task>();
  readonly #live = new Set<Task>();
  readonly #untold = new Set<Task>();
  /** Ends that the main agent learnt of while a helper still owned the task. */
  readonly #knownToMain = new Set<Task>();
  #lastNumber: number;

  constructor(setup: TaskTableSetup) {
    this.#setup = setup;
    this.#lastNumber = setup.lastNumber;
  }

  start(spec: TaskSpec, work: (task: Task) => Promise<TaskResult>): Task {
    const { emit, run, nameLog } = this.#setup;
    const id: TaskId = `task-${this.#lastNumber + 1}`;
    const log = nameLog(id);
    fs.writeFileSync(log, '', { mode: 0o600 });
    this.#lastNumber++;
    emit({ type: 'task_started', task: id, ...spec, log });
    const task = new Task(run.tasks.get(id) as TaskRecord, log, emit);
    this.#tasks.set(id, task);
    this.#live.add(task);
    task.begin(work(task).catch((error) => ({ state: 'failed', exit_code: null, output: messageOf(error) })));
    return task;
  }

  onEvent(event: Event): void {
    if (event.type === 'task_ended') {
      const task = this.#tasks.get(event.task) as Task;
      this.#live.delete(task);
      if (task.record.started_as !== 'foreground') this.#untold.add(task);
    } else if (event.type === 'message' || event.type === 'tool_result') {
      for (const task of event.delivers?.map((id) => this.#tasks.get(id)) ?? []) {
        if (task?.record.owner === event.agent) this.#untold.delete(task);
        else if (task && event.agent === 'main') this.#knownToMain.add(task);
      }
    }
  }

  get(id: string): Task | undefined {
    return this.#tasks.get(id);
  }

  all(): Task[] {
    return [...this.#tasks.values()];
  }

  live(kind?: TaskRecord['kind']): Task[] {
    return [...this.#live].filter((task) => !kind || task.record.kind === kind);
  }

  /** Background tasks that have ended, and whose owner does not know yet. */
  untold(owner: AgentId): Task[] {
    return [...this.#untold].filter((task) => task.record.owner === owner);
  }

  /** Passes what a helper leaves behind to the main agent. */
  handOver(helper: AgentId): void {
    for (const task of [...this.#live, ...this.#untold]) {
      if (task.record.owner !== helper || task.record.started_as === 'foreground') continue;
      task.change({ owner: 'main' });
      if (this.#knownToMain.delete(task)) this.#untold.delete(task);
    }
  }

  async stop(tasks: Task[], cause: StopCause): Promise<void> {
    await Promise.all(tasks.map((task) => task.stop(cause)));
  }
}
