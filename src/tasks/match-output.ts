// A pattern from the model can backtrack for hours. While it runs on the main thread, no timer or signal is heard.
import { once } from 'node:events';
import { messageOf, ToolError } from '../core/errors.ts';
import { waitFor } from '../core/time.ts';
import { timeBox } from '../core/time-box.ts';

const BLOCKING_LIMIT_MS = 20;
const LIMIT_MS = 1000;
const WORKER = `import('node:worker_threads').then(({ parentPort, workerData: { pattern, text } }) =>
  parentPort.postMessage(pattern.test(text)))`;

export type Matcher = (text: string, signal: AbortSignal) => Promise<boolean>;

async function matchOnThread(pattern: RegExp, text: string, signal: AbortSignal): Promise<boolean> {
  const { Worker } = await import('node:worker_threads');
  const worker = new Worker(WORKER, { eval: true, execArgv: [], workerData: { pattern, text } });
  try {
    const answer = once(worker, 'message');
    await Promise.race([once(worker, 'online'), answer]);
    if ((await waitFor(answer, LIMIT_MS, signal)) === 'settled') return (await answer)[0];
    signal.throwIfAborted();
    throw new ToolError('The until expression takes too long to match. Use a simpler one.');
  } finally {
    await worker.terminate();
  }
}

export function compileMatcher(source: string): Matcher {
  let pattern: RegExp;
  try {
    const caseless = source.replace(/^\(\?i\)/, '');
    pattern = new RegExp(caseless, caseless === source ? 'm' : 'mi');
  } catch (error) {
    throw new ToolError(`until must be a JavaScript regular expression: ${messageOf(error)}`);
  }
  return async (text, signal) =>
    timeBox(BLOCKING_LIMIT_MS, () => pattern.test(text)) ?? matchOnThread(pattern, text, signal);
}
