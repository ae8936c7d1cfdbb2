import fs from 'node:fs';
import net from 'node:net';
import type { Readable } from 'node:stream';
import { codeOf } from '../core/errors.ts';
import { waitFor } from '../core/time.ts';
import type { Pipe } from './pipes.ts';

/** Every copy is over before the next starts, so one buffer serves all commands. */
const buffer = Buffer.allocUnsafeSlow(64 * 1024);
/** Enough to empty the largest pipe that Linux allows by default. */
const MOST_DRAIN_READS = 17;
const STREAM_DRAIN_MS = 200;

export interface OutputWatcher {
  onGrowth(): void;
  onOverflow(): void;
  onFailure(error: unknown): void;
}

/** Copies a command's output to its log, in flat memory and up to a limit. */
export class OutputLog {
  bytes = 0;
  /** False once nothing can write to the log any more. */
  isOpen = true;
  readonly closed: Promise<void>;
  readonly #file: number;
  readonly #limitBytes: number;
  readonly #watcher: OutputWatcher;
  readonly #source: Readable;
  readonly #pipe: Pipe | undefined;
  #isDiscarding = false;
  #resolveClosed = (): void => {};

  /** It takes over `log`, an open descriptor. */
  constructor(source: Pipe | Readable, log: number, limitBytes: number, watcher: OutputWatcher) {
    this.#file = log;
    this.#limitBytes = limitBytes;
    this.#watcher = watcher;
    this.closed = new Promise((resolve) => {
      this.#resolveClosed = resolve;
    });
    if ('reader' in source) {
      this.#pipe = source;
      const onread = { buffer, callback: (size: number): true => this.#append(buffer, size) };
      this.#source = new net.Socket({
        fd: source.reader,
        writable: false,
        onread,
      } as net.SocketConstructorOpts).resume();
    } else this.#source = source.on('data', (chunk: Buffer) => this.#append(chunk, chunk.length));
    this.#source.on('end', () => this.close()).on('error', () => this.close());
  }

  /** Copies all that was written before the shell ended, without waiting for children that still hold the pipe. */
  async drain(): Promise<void> {
    if (!this.#pipe) await waitFor(this.closed, STREAM_DRAIN_MS);
    try {
      for (let reads = 0; this.#pipe && this.isOpen && reads < MOST_DRAIN_READS; reads++) {
        const size = fs.readSync(this.#pipe.reader, buffer);
        if (size === 0) this.close();
        else this.#append(buffer, size);
      }
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
    }
  }

  #append(chunk: Buffer, size: number): true {
    if (this.#isDiscarding) return true;
    const kept = Math.min(size, this.#limitBytes - this.bytes);
    try {
      for (let done = 0; done < kept; ) done += fs.writeSync(this.#file, chunk, done, kept - done);
      this.bytes += kept;
      this.#watcher.onGrowth();
      this.#isDiscarding = kept < size;
      if (this.#isDiscarding) this.#watcher.onOverflow();
    } catch (error) {
      this.#isDiscarding = true;
      this.#watcher.onFailure(error);
    }
    return true;
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.#source.destroy();
    this.#pipe?.release();
    fs.closeSync(this.#file);
    this.#resolveClosed();
  }
}
