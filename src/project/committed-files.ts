import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { pathFrom } from '../disk/real-path.ts';
import { fileOf, fromByteString, type Git, GitError, splitRecords } from '../git/git.ts';
import type { Located, Store } from './source.ts';

const MOST_LINKS = 40;
const LONGEST_LINK = 4096;
const LARGEST_BATCH = 200;
const [FOLDER, LINK, SUBMODULE] = ['040000', '120000', '160000'];

interface Entry {
  mode: string;
  id: string;
}

type Ask = (args: string[], input?: string) => Promise<string>;

/** Answers all keys that are asked for at one time with one call, so that 500 skills do not take 500 processes. */
function batched<T>(load: (keys: string[]) => Promise<Map<string, T>>): (key: string) => Promise<T | undefined> {
  const batches = new Map<string, Promise<Map<string, T>>>();
  let open = { keys: [] as string[], answers: Promise.resolve(new Map<string, T>()), isSent: true };
  return async (key) => {
    if (!batches.has(key)) {
      if (open.isSent || open.keys.length === LARGEST_BATCH) {
        const next = { ...open, keys: [] as string[], isSent: false };
        next.answers = Promise.allSettled([open.answers, new Promise(setImmediate)]).then(() => {
          next.isSent = true;
          return load(next.keys);
        });
        open = next;
      }
      open.keys.push(key);
      batches.set(key, open.answers);
    }
    return (await batches.get(key))?.get(key);
  };
}

/** The entries of each folder, which is given from the root with a final slash. */
async function listFolders(ask: Ask, commit: string, folders: string[]): Promise<Map<string, Map<string, Entry>>> {
  const listings = new Map(folders.map((folder) => [folder, new Map<string, Entry>()]));
  const paths = folders.map((folder) => `./${folder}`);
  for (const record of splitRecords(await ask(['--literal-pathspecs', 'ls-tree', '-zt', commit, '--', ...paths]))) {
    const [mode = '', , id = ''] = record.split(/\s/, 3);
    const file = fromByteString(fileOf(record));
    const nameAt = file.lastIndexOf('/') + 1;
    if (mode !== SUBMODULE) listings.get(file.slice(0, nameAt))?.set(file.slice(nameAt), { mode, id });
  }
  return listings;
}

async function readSizes(ask: Ask, ids: string[]): Promise<Map<string, number>> {
  const lines = (await ask(['cat-file', '--batch-check'], `${ids.join('\n')}\n`)).matchAll(/^(\w+) blob (\d+)$/gm);
  return new Map([...lines].map(([, id = '', size]) => [id, Number(size)]));
}

async function readBlobs(ask: Ask, ids: string[]): Promise<Map<string, Buffer>> {
  const output = await ask(['cat-file', '--batch=%(objectsize)'], `${ids.join('\n')}\n`);
  let at = 0;
  return new Map(
    ids.map((id) => {
      const start = output.indexOf('\n', at) + 1;
      at = start + Number(output.slice(at, start)) + 1;
      return [id, Buffer.from(output.slice(start, at - 1), 'latin1')];
    }),
  );
}

/** The files of a commit, as if it were checked out at `root`. */
export async function openCommit(git: Git, root: string, ref: string): Promise<Store> {
  const ask: Ask = (args, input) =>
    git(args, { cwd: root, input, mayFindNothing: true }).catch((error) => {
      throw error instanceof GitError
        ? new UsageError(`Cannot use --instructions-from ${ref}: ${error.message}`)
        : error;
    });
  const commit = (await ask(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`])).trim();
  if (!commit) {
    throw new UsageError(`--instructions-from ${ref} is no commit of this repository. Fetch it first, or give none.`);
  }
  const listingOf = batched((folders) => listFolders(ask, commit, folders));
  const sizeOf = batched((ids) => readSizes(ask, ids));
  const blobOf = batched((ids) => readBlobs(ask, ids));
  const entriesIn = (folder: string): ReturnType<typeof listingOf> =>
    listingOf(folder === root ? '' : `${pathFrom(root, folder)}/`);
  const entryAt = async (file: string): Promise<Entry | undefined> =>
    (await entriesIn(path.dirname(file)))?.get(path.basename(file));

  async function read(file: string, limit: number): Promise<Buffer | undefined> {
    const id = (await entryAt(file))?.id ?? '';
    const size = await sizeOf(id);
    if (size !== undefined) return size > limit ? undefined : blobOf(id);
    const name = `${ref}:${pathFrom(root, file)}`;
    throw new UsageError(`This partial clone lacks ${name}. Fetch it first, with git show ${name}`);
  }

  async function locate(file: string, links = { left: MOST_LINKS }): Promise<Located | undefined> {
    // Where it leads is all that is needed of a path outside, to refuse it.
    if (!pathFrom(root, file)) return { real: file, isFolder: true };
    const parent = await locate(path.dirname(file), links);
    if (!parent?.isFolder) return undefined;
    const real = path.join(parent.real, path.basename(file));
    if (!pathFrom(root, real)) return { real, isFolder: true };
    const entry = await entryAt(real);
    if (entry?.mode !== LINK) return entry && { real, isFolder: entry.mode === FOLDER };
    const target = links.left-- > 0 && (await read(real, LONGEST_LINK));
    return target ? locate(path.resolve(parent.real, target.toString()), links) : undefined;
  }

  return { locate, read, list: async (folder) => [...((await entriesIn(folder))?.keys() ?? [])] };
}
