import fs from 'node:fs';
import { codeOf } from '../core/errors.ts';
import type { Event } from '../core/events.ts';
import type { Run } from '../core/run.ts';
import { answerOf, toResult } from '../reports/result.ts';
import { toStreamLines } from '../reports/stream-json.ts';
import type { Settings } from '../settings/settings.ts';
import { defuse, defuseJson, safeJson } from '../text/defuse.ts';

/** Stdout carries the answer, in the format that was asked for, and nothing else. */
export class Stdout {
  readonly #format: Settings['outputFormat'];
  readonly #hasPartials: boolean;
  #written: Promise<void> = Promise.resolve();
  #failure: unknown;

  constructor(format: Settings['outputFormat'], hasPartials = false) {
    this.#hasPartials = hasPartials;
    this.#format = format;
    process.stdout.on('error', (error) => this.#fail(error));
  }

  onEvent(event: Event, run: Run): void {
    if (this.#format === 'stream-json')
      for (const line of toStreamLines(event, run, this.#hasPartials)) this.#write(safeJson(line));
  }

  /** Resolves once the reader has all of it, or has gone away. Rejects where it was lost, as on a full disk. */
  async finish(run: Run): Promise<void> {
    if (this.#format !== 'text') this.#write(safeJson(toResult(run)));
    else if (run.structured) this.#write(defuseJson(answerOf(run)));
    else if (run.answer) this.#write((fs.fstatSync(1).isFile() ? run.answer : defuse(run.answer)).replace(/\n$/, ''));
    await this.#written;
    if (this.#failure) throw this.#failure;
  }

  #write(line: string): void {
    this.#written = new Promise((done) => {
      process.stdout.write(`${line}\n`, (error) => done(this.#fail(error)));
    });
  }

  #fail(error: unknown): void {
    if (!['EPIPE', 'ECONNRESET', 'EIO', 'ERR_STREAM_DESTROYED'].includes(codeOf(error) ?? '')) this.#failure ??= error;
  }
}
