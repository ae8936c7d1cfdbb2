import { once } from 'node:events';
import fs from 'node:fs/promises';
import { setTimeout as pause } from 'node:timers/promises';
import { compileMatcher } from './match-output.ts';
import type { Task } from './task.ts';

const CHUNK_BYTES = 256 * 1024;
/** How much of the output that was already searched is searched again, for a match that arrives in pieces. */
const OVERLAP = 8 * 1024;
const REST_MS = 20;

/** Follows a task's log from its start, and resolves once it matches. It rejects when `signal` is aborted. */
export async function watchLog(task: Task, until: string, signal: AbortSignal): Promise<void> {
  const match = compileMatcher(until);
  const file = await fs.open(task.log);
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const decoder = new TextDecoder();
    let [carried, position] = ['', 0];
    for (;;) {
      const grown = once(task.activity, 'output', { signal });
      grown.catch(() => {});
      for (let size = 1; size > 0 && !signal.aborted; position += size) {
        size = (await file.read(chunk, 0, CHUNK_BYTES, position)).bytesRead;
        const text = carried + decoder.decode(chunk.subarray(0, size), { stream: true });
        if (size > 0 && (await match(text, signal))) return;
        // From the start of a line, so that ^ keeps its meaning.
        carried = text.length > OVERLAP ? text.slice(-OVERLAP).replace(/^.*\n/, '') : text;
      }
      await grown;
      await pause(REST_MS, undefined, { signal });
    }
  } finally {
    await file.close();
  }
}
