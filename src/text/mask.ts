import { UNSEEN } from './defuse.ts';
import { createWordFinder, type Found, type Source, type WordFinder } from './find-words.ts';
import { spellings } from './spellings.ts';

export const MASK = '[masked-secret]';

export interface Mask {
  /** Every spelling of every known secret. */
  readonly words: readonly string[];
  /** How many UTF-8 bytes past a cut a reader must look. */
  readonly reach: number;
  /** The secrets in `text`, by their start. They may overlap. */
  find(text: string): Found[];
  /** `text.slice(start, end)`, in which every secret that lies there even in part is masked. */
  hide(text: string, start?: number, end?: number): string;
  /** Masks one more secret from now on, also in the logs of the export. `name` stands for it in messages. */
  learn(secret: string, name?: string, kind?: Source['kind']): void;
  /** Tells `listener` the spellings that are known now, and later those of each secret that is learnt. */
  watch(listener: (words: readonly string[]) => void): void;
}

/** For the colour codes that may stand inside a secret. */
export const ROOM_FOR_CODES = 1024;

const UNSEEN_OR_LINE_BREAK = new RegExp(`${UNSEEN.source}|\\n`, 'g');
const SHORTEST_WRAP = 60;
const AFTER_BASE64 = new RegExp(`(?<=[A-Za-z\\d+/]{${SHORTEST_WRAP}}\\r?)`, 'y');
const IN_CERTIFICATE = /BEGIN (CERTIFICATE( REQUEST)?|PUBLIC KEY)-----[^-]*$/;

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

type Find = (text: string) => Found[];

function hasWrappedBase64(text: string): boolean {
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + SHORTEST_WRAP)) {
    AFTER_BASE64.lastIndex = at;
    if (AFTER_BASE64.test(text)) return true;
  }
  return false;
}

/** Finds what is whole once `filler` is taken out of `text`, and gives its places in `text` itself. */
function findWithout(filler: RegExp, text: string, find: Find): Found[] {
  const seen = text.replace(filler, '');
  const found = seen.length < text.length ? find(seen) : [];
  if (found.length === 0) return [];
  const places = new Uint32Array(seen.length);
  let [count, at] = [0, 0];
  const seeUpTo = (end: number): void => {
    while (at < end) places[count++] = at++;
  };
  for (const { index, 0: skipped } of text.matchAll(filler)) {
    seeUpTo(index);
    at += skipped.length;
  }
  seeUpTo(text.length);
  return found.map((each) => ({ ...each, from: places[each.from] ?? 0, to: (places[each.to - 1] ?? 0) + 1 }));
}

/** A certificate repeats the public part of its key, with other line breaks. */
function findWrapped(text: string, find: Find): Found[] {
  const found = hasWrappedBase64(text) ? findWithout(UNSEEN_OR_LINE_BREAK, text, find) : [];
  return found.filter(({ from }) => !IN_CERTIFICATE.test(text.slice(Math.max(0, from - 2 * ROOM_FOR_CODES), from)));
}

/** `text.slice(start, end)` with a mask for each of `found` that lies there even in part. */
export function replaceFound(text: string, found: Found[], start = 0, end = text.length): string {
  let shown = '';
  let done = start;
  for (const { from, to } of found) {
    if (from >= end || to <= done) continue;
    if (from >= done || done === start) shown += text.slice(done, Math.max(done, from)) + MASK;
    done = to;
  }
  return shown + text.slice(done, Math.max(done, end));
}

/** `findMore` finds secrets whose text is not known, none of which is longer than `moreReach`. */
export function createMask(secrets: Iterable<string>, findMore?: Find, moreReach = 0): Mask {
  const sources = new Map<string, Source>();
  const listeners: ((words: readonly string[]) => void)[] = [];
  let longest = moreReach;
  let finder: WordFinder<Source> | undefined;
  const findWords: Find = (text) => {
    const found: Found[] = [];
    finder ??= createWordFinder([...sources]);
    finder(text, (source, from, to) => found.push({ from, to, source }));
    return found;
  };
  const findAll: Find = (text) => [...findWords(text), ...(findMore?.(text) ?? [])];

  const mask: Mask = {
    get words(): string[] {
      return [...sources.keys()];
    },
    get reach(): number {
      return longest && longest + ROOM_FOR_CODES;
    },
    find(text: string): Found[] {
      // `grep --color` puts codes into the middle of a secret, which is whole again once a report has dropped them.
      const found = [...findAll(text), ...findWithout(UNSEEN, text, findAll), ...findWrapped(text, findWords)];
      return found.sort((a, b) => a.from - b.from);
    },
    hide: (text, start, end) => replaceFound(text, mask.find(text), start, end),
    learn(secret: string, name = 'a secret', kind: Source['kind'] = 'given'): void {
      if (!secret || sources.has(secret)) return;
      const added = [...new Set(spellings(secret))].filter((word) => !sources.has(word));
      for (const word of added) {
        sources.set(word, { name, kind });
        longest = Math.max(longest, Buffer.byteLength(word));
      }
      finder = undefined;
      for (const listener of listeners) listener(added);
    },
    watch(listener: (words: readonly string[]) => void): void {
      listeners.push(listener);
      listener(mask.words);
    },
  };
  for (const secret of secrets) mask.learn(secret);
  return mask;
}
