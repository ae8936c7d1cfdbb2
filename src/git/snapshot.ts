import fs from 'node:fs';
import path from 'node:path';
import { type Diff, diffFiles } from './diff.ts';
import { dropUnedited } from './filtered-files.ts';
import { fromByteString, type Git, GitError, splitRecords } from './git.ts';
import { keepStart, restoreStart } from './kept-start.ts';
import { lstatIn, openNested, type Scan, scanTree } from './scan.ts';
import { copyIndex, openShadow, type Shadow } from './shadow.ts';
import { recordStart, stampIndex } from './starting-index.ts';

const UNWATCHED_BYTES = 8 * 2 ** 20;
/** Even an empty file takes this much to keep. */
const BLOCK_BYTES = 4096;

interface SnapshotOptions {
  git: Git;
  /** The top of the working tree. */
  root: string;
  /** A private folder for the snapshot, which `remove` deletes. */
  store: string;
  /** Whether a file, by its absolute path, is no part of the work, as the runner's own outputs are not. */
  leavesOut(file: string): boolean;
  /** Given where only these files matter. Of the others, large ones are not copied: their changes are not seen. */
  watches?(file: string): boolean;
  /** A folder that outlasts the store. If it holds a snapshot of this tree, that one is used and none is taken. */
  keepIn?: string;
  signal?: AbortSignal;
}

export interface Changes extends Diff {
  /** The untracked files and whole folders that git ignores now. */
  ignored: string[];
}

/**
 * The working tree at one moment: tracked and untracked files, those of submodules and nested repositories among them.
 * Paths are from the root, with forward slashes, and a folder's ends with one.
 */
export interface Snapshot {
  /** Its main index holds the snapshot, for any git command that reads one. */
  shadow: Shadow;
  /** The untracked files and whole folders that git ignored, which the snapshot does not hold. */
  ignored: string[];
  /** How the working tree differs now. The result holds until the next call. */
  changes(signal?: AbortSignal): Promise<Changes>;
  remove(): void;
}

/** Scans without a change to the snapshot's own index, and into every nested repository. */
async function scanNow(shadow: Shadow, signal?: AbortSignal): Promise<Scan> {
  const options = { signal, env: { GIT_OPTIONAL_LOCKS: '0' } };
  const scan = await scanTree(shadow, options);
  if (scan.nested.length > 0) {
    fs.rmSync(path.join(shadow.folder, 'opened'), { force: true });
    copyIndex(path.join(shadow.folder, 'index'), path.join(shadow.folder, 'opened'));
  }
  const opened = new Set<string>();
  while (scan.nested.length > 0) {
    for (const folder of scan.nested) opened.add(folder);
    await openNested(shadow, scan.nested, { signal, index: 'opened' });
    const { touched, ignored, nested, shut } = await scanTree(shadow, { ...options, index: 'opened' });
    for (const [file, entry] of touched) scan.touched.set(file, entry);
    Object.assign(scan, { ignored, shut, nested: nested.filter((folder) => !opened.has(folder)) });
  }
  return scan;
}

/** Ignored files that were added to the user's index by force are part of the work, so they count as touched. */
async function addForced({ root, userGit }: Shadow, { ignored, touched }: Scan, signal?: AbortSignal): Promise<void> {
  const listing = await userGit(['ls-files', '-z'], { cwd: root, signal }).catch((error) => {
    if (error instanceof GitError) return '';
    throw error;
  });
  const entries = new Set(ignored);
  for (const file of splitRecords(listing)) {
    if (isAmong(entries, file) && !touched.has(file)) touched.set(file, undefined);
  }
}

function isAmong(entries: Set<string>, file: string): boolean {
  for (let end = file.indexOf('/'); end !== -1; end = file.indexOf('/', end + 1)) {
    if (entries.has(file.slice(0, end + 1))) return true;
  }
  return entries.has(file);
}

/** Some files that nobody watches are still copied, so that a resumed run can have a patch or other globs. */
function createCopyTest(root: string, watches: SnapshotOptions['watches']): (file: string) => boolean {
  let room = UNWATCHED_BYTES;
  return (file) => {
    if (!watches || watches(path.join(root, fromByteString(file)))) return true;
    const size = (lstatIn(root, file)?.size ?? 0) + BLOCK_BYTES;
    if (size > room) return false;
    room -= size;
    return true;
  };
}

/** Leaves the user's index, stash, history and objects alone. Throws a `GitError` where git cannot read the tree. */
export async function takeSnapshot({
  git,
  root,
  store,
  leavesOut,
  watches,
  keepIn,
  signal,
}: SnapshotOptions): Promise<Snapshot> {
  const remove = (): void => fs.rmSync(store, { recursive: true, force: true });
  const isLeftOut = (file: string): boolean => {
    const absolute = path.join(root, fromByteString(file));
    return absolute.startsWith(store + path.sep) || leavesOut(absolute);
  };
  try {
    const shadow = await openShadow(git, root, store, signal);
    const kept = keepIn ? await restoreStart(shadow, keepIn) : undefined;
    const start = kept ?? (await recordStart(shadow, isLeftOut, createCopyTest(root, watches), signal));
    if (keepIn && !kept) await keepStart(shadow, start, keepIn);
    const ignoredAtStart = new Set(start.ignored);
    const uncopied = new Set(start.uncopied);
    // Once its rule is gone, a file that was ignored looks new.
    const wasThere = (file: string, entry: string | undefined): boolean =>
      (uncopied.has(file) || (!entry && isAmong(ignoredAtStart, file))) &&
      (lstatIn(root, file)?.ctimeMs ?? Infinity) <= start.at;

    const changes = async (signal?: AbortSignal): Promise<Changes> => {
      const scan = await scanNow(shadow, signal);
      await dropUnedited(shadow, start.filtered, scan, signal);
      const { touched, deleted, ignored, shut } = scan;
      const newlyShut = shut.find((line) => !start.shut.includes(line));
      if (newlyShut) throw new GitError(newlyShut);
      if (ignored.length > 0 && stampIndex(shadow) !== start.indexStamp) await addForced(shadow, scan, signal);
      const isCopied = createCopyTest(root, watches);
      for (const [file, entry] of touched) {
        if (isLeftOut(file) || wasThere(file, entry) || !isCopied(file)) touched.delete(file);
      }
      return { ...(await diffFiles(shadow, touched, deleted, signal)), ignored: ignored.map(fromByteString) };
    };
    return { shadow, ignored: start.ignored.map(fromByteString), changes, remove };
  } catch (error) {
    remove();
    throw error;
  }
}
