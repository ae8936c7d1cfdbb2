import fs from 'node:fs';
import path from 'node:path';
import type { Containment } from '../processes/containment.ts';
import { findProgram } from '../processes/find-shell.ts';
import { explainSpawnError } from '../processes/shortages.ts';

const FIRST_BATCH = 4;

export interface Pipe {
  file: string;
  reader: number;
  writer: number;
  /** Gives the pipe back, once nothing holds either end. */
  release(): void;
}

export function closePipe({ reader, writer, release }: Pipe): void {
  fs.closeSync(reader);
  fs.closeSync(writer);
  release();
}

/**
 * Real pipes for commands' output. Node's own are sockets, on which `>/dev/stderr` fails, and with the log itself as
 * stdout the same redirection would truncate it. Making one takes a process, so they are made in batches and reused.
 */
export class Pipes {
  readonly #containment: Containment;
  readonly #free: string[] = [];
  #count = 0;
  #making: Promise<void> | undefined;
  #isPossible = process.platform !== 'win32';

  constructor(containment: Containment) {
    this.#containment = containment;
  }

  /** Undefined where the system or the disk has no named pipes. */
  async open(): Promise<Pipe | undefined> {
    while (this.#isPossible && this.#free.length === 0) await this.prepare();
    const file = this.#free.pop();
    if (!file) return undefined;
    const reader = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    return {
      file,
      reader,
      writer: fs.openSync(file, fs.constants.O_WRONLY),
      release: (): void => void this.#free.push(file),
    };
  }

  async prepare(): Promise<void> {
    if (!this.#isPossible || this.#free.length > 0) return;
    this.#making ??= this.#makeBatch().finally(() => {
      this.#making = undefined;
    });
    await this.#making;
  }

  async #makeBatch(): Promise<void> {
    const { launch } = await this.#containment.prepare();
    const size = Math.max(FIRST_BATCH, this.#count);
    const files = Array.from({ length: size }, (_, at) =>
      path.join(this.#containment.scratch, `pipe-${this.#count + at}`),
    );
    const mkfifo = findProgram('mkfifo', this.#containment.env) ?? findProgram('mkfifo', {}) ?? 'mkfifo';
    const { failed, code, cause } = await launch(mkfifo, files, {
      stdio: 'ignore',
      extendEnv: false,
      detached: true,
      reject: false,
    });
    // A shortage of processes may pass.
    if (code === 'EAGAIN') throw explainSpawnError(cause);
    this.#count += size;
    if (failed) this.#isPossible = false;
    else this.#free.push(...files);
  }
}
