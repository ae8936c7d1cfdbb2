import { LONGEST_SAVING_MS, startTimer } from '../core/time.ts';

/** A signal leaves five seconds for everything. */
const HURRIED_MS = 2000;

/** Gives the last checks and the patch all the time up to `hardDeadline`, but only a short while once the run must end. */
export async function withLastChance(
  ending: AbortSignal,
  hardDeadline: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const controller = new AbortController();
  const cancels: (() => void)[] = [];
  const allow = (ms: number): unknown =>
    cancels.push(startTimer(ms, () => controller.abort(new Error('time ran out'))));
  const shorten = (): unknown => allow(HURRIED_MS);
  allow(ending.aborted ? HURRIED_MS : LONGEST_SAVING_MS);
  ending.addEventListener('abort', shorten);
  await work(hardDeadline ? AbortSignal.any([controller.signal, hardDeadline]) : controller.signal).finally(() => {
    ending.removeEventListener('abort', shorten);
    for (const cancel of cancels) cancel();
  });
}
