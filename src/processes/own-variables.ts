// Linux shows the variables that a process started with in /proc/PID/environ, to any process of the same user.
import fs from 'node:fs';

/** In /proc/PID/stat, counted from the field after the process's name. */
const ENV_START_FIELD = 47;

/** Blanks these variables in this process's /proc entry, and keeps them in `process.env`. Only for an entry point. */
export function hideFromProc(names: string[]): void {
  if (process.platform !== 'linux' || names.length === 0) return;
  // Setting a variable moves it out of the memory that /proc shows.
  Object.assign(process.env, Object.fromEntries(names.map((name) => [name, process.env[name]])));
  let memory: number | undefined;
  try {
    const stat = fs.readFileSync('/proc/self/stat', 'latin1');
    const start = Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[ENV_START_FIELD]);
    if (!Number.isSafeInteger(start) || start === 0) return;
    memory = fs.openSync('/proc/self/mem', 'r+');
    for (const { index, 0: entry, 1: name = '' } of fs
      .readFileSync('/proc/self/environ', 'latin1')
      .matchAll(/([^=\0]*)[^\0]*/g)) {
      if (names.includes(name)) fs.writeSync(memory, Buffer.alloc(entry.length), 0, entry.length, start + index);
    }
  } catch {
    // Some container runtimes forbid this. What a command then prints from there is still masked.
  } finally {
    if (memory !== undefined) fs.closeSync(memory);
  }
}
