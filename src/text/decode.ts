// The one decoder for all that users give. Text is in the encoding that its BOM names, or else in UTF-8.
import { isUtf8 } from 'node:buffer';

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

const BOM_BYTES = 3;

/** At least the first `size` bytes, if there are so many, and all the chunks again. */
export async function peek(chunks: Chunks, size: number): Promise<{ start: Buffer; all: AsyncIterable<Buffer> }> {
  const rest = (async function* (): AsyncGenerator<Buffer> {
    yield* chunks;
  })();
  let start = Buffer.alloc(0);
  while (start.length < size) {
    const { done, value } = await rest.next();
    if (done) break;
    start = Buffer.concat([start, value]);
  }
  async function* all(): AsyncGenerator<Buffer> {
    try {
      yield start;
      yield* rest;
    } finally {
      await rest.return(undefined);
    }
  }
  return { start, all: all() };
}

/** The same bytes, in chunks that split no UTF-8 character. */
async function* inWholeCharacters(chunks: Chunks): AsyncGenerator<Buffer> {
  let held = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    const open = /[\xc2-\xf4][\x80-\xbf]{0,2}$/.exec(bytes.subarray(-3).toString('latin1'))?.[0].length ?? 0;
    held = Buffer.from(bytes.subarray(bytes.length - open));
    yield bytes.subarray(0, bytes.length - open);
  }
  yield held;
}

/** Line by line, since a log or a diff may quote one old file among much UTF-8. */
async function fromWindows1252(bytes: Buffer): Promise<Buffer> {
  const { windows1252toString } = await import('@exodus/bytes/single-byte.js');
  const text = bytes.toString('latin1').replace(/[^\r\n]+/g, (units) => {
    const line = Buffer.from(units, 'latin1');
    return isUtf8(line) ? line.toString() : windows1252toString(line);
  });
  return Buffer.from(text);
}

/**
 * Text of any size as UTF-8 with no BOM. A line that is not UTF-8 is read as Windows-1252, as a browser would. That is
 * a guess, so `onGuess` is called, once. Statistical detectors do worse: they misread most short files.
 */
export async function* toUtf8(chunks: Chunks, onGuess?: () => void): AsyncGenerator<Buffer> {
  const { getBOMEncoding } = await import('@exodus/bytes/encoding-lite.js');
  const { start, all } = await peek(chunks, BOM_BYTES);
  const encoding = getBOMEncoding(start);
  if (encoding?.startsWith('utf-16')) {
    const decoder = new TextDecoder(encoding);
    for await (const chunk of all) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    yield Buffer.from(decoder.decode());
    return;
  }
  let skip = encoding ? BOM_BYTES : 0;
  let hasGuessed = false;
  for await (const chunk of inWholeCharacters(all)) {
    const bytes = chunk.subarray(skip);
    skip = Math.max(0, skip - chunk.length);
    if (isUtf8(bytes)) yield bytes;
    else {
      if (!hasGuessed) onGuess?.();
      hasGuessed = true;
      yield await fromWindows1252(bytes);
    }
  }
}

/** `toUtf8` for bytes that are all at hand. */
export async function decodeText(bytes: Buffer, onGuess?: () => void): Promise<string> {
  let text = '';
  for await (const chunk of toUtf8([bytes], onGuess)) text += chunk.toString();
  return text;
}
