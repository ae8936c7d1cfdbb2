const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** `setTimeout` for any delay up to Infinity, where Node's own would overflow and fire at once. Returns its cancel. */
export function startTimer(ms: number, action: () => void): () => void {
  let timer: NodeJS.Timeout;
  const arm = (left: number): void => {
    timer =
      left > LONGEST_TIMER_MS
        ? setTimeout(arm, LONGEST_TIMER_MS, left - LONGEST_TIMER_MS)
        : setTimeout(action, Math.max(0, left));
  };
  arm(ms);
  return () => clearTimeout(timer);
}

/** Returns a function that gives the milliseconds since now, by a clock that cannot be set back. */
export function startStopwatch(): () => number {
  const startedAt = performance.now();
  return () => Math.round(performance.now() - startedAt);
}

export type WaitEnd = 'settled' | 'timeout' | 'aborted';

/** Waits for `work`, for at most `ms`, and says what ended the wait. It leaves no timer or listener behind. */
export function waitFor(work: Promise<unknown>, ms: number, signal?: AbortSignal): Promise<WaitEnd> {
  if (signal?.aborted) return Promise.resolve('aborted');
  return new Promise((resolve) => {
    const end = (how: WaitEnd) => (): void => {
      cancelTimer();
      signal?.removeEventListener('abort', onAbort);
      resolve(how);
    };
    const onAbort = end('aborted');
    const cancelTimer = startTimer(ms, end('timeout'));
    signal?.addEventListener('abort', onAbort);
    work.then(end('settled'), end('settled'));
  });
}

/** The most time that a run's last checks and its patch are ever given. */
export const LONGEST_SAVING_MS = 10 * 60_000;

/** Runs `work` with a signal that also aborts after `ms`. A bare `AbortSignal.timeout` may be collected before it fires. */
export async function withTimeLimit<Result>(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const limit = new AbortController();
  const cancel = startTimer(ms, () => limit.abort(new Error(`it took more than ${ms / 1000} s`)));
  return work(AbortSignal.any([signal, limit.signal])).finally(cancel);
}
