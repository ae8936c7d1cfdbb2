import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { openReplacement } from '../../disk/replace-file.ts';
import { MASK, type Mask, replaceFound } from '../../text/mask.ts';
import { formatCount } from '../../text/units.ts';

export const CHUNK_BYTES = 96 * 1024;
const LONGEST_CHARACTER = 4;

/** In Latin-1 text: a run of bytes that may be one character of UTF-8, or any other byte above ASCII. */
const HIGH_BYTES = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
const STAND_IN_BASE = 0xdc00;

/** Bytes that are not UTF-8 become lone surrogates, which no real text holds, so that `encode` can bring them back. */
function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(HIGH_BYTES, (run) => {
    const part = Buffer.from(run, 'latin1');
    return isUtf8(part) ? part.toString() : String.fromCharCode(...[...part].map((byte) => STAND_IN_BASE + byte));
  });
}

function encode(text: string): Buffer {
  // Every second part is a stand-in.
  const parts = text.split(/([\udc80-\udcff])/u);
  const toBytes = (part: string, at: number): Buffer =>
    at % 2 ? Buffer.of(part.charCodeAt(0) - STAND_IN_BASE) : Buffer.from(part);
  return Buffer.concat(parts.map(toBytes));
}

/** The start of the character that `at` lies in. */
function characterStart(bytes: Buffer, at: number): number {
  let start = at;
  while (start > 0 && at - start < LONGEST_CHARACTER - 1 && ((bytes[start] ?? 0) & 0xc0) === 0x80) start--;
  return (bytes[start] ?? 0) >= 0xc0 ? start : at;
}

/** `window[start, end)` with secrets masked. One that began before `start` has had its mask already. */
function maskBytes(window: Buffer, start: number, end: number, mask: Mask): Buffer {
  const body = window.subarray(start, end);
  if (mask.find(window.toString()).length === 0) return body;
  const before = window.toString('utf8', 0, start);
  const after = window.toString('utf8', end);
  const exact = decode(body);
  const text = before + exact + after;
  const found = mask.find(text);
  const isInSecret = replaceFound(text, found, before.length, before.length) !== '';
  const shown = replaceFound(text, found, before.length, before.length + exact.length);
  return encode(shown.slice(isInSecret ? MASK.length : 0));
}

/** Copies a log of any size in flat memory, masked. Once `isLate` says so, it skips to the log's end and says that it did. */
export async function copyLog(from: string, to: string, mask: Mask, isLate: () => boolean): Promise<void> {
  const source = await fs.promises.open(from, 'r');
  const margin = mask.reach + LONGEST_CHARACTER;
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES + 2 * margin);
  const fill = async (): Promise<void> => {
    const { descriptor, commit, close } = openReplacement(to);
    await copyTo(descriptor).then(commit).finally(close);
  };
  const copyTo = async (descriptor: number): Promise<void> => {
    const { size } = await source.stat();
    for (let at = 0; at < size; at += CHUNK_BYTES) {
      const skipped = at > 0 && isLate() ? size - CHUNK_BYTES - at : 0;
      if (skipped > 0) {
        fs.writeFileSync(
          descriptor,
          `\n[… ${formatCount(skipped)} bytes left out: there was no time or no room for them …]\n`,
        );
        at += skipped;
      }
      const lead = Math.min(at, margin);
      const { bytesRead } = await source.read(buffer, 0, lead + CHUNK_BYTES + margin, at - lead);
      const window = buffer.subarray(0, bytesRead);
      const start = characterStart(window, lead);
      const end = characterStart(window, lead + CHUNK_BYTES);
      fs.writeFileSync(descriptor, mask.reach ? maskBytes(window, start, end, mask) : window.subarray(start, end));
    }
  };
  await fill().finally(() => source.close());
}
