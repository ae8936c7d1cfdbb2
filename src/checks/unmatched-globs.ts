// A --protect glob that matches nothing may be a slip of the pen, which would leave the real files open.
import fs from 'node:fs';
import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import { upwards } from '../disk/checkout.ts';
import { entriesOf } from '../disk/real-path.ts';
import type { ProtectedPaths, Rule } from './protected-paths.ts';

const MOST_FOLDERS = 50_000;

const stem = (name: string): string => name.toLowerCase().replace(/[-_]/g, '').replace(/s$/, '');
const letters = (name: string): string => [...name].sort().join('');

/** Case, a plural, two swapped letters, or a letter more in a long name. `.env` is no slip for `.venv`, nor `v1` for `v2`. */
function isNearMiss(written: string, name: string): boolean {
  const [a, b] = [stem(written), stem(name)];
  if (/\d/.test(a + b)) return a === b;
  if (letters(a) === letters(b)) return distance(a, b) <= 2;
  return a.length !== b.length && Math.min(a.length, b.length) >= 5 && distance(a, b) === 1;
}

/** In a tree too large to look through, the glob is taken to match. */
function matchesSomething({ bases, fixedPaths, covers }: Rule): boolean {
  if (fixedPaths.some(fs.existsSync)) return true;
  const folders = [...bases];
  // The loop also comes to the folders that it adds.
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const place = path.join(folder, entry.name);
      if (covers(place) || folders.length > MOST_FOLDERS) return true;
      if (entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name)) folders.push(place);
    }
  }
  return false;
}

/** What exists under nearly the name of the first step of `base` that does not. */
function neighboursOf(base: string): string[] {
  const missing = upwards(base).findLast((step) => !fs.existsSync(step));
  if (!missing) return [];
  const folder = path.dirname(missing);
  return entriesOf(folder)
    .filter(({ name }) => isNearMiss(path.basename(missing), name))
    .map(({ name }) => path.join(folder, name, path.relative(missing, base)))
    .filter(fs.existsSync);
}

/** Each glob that matches nothing, with the unprotected path that it was likely meant for. */
export function findUnmatched(paths: ProtectedPaths, cwd: string): { glob: string; meant?: string }[] {
  const isOpen = (place: string): boolean => !paths.covers(place) && !paths.releases(place);
  return paths.rules
    .filter((rule) => !matchesSomething(rule))
    .map(({ glob, bases }) => {
      // A leading slash is also read from the system's root, whose folders are not what was meant.
      const own = glob.startsWith('/') ? bases.filter((base) => base.startsWith(cwd)) : bases;
      return { glob, meant: own.flatMap(neighboursOf).find(isOpen) };
    });
}
