/** Where a secret comes from. */
export interface Source {
  /** What to call it in a message: a variable's name, say. */
  name: string;
  /** The run was given it, read it in a credential file, or knows it only by its shape. */
  kind: 'given' | 'file' | 'shape';
}

/** A part of a text that holds a secret. */
export interface Found {
  from: number;
  to: number;
  source: Source;
}

const LONGEST_GRAM = 4;
const LONGEST_STEP = 16;
const FILTER_BITS = 18;
const MULTIPLIER = 0x2f0b4c47;
/** A longer text is searched in parts of this size. */
const PART = 2 ** 15;
/** Up to this many characters times words in all, one search for each word is quicker than making a table. */
const SMALL_SEARCH = 5_000_000;
/** What it costs to start a search, in characters. */
const SEARCH_START = 100;
const ASCII = Array.from({ length: 94 }, (_, code) => String.fromCharCode(33 + code));

/** Is told of a word's value, and of where the word starts and ends. */
type OnWord<Value> = (value: Value, from: number, to: number) => void;

export type WordFinder<Value> = (text: string, onWord: OnWord<Value>) => void;

interface Anchor<Value> {
  word: string;
  value: Value;
  offset: number;
}

/** Of the low bytes of up to four characters. It equals what `nextHit` works out. */
function hashOf(text: string, at: number, gram: number): number {
  let bytes = 0;
  for (let next = 0; next < gram; next++) bytes = (bytes >>> 8) | (text.charCodeAt(at + next) << 24);
  return Math.imul(bytes, MULTIPLIER) >>> (32 - FILTER_BITS);
}

/** All of a large log passes through this loop, so cli/footprint.ts keeps it optimised, by its name. */
function nextHit(bytes: DataView, filter: Uint8Array, from: number, end: number, step: number, gram: number): number {
  const shift = 8 * (LONGEST_GRAM - gram);
  let at = from;
  while (at < end && filter[Math.imul(bytes.getInt32(at, true) << shift, MULTIPLIER) >>> (32 - FILTER_BITS)] === 0)
    at += step;
  return at;
}

function anchorsOf<Value>(words: [string, Value][], step: number, gram: number): Map<number, Anchor<Value>[]> {
  const anchors = new Map<number, Anchor<Value>[]>();
  for (const [word, value] of words) {
    // Grams of small letters alone are common in any text.
    const first = Math.max(0, Math.min(word.search(/[^a-z]/) - 1, word.length - step - gram + 1));
    for (let offset = first; offset < first + step; offset++) {
      const starts = offset + gram > word.length ? ASCII.map((next) => word + next) : [word];
      for (const hash of new Set(starts.map((start) => hashOf(start, offset, gram)))) {
        const list = anchors.get(hash) ?? [];
        list.push({ word, value, offset });
        anchors.set(hash, list);
      }
    }
  }
  return anchors;
}

/**
 * Finds every place of every word, overlaps too. It samples a few characters, a gram, at steps so short that no word
 * fits between them. So its time hardly grows with the number of words, as that of a pattern would. A word that is one
 * short of `leastLength` is sure to be found only before a printable ASCII character, which allows longer steps.
 */
export function createSampler<Value>(words: [string, Value][], leastLength: number): WordFinder<Value> {
  const shortest = words.reduce((least, [word]) => Math.min(least, word.length), LONGEST_STEP + LONGEST_GRAM);
  const length = Math.max(shortest, leastLength);
  const gram = Math.max(1, Math.min(LONGEST_GRAM, length - 1));
  const step = Math.min(LONGEST_STEP, length - gram + 1);
  const anchors = anchorsOf(words, step, gram);
  const filter = new Uint8Array(2 ** FILTER_BITS);
  for (const hash of anchors.keys()) filter[hash] = 1;
  const part = Buffer.alloc(PART + LONGEST_GRAM);
  const bytes = new DataView(part.buffer, part.byteOffset);

  const check = (text: string, at: number, onWord: OnWord<Value>): void => {
    for (const { word, value, offset } of anchors.get(hashOf(text, at, gram)) ?? []) {
      const from = at - offset;
      if (from >= 0 && text.startsWith(word, from)) onWord(value, from, from + word.length);
    }
  };
  return (text, onWord) => {
    for (let start = 0, at = 0; start < text.length; start += at) {
      const end = Math.min(PART, part.write(text.slice(start, start + part.length), 'latin1'));
      for (
        at = nextHit(bytes, filter, 0, end, step, gram);
        at < end;
        at = nextHit(bytes, filter, at + step, end, step, gram)
      ) {
        check(text, start + at, onWord);
      }
    }
  };
}

/** Finds every place of every word. A run that sees little text never pays for a sampler. */
export function createWordFinder<Value>(words: [string, Value][], leastLength = 0): WordFinder<Value> {
  let sampler: WordFinder<Value> | undefined;
  let searched = 0;
  return (text, onWord) => {
    searched += (text.length + SEARCH_START) * words.length;
    if (searched > SMALL_SEARCH) sampler ??= createSampler(words, leastLength);
    if (sampler) return sampler(text, onWord);
    for (const [word, value] of words.filter((entry) => text.includes(entry[0]))) {
      for (let at = text.indexOf(word); at !== -1; at = text.indexOf(word, at + 1)) onWord(value, at, at + word.length);
    }
  };
}
