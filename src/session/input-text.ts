// Turns what comes on stdin or by --input-file into text that the model, Read and Grep can all take.
import { isUtf8 } from 'node:buffer';
import { pipeline, Readable } from 'node:stream';
import { codeOf, messageOf, UsageError } from '../core/errors.ts';
import { describeGuess, type Warn } from '../settings/user-files.ts';
import { type Chunks, peek, toUtf8 } from '../text/decode.ts';

const SAMPLE_BYTES = 8000;

async function* gunzip(chunks: AsyncIterable<Buffer>, source: string): AsyncGenerator<Buffer> {
  const { createGunzip } = await import('node:zlib');
  try {
    yield* pipeline(Readable.from(chunks), createGunzip(), () => {});
  } catch (error) {
    if (!codeOf(error)?.startsWith('Z_')) throw error;
    throw new UsageError(`${source} is a damaged gzip file: ${messageOf(error)}.`);
  }
}

/** A log with a few stray bytes is text, and so is the output of `find -print0`. */
function checkIsText(sample: string, source: string): void {
  const shareOf = (pattern: RegExp): number => (sample.match(pattern)?.length ?? 0) / Math.max(sample.length, 16);
  if (/^(?:[^\0]\0){4}|^(?:\0[^\0]){4}|\0{3}[^\0]\0{3}[^\0]\0{3}/.test(sample.slice(0, 16)) && shareOf(/\0/g) > 0.4) {
    throw new UsageError(`${source} looks like UTF-16 with no BOM. Convert it to UTF-8, as with iconv -f UTF-16LE.`);
  }
  const hasBom = /^(\xff\xfe(?!\0\0)|\xfe\xff)/.test(sample);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the bytes that text does not hold
  const isNoise = sample.length > 64 && shareOf(/[\0-\x06\x0e-\x19\x1c-\x1f]/g) > 0.04;
  const isPlain = (): boolean => isUtf8(Buffer.from(sample.replace(/[\x80-\xff]{1,3}$/, ''), 'latin1'));
  if (isNoise && !hasBom && !isPlain()) {
    throw new UsageError(`${source} is binary, not text. Unpack or convert it first, or name its file in the prompt.`);
  }
}

/** The input as UTF-8, unpacked if it is gzip. `source` names it in messages. */
export async function* readInputText(chunks: Chunks, source: string, warn: Warn): AsyncGenerator<Buffer> {
  const raw = await peek(chunks, 2);
  const isGzip = raw.start[0] === 0x1f && raw.start[1] === 0x8b;
  const { start, all } = await peek(isGzip ? gunzip(raw.all, source) : raw.all, SAMPLE_BYTES);
  checkIsText(start.toString('latin1', 0, SAMPLE_BYTES), source);
  let hasNul = false;
  for await (const chunk of toUtf8(all, () => warn(describeGuess(source)))) {
    const isClean = !chunk.includes(0);
    hasNul ||= !isClean;
    // With a NUL in it, Read and Grep would take the file for binary.
    yield isClean ? chunk : Buffer.from(chunk.toString().replaceAll('\0', '\ufffd'));
  }
  if (hasNul) warn(`${source} holds NUL bytes, which the agent sees as \ufffd.`);
}
