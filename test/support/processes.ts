import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';

/** Polls until `condition` gives something truthy, and returns that. */
export async function until(condition, limitMs = 20_000) {
  for (const end = Date.now() + limitMs; Date.now() < end; await pause(20)) {
    const value = await condition();
    if (value) return value;
    // Slow conditions that are polled side by side keep a timer due at all times, which would starve the model's server.
    await nextTurn();
  }
  throw new Error(`never came true: ${condition}`);
}

function commandLine(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

/** A long sleep that no other process shares, so that a test can count its own processes (Linux). */
export function uniqueSleep() {
  const seconds = `300.${randomInt(2 ** 47)}`;
  const pids = () => fs.readdirSync('/proc').filter((pid) => commandLine(pid).endsWith(`sleep\0${seconds}\0`));
  return { command: `sleep ${seconds}`, pids: () => pids().map(Number), count: () => pids().length };
}
