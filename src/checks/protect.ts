import path from 'node:path';
import { pathFrom } from '../disk/real-path.ts';
import type { Changes, Snapshot } from '../git/snapshot.ts';
import { isLikelyCache, isToolCache, stepsBelow } from './caches.ts';
import { differingFiles, listFiles, readStates } from './file-states.ts';
import { type ProtectedPaths, parseProtectedPaths } from './protected-paths.ts';
import type { StartingState } from './starting-state.ts';

/** Gives the absolute paths of the protected files that differ from how they were at the start. */
export type FindBreaches = (changes: Changes | undefined, signal: AbortSignal) => Promise<string[]>;

/** The working tree, and what is known of its start. */
export interface WatchedTree {
  cwd: string;
  snapshot: Snapshot | undefined;
  startingState: StartingState;
  isOwnOutput(file: string): boolean;
  /** Masks the secrets in a text. */
  userHome: string;
  hide(text: string): string;
  signal: AbortSignal;
}

/** What a glob covered at the start, of the files that git does not follow. */
interface Unfollowed {
  exceptions: string[];
  states: [file: string, state: string][];
  /** Files of ignored folders, such as build output. They may change, and are listed to tell new ones from them. */
  others: string[];
}

interface Lister {
  /** Those outside the repository, or in its .git folder. */
  outside(signal: AbortSignal): Promise<string[]>;
  /** Of git's ignored `entries`, the files that are named by an entry or a glob's start, and the others. */
  ignored(entries: string[], signal: AbortSignal): Promise<Record<'named' | 'others', string[]>>;
}

/** Finds the files under `paths` that git does not follow. */
function createLister(paths: ProtectedPaths, { snapshot, isOwnOutput }: WatchedTree): Lister {
  const root = snapshot?.shadow.root ?? '';
  const keeps = (file: string): boolean => paths.covers(file) && !isOwnOutput(file);
  const isOutside = (file: string): boolean => {
    const inside = snapshot && pathFrom(root, file);
    return inside === undefined || /(^|\/)\.git(\/|$)/.test(inside);
  };
  return {
    outside: (signal: AbortSignal): Promise<string[]> =>
      listFiles(paths.bases.filter(isOutside), signal, { keeps: (file) => isOutside(file) && keeps(file) }),
    async ignored(entries: string[], signal: AbortSignal): Promise<Record<'named' | 'others', string[]>> {
      const places = entries.map((entry) => ({ place: path.resolve(root, entry), isFolder: entry.endsWith('/') }));
      const isInFolder = (base: string): boolean =>
        places.some(({ place, isFolder }) => isFolder && pathFrom(place, base) !== undefined);
      const wanted = places.filter(
        ({ place, isFolder }) =>
          (isFolder ? paths.reaches(place) : keeps(place)) && !stepsBelow(paths.bases, place).some(isToolCache),
      );
      const list = (folders: string[]): Promise<string[]> =>
        listFiles(folders, signal, { keeps, skips: (folder) => !paths.reaches(folder) || isLikelyCache(folder) });
      const files = wanted.filter(({ isFolder }) => !isFolder).map(({ place }) => place);
      const folders = wanted.filter(({ place, isFolder }) => isFolder && !isLikelyCache(place));
      return {
        named: [...files, ...(await listFiles(paths.bases.filter(isInFolder), signal, { keeps }))],
        others: await list(folders.map(({ place }) => place)),
      };
    },
  };
}

async function watchUnfollowed(glob: string, exceptions: string[], tree: WatchedTree): Promise<FindBreaches> {
  const { snapshot, startingState, signal } = tree;
  const start = await startingState.recall(`--protect ${glob}`, async (): Promise<Unfollowed> => {
    const list = createLister(parseProtectedPaths([glob, ...exceptions], tree), tree);
    const { named, others } = await list.ignored(snapshot?.ignored ?? [], signal);
    return { exceptions, others, states: [...(await readStates([...named, ...(await list.outside(signal))], signal))] };
  });
  const paths = parseProtectedPaths([glob, ...start.exceptions], tree);
  const list = createLister(paths, tree);
  const before = new Map(start.states);
  const known = new Set([...before.keys(), ...start.others]);
  const isIn = (isCache: (place: string) => boolean, file: string): boolean =>
    stepsBelow(paths.bases, file).some(isCache);

  return async (changes, signal) => {
    const { named, others } = await list.ignored(changes?.ignored ?? [], signal);
    const added = [...named, ...others, ...(await list.outside(signal))].filter((file) => !known.has(file));
    const changed = differingFiles(before, await readStates(before.keys(), signal));
    return [
      ...added.filter((file) => !isIn(isLikelyCache, file)),
      ...changed.filter((file) => !isIn(isToolCache, file)),
    ];
  };
}

/** Git reports on the files that it follows. The other protected files are read here, at the start and again later. */
export async function watchProtected(paths: ProtectedPaths, tree: WatchedTree): Promise<FindBreaches> {
  const root = tree.snapshot?.shadow.root ?? '';
  const finders: FindBreaches[] = [];
  // Each glob has a start of its own, since a resumed run may be given other globs.
  for (const { glob } of paths.rules) finders.push(await watchUnfollowed(glob, paths.exceptions, tree));
  return async (changes, signal) => {
    const found = [(changes?.paths ?? []).map((file) => path.join(root, file))];
    for (const find of finders) found.push(await find(changes, signal));
    return [...new Set(found.flat())].filter((file) => paths.covers(file) && !tree.isOwnOutput(file)).sort();
  };
}
