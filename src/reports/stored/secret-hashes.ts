// A workspace's logs are raw, and `inspect` may read them long after the run, without the secrets that the run knew.
// So a run leaves a hash of each secret: its length and 32 bits of a rolling hash. That is enough to find the secret
// again in a log, and far too little to rebuild it. The hashes stay in the workspace.
import fs from 'node:fs';
import path from 'node:path';
import { UNSEEN } from '../../text/defuse.ts';
import { createMask, type Mask, ROOM_FOR_CODES } from '../../text/mask.ts';

const HASHES_FILE = 'secret-prints.txt';
const BASE = 0x2f0b4c47;
/** No UTF-16 unit takes more in UTF-8. */
const BYTES_PER_UNIT = 3;

interface SecretHash {
  length: number;
  hash: number;
  /** BASE to the power of the length. */
  shift: number;
}

const hashOf = (text: string): number => startHashes(text).at(-1) ?? 0;
const entryOf = (word: string): string => `${word.length} ${hashOf(word)}`;

/** Call it before any command runs. The hashes of a resumed conversation add up. */
export function recordSecretHashes(folder: string, { words }: Mask): void {
  const lines = words.map((word) => `${entryOf(word)}\n`);
  if (lines.length) fs.appendFileSync(path.join(folder, HASHES_FILE), lines.join(''), { mode: 0o600 });
}

/** The hashes of the secrets that are not among `known`. */
function readHashes(folder: string, known: readonly string[]): SecretHash[] {
  const file = path.join(folder, HASHES_FILE);
  const lines = new Set(fs.existsSync(file) ? fs.readFileSync(file, 'utf8').match(/^[1-9]\d{0,6} -?\d+$/gm) : []);
  for (const word of known) lines.delete(entryOf(word));
  return [...lines].map((line) => {
    const [length = 0, hash = 0] = line.split(' ').map(Number);
    // Each zero after the one multiplies the hash by BASE.
    const shift = hashOf(`\x01${'\0'.repeat(length)}`);
    return { length, hash: hash | 0, shift };
  });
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

function findWords(text: string, starts: Int32Array, { length, hash, shift }: SecretHash): string[] {
  const found = new Set<string>();
  for (let end = length; end < starts.length; end++) {
    const part = ((starts[end] as number) - Math.imul(starts[end - length] as number, shift)) | 0;
    if (part === hash) found.add(text.slice(end - length, end));
  }
  return [...found];
}

/** A mask for the logs in `folder`: it hides what `known` hides, and all that the folder's runs knew. */
export function withSecretHashes(folder: string, known: Mask): Mask {
  const hashes = readHashes(folder, known.words);
  if (!hashes.length) return known;
  return {
    words: known.words,
    reach: hashes.reduce((most, { length }) => Math.max(most, length * BYTES_PER_UNIT + ROOM_FOR_CODES), known.reach),
    hide(text: string, start?: number, end?: number): string {
      const found = [...new Set([text, text.replace(UNSEEN, '')])].flatMap((each) => {
        const starts = startHashes(each);
        return hashes.flatMap((secret) => findWords(each, starts, secret));
      });
      return (found.length ? createMask(new Set([...known.words, ...found])) : known).hide(text, start, end);
    },
  };
}
