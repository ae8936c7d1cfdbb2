// The files that findings can point at.
import fs from 'node:fs';
import path from 'node:path';
import { pathFrom } from '../disk/real-path.ts';
import type { Git } from '../git/git.ts';

export interface SourceFile {
  /** From the repository's root. */
  file: string;
  size: number;
  /** Differs whenever the content does. */
  version: string;
  read(): Promise<Buffer>;
}

/** Takes an absolute path. Undefined for anything but a file of the repository. */
export type FindFile = (file: string) => Promise<SourceFile | undefined>;

export function filesInTree(root: string): FindFile {
  return async (named) => {
    if (!fs.existsSync(named)) return undefined;
    const real = fs.realpathSync.native(named);
    const file = pathFrom(root, real);
    const stats = fs.statSync(real, { bigint: true });
    if (!file || !stats.isFile()) return undefined;
    const version = [stats.dev, stats.ino, stats.size, stats.ctimeNs].join();
    return { file, size: Number(stats.size), version, read: () => fs.promises.readFile(path.join(root, file)) };
  };
}

/** The files of a commit that is not checked out. A link is a file that holds its target. */
export function filesInCommit(git: Git, root: string, commit: string): FindFile {
  const ask = (...args: string[]): Promise<string> => git(args, { cwd: root });
  const found = new Map<string, ReturnType<FindFile>>();
  async function find(file: string): ReturnType<FindFile> {
    const entry = await ask('--literal-pathspecs', 'ls-tree', '--long', '-z', commit, '--', file);
    const [, version, size] = /^\d+ blob (\w+) +(\d+)\t/.exec(entry) ?? [];
    if (!version) return undefined;
    const read = async (): Promise<Buffer> => Buffer.from(await ask('cat-file', 'blob', version), 'latin1');
    return { file, size: Number(size), version, read };
  }
  return async (named) => {
    const file = pathFrom(root, named);
    if (!file || file.includes('\0')) return undefined;
    if (!found.has(file)) found.set(file, find(file));
    return found.get(file);
  };
}
