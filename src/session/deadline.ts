import type { Cleanup } from '../core/cleanup.ts';
import { RunError, Stopped } from '../core/errors.ts';
import { startTimer, waitFor } from '../core/time.ts';
import { OPTIONS } from '../settings/options.ts';
import type { RawOptions } from '../settings/settings.ts';
import { formatDuration } from '../text/units.ts';
import { recordFault, type Session } from './session.ts';
import { settle } from './settle.ts';

const LONGEST_WIND_DOWN_MS = 60_000;
const LONGEST_EXIT_MS = 5000;

const LAST_WORD =
  '[The time is up and all work has been stopped. No call will be run. Say what you did, what you found and what is ' +
  'left. Only this answer is printed, so make it whole.]';

function timeUp(timeoutMs: number): RunError {
  const reason = `The time limit of ${formatDuration(timeoutMs)} was reached before the job was done; raise --timeout.`;
  return new RunError({ status: 'incomplete', limit: 'time', reason });
}

/** When each step of the end is due, by `performance.now()`. */
function schedule(timeoutMs: number, startedAt: number): Record<'stopWork' | 'kill' | 'end' | 'hardDeadline', number> {
  const windDownMs = Math.min(timeoutMs / 4, LONGEST_WIND_DOWN_MS);
  const exitMs = Math.min(windDownMs / 2, LONGEST_EXIT_MS);
  const limit = startedAt + timeoutMs;
  const stopWork = limit - windDownMs;
  return { stopWork, kill: stopWork + exitMs / 2, end: limit - exitMs, hardDeadline: limit - exitMs / 2 };
}

/** Holds the reading of the settings, which may wait on a pipe, to the signals and to the limit that the flags give. */
export async function withDeadline<T>(
  work: Promise<T>,
  flags: RawOptions,
  startedAt: number,
  signal: AbortSignal,
): Promise<T> {
  const timeoutMs = OPTIONS.timeout.kind.parse(flags.timeout?.at(-1) ?? OPTIONS.timeout.default) ?? Infinity;
  if ((await waitFor(work, schedule(timeoutMs, startedAt).end - performance.now(), signal)) === 'settled') return work;
  throw signal.reason ?? timeUp(timeoutMs);
}

/** --timeout: work stops first, then the last turn, and by the limit all is over. */
export class Deadline {
  /** Aborted when work must stop, for the deadline or for any other ending. */
  readonly work: AbortSignal;
  /** Aborted when there is only just time left to write the reports. */
  readonly hardDeadline: AbortSignal;
  readonly #timeUp: RunError;
  readonly #ending: AbortController;
  readonly #killAt: number;

  constructor(timeoutMs: number, startedAt: number, ending: AbortController, cleanup: Cleanup) {
    const [work, hardDeadline] = [new AbortController(), new AbortController()];
    const due = schedule(timeoutMs, startedAt);
    this.work = work.signal;
    this.hardDeadline = hardDeadline.signal;
    this.#timeUp = timeUp(timeoutMs);
    this.#ending = ending;
    this.#killAt = due.kill;
    const at = (moment: number, action: () => void): void =>
      cleanup.add(startTimer(moment - performance.now(), action));
    at(due.stopWork, () => work.abort(new Stopped('limit')));
    at(due.end, () => ending.abort(this.#timeUp));
    at(due.hardDeadline, () => hardDeadline.abort(this.#timeUp));
    ending.signal.addEventListener('abort', () => work.abort(ending.signal.reason));
    if (ending.signal.aborted) work.abort(ending.signal.reason);
  }

  /** What a wait that `work` cut short should throw. */
  get reason(): unknown {
    return this.#ending.signal.reason ?? this.#timeUp;
  }

  /** Settles the answer in time, or else gives the agent its last turn. It records its own faults. */
  async settleInTime(session: Session): Promise<void> {
    const { signal } = this.#ending;
    const { tasks, main, processes, emit } = session;
    processes.containment.killBy = this.#killAt;
    const job = settle(session, this.work);
    if ((await waitFor(job, Infinity, this.work)) === 'settled')
      return job.catch((error) => recordFault(session, error));
    if (signal.aborted) return job.catch(() => {});
    recordFault(session, this.#timeUp);
    emit({ type: 'note', level: 'warning', text: 'The time limit is near. Stopping all work for a last answer.' });
    await Promise.allSettled([job, tasks.stop(tasks.live(), 'limit')]);
    const text = await main.lastWord(LAST_WORD, signal).catch(() => '');
    if (text.trim()) emit({ type: 'answer', text });
  }
}
