// A workspace's logs are raw, and `inspect` may read them long after the run, without the secrets that the run knew.
// So a run leaves a hash of each secret: its length, 32 bits of a rolling hash, and 10 bits of the hash of its start.
// That is enough to find the secret again in a log, and far too little to rebuild it. The hashes stay in the workspace.
import fs from 'node:fs';
import path from 'node:path';
import type { Found, Source } from '../../text/find-words.ts';
import { createMask, type Mask } from '../../text/mask.ts';

const HASHES_FILE = 'secret-prints.txt';
const BASE = 0x2f0b4c47;
/** No UTF-16 unit takes more in UTF-8. */
const BYTES_PER_UNIT = 3;
const START_LENGTH = 8;
const START_BITS = 10;
const SOURCE: Source = { name: 'a secret', kind: 'given' };

interface SecretHash {
  length: number;
  hash: number;
  /** BASE to the power of the length. */
  shift: number;
  /** Older runs kept none. */
  start: number | undefined;
}

/** The hash of every start of `text`, from which that of any part follows in one step. */
function startHashes(text: string): Int32Array {
  const hashes = new Int32Array(text.length + 1);
  for (let at = 0, hash = 0; at < text.length; at++) {
    hash = (Math.imul(hash, BASE) + text.charCodeAt(at)) | 0;
    hashes[at + 1] = hash;
  }
  return hashes;
}

const hashOf = (text: string): number => startHashes(text).at(-1) ?? 0;
/** Each zero after the one multiplies the hash by BASE. */
const shiftOf = (length: number): number => hashOf(`\x01${'\0'.repeat(length)}`);
const startOf = (hash: number): number => hash >>> (32 - START_BITS);

function entryOf(word: string): string {
  const start = word.length < START_LENGTH ? '' : ` ${startOf(hashOf(word.slice(0, START_LENGTH)))}`;
  return `${word.length} ${hashOf(word)}${start}`;
}

/** Call it before any command runs. Secrets that are learnt later, and those of a resumed conversation, add up. */
export function recordSecretHashes(folder: string, mask: Mask): void {
  mask.watch((words) => {
    const lines = words.map((word) => `${entryOf(word)}\n`);
    if (lines.length) fs.appendFileSync(path.join(folder, HASHES_FILE), lines.join(''), { mode: 0o600 });
  });
}

/** The hashes of the secrets that are not among `known`. */
function readHashes(folder: string, known: readonly string[]): SecretHash[] {
  const file = path.join(folder, HASHES_FILE);
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const lines = new Set(text.match(/^[1-9]\d{0,6} -?\d+( \d+)?$/gm));
  for (const word of known) lines.delete(entryOf(word));
  return [...lines].map((line) => {
    const [length = 0, hash = 0, start] = line.split(' ').map(Number);
    return { length, hash: hash | 0, shift: shiftOf(length), start };
  });
}

function createHashFinder(hashes: SecretHash[]): (text: string) => Found[] {
  const startShift = shiftOf(START_LENGTH);
  const byStart = Array.from({ length: 2 ** START_BITS }, (_, bits) =>
    hashes.filter(({ start = bits }) => start === bits),
  );
  return (text) => {
    const starts = startHashes(text);
    const partAt = (from: number, length: number, shift: number): number =>
      ((starts[Math.min(from + length, text.length)] as number) - Math.imul(starts[from] as number, shift)) | 0;
    const found: Found[] = [];
    for (let from = 0; from < text.length; from++) {
      const likely = byStart[startOf(partAt(from, START_LENGTH, startShift))] as SecretHash[];
      if (likely.length === 0) continue;
      for (const { length, hash, shift } of likely) {
        const to = from + length;
        if (to <= text.length && partAt(from, length, shift) === hash) found.push({ from, to, source: SOURCE });
      }
    }
    return found;
  };
}

/** A mask for the logs in `folder`: it hides what `known` hides, and all that the folder's runs knew. */
export function withSecretHashes(folder: string, known: Mask): Mask {
  const hashes = readHashes(folder, known.words);
  if (!hashes.length) return known;
  const findHashed = createHashFinder(hashes);
  const reach = hashes.reduce((most, { length }) => Math.max(most, length * BYTES_PER_UNIT), known.reach);
  return createMask([], (text) => [...known.find(text), ...findHashed(text)], reach);
}
