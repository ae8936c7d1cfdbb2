import type { Emit } from '../core/events.ts';
import { startTimer, waitFor } from '../core/time.ts';
import { nameTask } from '../tasks/notices.ts';
import type { TaskTable } from '../tasks/task-table.ts';
import { formatDuration, plural } from '../text/units.ts';

const MOST_NAMED = 10;

/** The run's one allowance for waiting on helpers. When it runs out they are stopped, and the run is incomplete. */
export class HelperWait {
  hasExpired = false;
  readonly #tasks: TaskTable;
  readonly #emit: Emit;
  readonly #allowanceMs: number;
  #usedMs = 0;
  #waiters = 0;
  #stopClock = (): void => {};

  constructor(tasks: TaskTable, emit: Emit, allowanceMs: number) {
    this.#tasks = tasks;
    this.#emit = emit;
    this.#allowanceMs = allowanceMs;
  }

  /** Counts the time until `wait` settles. Waits that overlap count once. */
  readonly count = async (wait: Promise<unknown>): Promise<void> => {
    if (this.#waiters++ === 0) this.#startClock();
    try {
      await wait;
    } finally {
      if (--this.#waiters === 0) this.#stopClock();
    }
  };

  /** Until no helper is at work. */
  async forAll(signal: AbortSignal): Promise<void> {
    const helpers = this.#tasks.live('helper');
    if (helpers.length === 0) return;
    const left = formatDuration(Math.max(0, this.#allowanceMs - this.#usedMs));
    this.#emit({
      type: 'note',
      level: 'info',
      text: `Waiting for ${plural(helpers.length, 'helper')}, for up to ${left}.`,
    });
    await this.count(waitFor(Promise.all(helpers.map(({ ended }) => ended)), Infinity, signal));
    signal.throwIfAborted();
  }

  #startClock(): void {
    const startedAt = performance.now();
    const cancel = startTimer(this.#allowanceMs - this.#usedMs, () => this.#expire());
    this.#stopClock = (): void => {
      cancel();
      this.#usedMs += performance.now() - startedAt;
    };
  }

  #expire(): void {
    const helpers = this.#tasks.live('helper');
    if (helpers.length === 0 || this.hasExpired) return;
    this.hasExpired = true;
    const names = helpers.slice(0, MOST_NAMED).map(({ record }) => nameTask(record));
    const list = names.join(', ') + (helpers.length > MOST_NAMED ? ` and ${helpers.length - MOST_NAMED} more` : '');
    const wait = formatDuration(this.#allowanceMs);
    const text = `The wait for helpers (BOLDCREATE_BACKGROUND_WAIT, ${wait}) ran out. Stopping ${list}.`;
    this.#emit({ type: 'note', level: 'warning', text });
    const reason = `${plural(helpers.length, 'helper')} outlasted the wait of ${wait}; raise BOLDCREATE_BACKGROUND_WAIT.`;
    this.#emit({ type: 'fault', status: 'incomplete', limit: 'wait', reason });
    void this.#tasks.stop(helpers, 'wait_expired');
  }
}
