// Holds what a listed command reads against the Read denials and the bounds of the folder.
import type { Dirent } from 'node:fs';
import path from 'node:path';
import { findRepository } from '../../disk/checkout.ts';
import { entriesOf, isWithin, statOf } from '../../disk/real-path.ts';
import { fromByteString, type Git, splitRecords } from '../../git/git.ts';
import { type FilePolicy, placeOf, type ResolvedPath } from '../file-policy.ts';
import { type Deny, deniedBy } from '../verdict.ts';
import { type PlacedReading, type Reading, valuesOf } from './form.ts';
import type { Argument } from './words.ts';

const MOST_ENTRIES = 100_000;
const GIT_MS = 5000;
const LIST_HISTORY = 'log --all --reflog -m --root --no-renames --no-show-signature --format= --name-only -z'.split(
  ' ',
);
const SEARCHES_FOLDERS = /^(rg |[ef]?grep (.* )?(-[a-zA-Z]*[rR]|--(dereference-)?recursive|recurse))/s;
const PRINTS_HISTORY = /^git (-\S+ (\S+ )?){0,4}(show|diff|grep|cat-file|(log|stash show) (.* )?(-[puL]|--patch))\b/s;

/** An entry as the command would meet it. Undefined for a link that it does not follow. */
function meet(
  folder: string,
  entry: Dirent,
  depth: Reading['depth'],
): { place: ResolvedPath; isFolder: boolean } | undefined {
  if (!entry.isSymbolicLink()) {
    const file = path.join(folder, entry.name);
    return { place: { named: file, real: file }, isFolder: entry.isDirectory() };
  }
  if (depth !== 'linked') return undefined;
  const place = placeOf(folder, entry.name);
  return { place, isFolder: statOf(place.real)?.isDirectory() ?? false };
}

/** A name that is not valid UTF-8 cannot be opened again, so what lies behind it is unknown. */
const isUnreadable = (entry: Dirent): boolean => entry.name.includes('\ufffd') && !entry.isFile();

/** The entries of each folder, also of those that join the set meanwhile. */
function* entriesOfAll(folders: Set<string>): Generator<{ folder: string; entry: Dirent }> {
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) yield { folder, entry };
  }
}

/** All that lies in the folders, or undefined where that is too much to look at. */
export function placesBelow(starts: ResolvedPath[], depth: Reading['depth']): ResolvedPath[] | undefined {
  const found: ResolvedPath[] = [];
  const folders = new Set(starts.map(({ real }) => real));
  let seen = 0;
  for (const { folder, entry } of entriesOfAll(folders)) {
    if (++seen > MOST_ENTRIES) return undefined;
    const met = meet(folder, entry, depth);
    if (!met) continue;
    if (isUnreadable(entry)) return undefined;
    if (met.isFolder) folders.add(met.place.real);
    if (met.isFolder || depth !== 'names') found.push(met.place);
  }
  return found;
}

/** Every path in the index and the history. Undefined where git cannot say in time. */
async function pathsKnownToGit(git: Git, cwd: string): Promise<string[] | undefined> {
  const root = findRepository(cwd)?.root;
  if (!root) return undefined;
  const options = { cwd: root, signal: AbortSignal.timeout(GIT_MS) };
  const asking = [git(LIST_HISTORY, options), git(['ls-files', '-z'], options)];
  const lists = await Promise.all(asking).catch(() => undefined);
  return lists && [...new Set(lists.flatMap(splitRecords))].map((file) => path.join(root, fromByteString(file)));
}

/** Of an unlisted command, little is known but the words that it names. A search goes as far with any flags, though. */
export function guessReading(argv: Argument[], cwd: string): PlacedReading {
  const [program = '', ...words] = valuesOf(argv);
  const line = `${[path.basename(program), ...words].join(' ')} `;
  const exists = (word: string): boolean => statOf(placeOf(cwd, word).real) !== undefined;
  const paths = words.filter(exists);
  if (PRINTS_HISTORY.test(line)) return { cwd, paths, history: 'all' };
  if (!SEARCHES_FOLDERS.test(line)) return { cwd, paths };
  const [, ...afterPattern] = words.filter((word) => !word.startsWith('-'));
  return { cwd, paths: afterPattern.some(exists) ? paths : [...paths, '.'], depth: 'content' };
}

export async function denyReading(
  reading: PlacedReading,
  { files, git }: { files: FilePolicy; git: Git },
): Promise<Deny | undefined> {
  const [firstRule] = files.hiding;
  if (!firstRule) return undefined;
  const { cwd, paths, depth, history } = reading;
  const named = paths.map((file) => placeOf(cwd, file));
  const firstDenial = (places: ResolvedPath[]): Deny | undefined => {
    const place = places.find((each) => files.denyRead('Bash', each));
    return place && files.denyRead('Bash', place);
  };
  const direct = firstDenial(named);
  if (direct) return direct;
  let reached: ResolvedPath[] | undefined = [];
  if (depth) reached = placesBelow(named, depth);
  if (history) {
    const isShown = (file: string): boolean =>
      history === 'all' || history.some((each) => isWithin(path.resolve(cwd, each), file));
    reached = (await pathsKnownToGit(git, cwd))?.filter(isShown).map((file) => ({ named: file, real: file }));
  }
  const denial = reached ? firstDenial(reached) : deniedBy(firstRule, 'a command that may reach what it hides');
  const advice = 'Name the files that you need, or use Grep and Glob, which leave out what is forbidden.';
  return denial && { ...denial, reason: `${denial.reason} ${advice}` };
}
