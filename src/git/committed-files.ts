import { UsageError } from '../core/errors.ts';
import { decodeUserText, type Warn } from '../settings/user-files.ts';
import { fromByteString, type Git, GitError, splitRecords, toByteString } from './git.ts';

export interface OpenedFile {
  size: number;
  read(): Promise<string>;
}

/** Where instructions come from. Paths are from the repository's root, and a folder's ends with a slash. */
export interface InstructionSource {
  list(folder: string): Promise<string[]>;
  /** Undefined for anything but a file of the repository. */
  open(file: string): Promise<OpenedFile | undefined>;
}

/** The files of a commit, as a source of instructions. Git follows a link only within the commit. */
export async function openCommit(
  git: Git,
  root: string,
  ref: string,
  label: string,
  warn?: Warn,
): Promise<InstructionSource> {
  const ask = (args: string[], input?: string): Promise<string> =>
    git(args, { cwd: root, input, mayFindNothing: true }).catch((error) => {
      throw error instanceof GitError
        ? new UsageError(`Cannot use --instructions-from ${ref}: ${error.message}`)
        : error;
    });
  const commit = (await ask(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`])).trim();
  if (!commit) {
    throw new UsageError(`--instructions-from ${ref} is no commit of this repository. Fetch it first, or give none.`);
  }
  return {
    async list(folder: string): Promise<string[]> {
      const listing = await ask(['--literal-pathspecs', 'ls-tree', '-z', '--name-only', commit, '--', `./${folder}`]);
      return splitRecords(listing).map((file) => fromByteString(file).slice(folder.length));
    },
    async open(file: string): Promise<OpenedFile | undefined> {
      const found = await ask(['cat-file', '--batch-check', '--follow-symlinks'], toByteString(`${commit}:${file}\n`));
      const [, id, size] = /^(\w+) blob (\d+)\n$/.exec(found) ?? [];
      if (found.endsWith(' missing\n')) {
        throw new UsageError(`This partial clone lacks ${ref}:${file}. Fetch it first, with git show ${ref}:${file}`);
      }
      if (!id) return undefined;
      const read = async (): Promise<string> =>
        decodeUserText(Buffer.from(await ask(['cat-file', 'blob', id]), 'latin1'), `${label} ${ref}:${file}`, warn);
      return { size: Number(size), read };
    },
  };
}
