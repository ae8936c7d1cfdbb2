// The files that findings can point at.
import fs from 'node:fs';
import path from 'node:path';
import { pathFrom } from '../disk/real-path.ts';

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
