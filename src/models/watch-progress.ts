import { startTimer } from '../core/time.ts';

/** Calls `onStall` once `ms` pass without `progress()`. One timer serves however many events come. */
export function watchProgress(ms: number, onStall: () => void): { progress(): void; stop(): void } {
  let lastAt = performance.now();
  const check = (): void => {
    const left = lastAt + ms - performance.now();
    if (left > 0) cancel = startTimer(left, check);
    else onStall();
  };
  let cancel = startTimer(ms, check);
  return {
    progress(): void {
      lastAt = performance.now();
    },
    stop: () => cancel(),
  };
}
