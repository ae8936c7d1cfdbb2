import fs from 'node:fs';
import path from 'node:path';
import type { Cleanup } from '../core/cleanup.ts';
import { isDiskFull, RunError, UsageError } from '../core/errors.ts';
import { type Event, FORMAT_VERSION } from '../core/events.ts';
import { describeFileError } from '../settings/user-files.ts';
import { giveUpLogSpace } from './log-space.ts';
import { TRANSCRIPT_FILE } from './workspace.ts';

const CHUNK_BYTES = 256 * 1024;

/** Opens a workspace's transcript, and returns the function that appends to it. Each event is on disk when that returns. */
export function openTranscript(folder: string, cleanup: Cleanup): (event: Event) => void {
  const file = path.join(folder, TRANSCRIPT_FILE);
  const descriptor = fs.openSync(file, 'a+', 0o600);
  let isClosed = false;
  cleanup.add(() => {
    isClosed = true;
    fs.closeSync(descriptor);
  });
  const { size, nlink } = fs.fstatSync(descriptor);
  const last = Buffer.from('\n');
  if (size > 0) fs.readSync(descriptor, last, 0, 1, size - 1);
  // A kill or a full disk may have left half a line.
  let isLineOpen = last.toString() !== '\n';
  const append = (line: Buffer): void => {
    let done = 0;
    while (done < line.length) {
      try {
        done += fs.writeSync(descriptor, line, done);
      } catch (error) {
        if (!isDiskFull(error) || !giveUpLogSpace(folder)) throw error;
      }
    }
  };
  return (event) => {
    if (isClosed) return;
    const line = `${isLineOpen ? '\n' : ''}${JSON.stringify(event)}\n`;
    isLineOpen = true;
    append(Buffer.from(line));
    isLineOpen = false;
    // A command, a hook or another job can delete the workspace, as `git clean` does where the home is in the checkout.
    if (!fs.existsSync(file) || (nlink > 0 && fs.fstatSync(descriptor).nlink === 0)) {
      const reason = `The workspace ${folder} was deleted during the run; set BOLDCREATE_HOME to a folder that no command clears.`;
      throw new RunError({ status: 'internal_error', reason });
    }
  };
}

function* readLines(file: string): Generator<string> {
  let descriptor: number;
  try {
    descriptor = fs.openSync(file, 'r');
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${describeFileError(error)}.`);
  }
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const decoder = new TextDecoder();
    let open = '';
    for (let size = fs.readSync(descriptor, chunk); size > 0; size = fs.readSync(descriptor, chunk)) {
      const lines = decoder.decode(chunk.subarray(0, size), { stream: true }).split('\n');
      lines[0] = open + lines[0];
      open = lines.pop() ?? '';
      yield* lines;
    }
    yield open;
  } finally {
    fs.closeSync(descriptor);
  }
}

function parseEvent(line: string): Event | undefined {
  try {
    const event = JSON.parse(line);
    return typeof event?.type === 'string' ? event : undefined;
  } catch {
    return undefined;
  }
}

/** A transcript's events, one at a time. Half a line, which a kill or a full disk leaves, is passed over. */
export function* readTranscript(folder: string, onBadLine?: (number: number) => void): Generator<Event> {
  const file = path.join(folder, TRANSCRIPT_FILE);
  let isFirst = true;
  let number = 0;
  for (const line of readLines(file)) {
    number++;
    const event = parseEvent(line);
    if (!event && line.trim()) onBadLine?.(number);
    if (!event) continue;
    if (isFirst && event.type !== 'run_started') throw new UsageError(`${file} is not a BoldCreate transcript.`);
    if (event.type === 'run_started' && event.format_version > FORMAT_VERSION) {
      throw new UsageError(`${file} has format ${event.format_version}, from a later release; upgrade BoldCreate.`);
    }
    isFirst = false;
    yield event;
  }
}
