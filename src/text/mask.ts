import { UNSEEN } from './defuse.ts';
import { createWordFinder, type Found, type Source } from './find-words.ts';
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

/** What may stand inside a secret: codes that a reader does not see, and the line breaks of wrapped base64. */
const FILLER = new RegExp(`${UNSEEN.source}|\\n(?<=[A-Za-z0-9+/]{60}\\r?\\n)`, 'g');

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Moves what was found in `text` without its filler to `text` itself. */
function withFiller(found: Found[], text: string): Found[] {
  const places = new Uint32Array(text.length);
  let [seen, at] = [0, 0];
  const seeUpTo = (end: number): void => {
    while (at < end) places[seen++] = at++;
  };
  for (const { index, 0: filler } of text.matchAll(FILLER)) {
    seeUpTo(index);
    at += filler.length;
  }
  seeUpTo(text.length);
  return found.map((each) => ({ ...each, from: places[each.from] ?? 0, to: (places[each.to - 1] ?? 0) + 1 }));
}

/** `grep --color` puts codes into the middle of a secret, which is whole again once a report has dropped them. */
function findAcrossFiller(text: string, find: (text: string) => Found[]): Found[] {
  const seen = text.replace(FILLER, '');
  const split = seen.length < text.length ? find(seen) : [];
  if (split.length === 0) return find(text);
  // A shape has no fixed end, so across lines it would take in whatever comes next.
  const isSound = ({ from, to, source }: Found): boolean =>
    source.kind !== 'shape' || !text.slice(from, to).includes('\n');
  return [...find(text), ...withFiller(split, text).filter(isSound)];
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
export function createMask(secrets: Iterable<string>, findMore?: (text: string) => Found[], moreReach = 0): Mask {
  const sources = new Map<string, Source>();
  const listeners: ((words: readonly string[]) => void)[] = [];
  let longest = moreReach;
  let findWords: ((text: string) => Found[]) | undefined;
  const findAll = (text: string): Found[] => {
    findWords ??= createWordFinder(sources);
    return [...findWords(text), ...(findMore?.(text) ?? [])];
  };

  const mask: Mask = {
    get words(): string[] {
      return [...sources.keys()];
    },
    get reach(): number {
      return longest && longest + ROOM_FOR_CODES;
    },
    find: (text) => findAcrossFiller(text, findAll).sort((a, b) => a.from - b.from),
    hide: (text, start, end) => replaceFound(text, mask.find(text), start, end),
    learn(secret: string, name = 'a secret', kind: Source['kind'] = 'given'): void {
      if (!secret || sources.has(secret)) return;
      const added = [...new Set(spellings(secret))].filter((word) => !sources.has(word));
      for (const word of added) {
        sources.set(word, { name, kind });
        longest = Math.max(longest, Buffer.byteLength(word));
      }
      findWords = undefined;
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
