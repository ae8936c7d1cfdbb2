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

const GRAM = 4;
const LONGEST_STEP = 12;
const FILTER_BITS = 18;

interface Anchor {
  word: string;
  source: Source;
  offset: number;
}

/**
 * Finds every place of every word, overlaps too. It samples a few characters at steps shorter than the shortest word,
 * so its time hardly grows with the number of words, as that of a pattern would.
 */
export function createWordFinder(words: ReadonlyMap<string, Source>): (text: string) => Found[] {
  if (words.size === 0) return () => [];
  const shortest = [...words.keys()].reduce((least, word) => Math.min(least, word.length), Infinity);
  const gram = Math.min(GRAM, shortest);
  const step = Math.min(LONGEST_STEP, shortest - gram + 1);
  const hashAt = (text: string, at: number): number => {
    let hash = 0;
    for (let end = at + gram, next = at; next < end; next++) hash = Math.imul(hash + text.charCodeAt(next), 0x2f0b4c47);
    return hash >>> (32 - FILTER_BITS);
  };
  const isAnchored = new Uint8Array(2 ** FILTER_BITS);
  const anchors = new Map<number, Anchor[]>();
  for (const [word, source] of words) {
    for (let offset = 0; offset < step; offset++) {
      const hash = hashAt(word, offset);
      if (!isAnchored[hash]) anchors.set(hash, []);
      isAnchored[hash] = 1;
      anchors.get(hash)?.push({ word, source, offset });
    }
  }
  return (text) => {
    const found: Found[] = [];
    for (let at = 0; at + gram <= text.length; at += step) {
      const hash = hashAt(text, at);
      if (!isAnchored[hash]) continue;
      for (const { word, source, offset } of anchors.get(hash) ?? []) {
        const from = at - offset;
        if (from >= 0 && text.startsWith(word, from)) found.push({ from, to: from + word.length, source });
      }
    }
    return found;
  };
}
