import fs from 'node:fs';
import { isatty } from 'node:tty';
import { RunError } from '../core/errors.ts';
import { ENDING_SIGNALS, exitCode } from '../core/status.ts';
import { waitFor } from '../core/time.ts';

const LAST_FLUSH_MS = 100;

/** Has INT, TERM, HUP or a bug abort `ending`, with the error that says how the run ends. The first cause wins. */
export function watchForEndings(ending: AbortController): void {
  for (const signal of ENDING_SIGNALS) {
    const reason = `The run was interrupted by ${signal}.`;
    process.on(signal, () => ending.abort(new RunError({ status: 'interrupted', signal, reason })));
  }
  process.on('uncaughtException', (error) => ending.abort(error));
}

/** Waits for a reader however slow it is, but after a signal or the deadline only for a moment. */
export async function isFlushed(writes: Promise<unknown>, ending: AbortSignal): Promise<boolean> {
  if ((await waitFor(writes, Infinity, ending)) === 'settled') return true;
  return (await waitFor(writes, LAST_FLUSH_MS)) === 'settled';
}

/** At exit Node 20 resets the terminal that it started on, and aborts if that has been closed. */
function dropClosedTerminal(): void {
  for (const descriptor of [0, 1, 2]) {
    if (fs.fstatSync(descriptor).isCharacterDevice() && !isatty(descriptor)) fs.closeSync(descriptor);
  }
}

/** Waits until the readers of stdout and stderr have all that was written. */
export async function flushOutput(ending: AbortSignal): Promise<void> {
  const pending = [process.stdout, process.stderr].filter((stream) => stream.writableLength > 0);
  await isFlushed(
    Promise.all(pending.map((each) => new Promise((done) => each.on('error', done).write('', done)))),
    ending,
  );
}

/** Runs a front end and exits with its code. `process.exit` alone drops what a pipe has not taken yet. */
export async function runAndExit(main: (ending: AbortController) => Promise<number>): Promise<never> {
  const ending = new AbortController();
  // Node exits with 0 once it has nothing left to do, even if `main` never got to its end.
  process.once('beforeExit', () => {
    process.stderr.write('boldcreate: Internal error: the run broke off with no result. Check the installation.\n');
    process.exitCode = exitCode({ status: 'internal_error', reason: '' });
  });
  const code = await main(ending);
  await flushOutput(ending.signal);
  dropClosedTerminal();
  process.exit(code);
}
