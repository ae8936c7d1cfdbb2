const LOWEST_CEILING_MS = 600_000;

/** The wait that an agent asked for, held under the ceiling. `note` tells the agent if it was lowered. */
export function capWait(seconds: number, defaultMs: number): { ms: number; note: string } {
  const ceiling = Math.max(LOWEST_CEILING_MS, defaultMs);
  if (seconds * 1000 <= ceiling) return { ms: seconds * 1000, note: '' };
  return { ms: ceiling, note: `\n[The wait was capped at the ceiling of ${ceiling / 1000} seconds.]` };
}

/** Nobody wants fewer milliseconds than this, so the model meant seconds, as some other runners have it. */
const FEWEST_MS = 200;

/** Claude Code's `timeout` argument, which is in milliseconds, as seconds. */
export function secondsOf(timeout: number | undefined): number | undefined {
  return timeout === undefined || timeout < FEWEST_MS ? timeout : timeout / 1000;
}
