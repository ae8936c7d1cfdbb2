import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { compileGlobs } from '../text/glob.ts';
import { hasWildcard } from '../text/glob-syntax.ts';
import type { Written } from './job-file.ts';

/** What `each` can match, by paths from the working folder with forward slashes. A folder's ends with one. */
export type ListFolder = (folder: string) => Iterable<string>;

/** For the files of a snapshot, so that nothing which git ignores is matched and every machine sees the same. */
export function listAmong(files: string[]): ListFolder {
  const folders = new Map<string, Set<string>>();
  const add = (entry: string): void => {
    const parent = entry.slice(0, entry.lastIndexOf('/', entry.length - 2) + 1);
    if (parent && !folders.has(parent)) add(parent);
    folders.set(parent, (folders.get(parent) ?? new Set<string>()).add(entry));
  };
  files.forEach(add);
  return (folder) => folders.get(folder) ?? [];
}

export function listOnDisk(cwd: string, leavesOut: (file: string) => boolean): ListFolder {
  return (folder) => {
    try {
      const entries = fs.readdirSync(path.join(cwd, folder), { withFileTypes: true });
      const names = entries.map((entry) => `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`);
      return names.filter((name) => !leavesOut(path.join(cwd, name)));
    } catch {
      return [];
    }
  };
}

/** As in a shell, a trailing slash asks for folders alone, and a wildcard passes over names that start with a dot. */
function matcher(written: string): (entry: string) => boolean {
  const isMatch = compileGlobs([written.replace(/(?<=.)\/$/, '')], { skipsDotfiles: true });
  return (entry) => (entry.endsWith('/') ? isMatch(entry.slice(0, -1)) : !written.endsWith('/') && isMatch(entry));
}

function findMatches(glob: string, list: ListFolder): string[] {
  const isMatch = matcher(glob);
  const depth = glob.includes('**') ? Infinity : glob.split('/').length;
  const walk = (folder: string, left: number): string[] =>
    [...list(folder)].flatMap((entry) => [
      ...(isMatch(entry) ? [entry.replace(/\/$/, '')] : []),
      ...(left > 1 && entry.endsWith('/') ? walk(entry, left - 1) : []),
    ]);
  return walk('', depth).sort();
}

/** One value is a glob. In a list, so is each entry with a wildcard; `!` leaves matches out, and the rest is plain text. */
export function findItems({ texts, isList, where }: Written, list: ListFolder): string[] {
  const nothing = (what: string): UsageError =>
    new UsageError(
      `${where}: each: ${what} matches nothing. A glob looks in the working folder, at what git does not ignore; plain values go in a list, such as [en, fr].`,
    );
  if (!isList && texts.length === 0) throw new UsageError(`${where}: each has no value. Give it a glob or a list.`);
  const entries = texts.map((text) => text.trim());
  const exceptions = entries.filter((text) => /^!./.test(text)).map((text) => matcher(text.slice(1)));
  const found = entries.flatMap((text) => {
    if (!text) throw new UsageError(`${where}: each has an empty value.`);
    if (text.startsWith('!')) return [];
    const matches = isList && !hasWildcard(text) ? [text] : findMatches(text, list);
    if (matches.length === 0) throw nothing(text);
    // A name that starts with a hyphen would be taken for a flag.
    return matches.map((match) => ({ match, item: match !== text && match.startsWith('-') ? `./${match}` : match }));
  });
  const kept = found.filter(({ match }) => !exceptions.some((isExcepted) => isExcepted(`${match}/`)));
  if (kept.length === 0) throw nothing(`[${entries.join(', ')}]`);
  return [...new Set(kept.map(({ item }) => item))];
}
