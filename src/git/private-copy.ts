// Copies of a working tree in which jobs can do anything. Paths inside a tree are byte strings.
import fs from 'node:fs';
import path from 'node:path';
import { borrowRepository } from './borrowed-repository.ts';
import { fromByteString, type Git, GitError } from './git.ts';
import { copyEntry, createMirror, createPacer } from './mirror.ts';
import { lstatIn, onDisk } from './scan.ts';
import { copyIndex } from './shadow.ts';

const REFRESH = ['update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh'];

/** A working tree as it was at one moment, whatever its user does next. */
export interface Original {
  folder: string;
  /** The tree's own repository, as '', and the folders of its submodules and nested repositories. */
  repositories: string[];
  /** About what its files take on disk. */
  bytes: number;
}

interface OriginalSetup {
  git: Git;
  root: string;
  files: string[];
  folder: string;
  /** Whether copies hold the history themselves, as they must where a sandbox hides the user's repository. */
  standsAlone: boolean;
  signal: AbortSignal;
}

/** Takes the files' own bytes, not git's, so that no filter or change of line ends makes a copy differ. */
export async function freezeTree({ git, root, files, folder, standsAlone, signal }: OriginalSetup): Promise<Original> {
  const pace = createPacer(signal);
  const repositories = [''];
  let bytes = 0;
  const made = new Set(['.']);
  const makeFolder = (name: string): void => {
    if (made.has(name)) return;
    made.add(name);
    makeFolder(path.posix.dirname(name));
    fs.mkdirSync(onDisk(folder, name));
    if (lstatIn(root, `${name}/.git`)) repositories.push(fromByteString(name));
  };
  fs.mkdirSync(folder, { recursive: true });
  for (const file of files) {
    const stats = lstatIn(root, file);
    makeFolder(stats?.isDirectory() ? file : path.posix.dirname(file));
    if (stats?.isFile() || stats?.isSymbolicLink()) copyEntry(onDisk(root, file), onDisk(folder, file), stats);
    bytes += (stats?.blocks ?? 0) * 512;
    await pace();
  }
  for (const name of repositories) {
    await borrowRepository(git, path.join(root, name), path.join(folder, name, '.git'), standsAlone, signal);
  }
  return { folder, repositories, bytes };
}

/**
 * Gives the function that makes `folder` a fresh copy of the original. One job after another uses the folder, and each
 * pays only for undoing what the last one did.
 */
export function createCopy(git: Git, original: Original, folder: string): (signal: AbortSignal) => Promise<void> {
  const mirror = createMirror(original.folder, folder);
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  return async (signal) => {
    await mirror(signal);
    for (const [number, name] of original.repositories.entries()) {
      // With an index that knows this copy's files, git need not read them all again for every job.
      const cwd = path.join(folder, name);
      const index = path.join(cwd, '.git/index');
      const kept = `${folder}.index-${number}`;
      copyIndex(kept, index);
      await git(['-c', 'core.splitIndex=false', ...REFRESH], { cwd, signal, mayFindNothing: true }).catch((error) => {
        // As where a filter lacks its key. The index is then right all the same, and only slower.
        if (!(error instanceof GitError)) throw error;
      });
      copyIndex(index, kept);
    }
  };
}
