// Has git work out the change. Nothing is written to the user's index or objects.
import fs from 'node:fs';
import path from 'node:path';
import type { ChangedFile } from '../core/coverage.ts';
import { UsageError } from '../core/errors.ts';
import { fromByteString, joinRecords, splitRecords } from '../git/git.ts';
import { copyWholeIndex, quote } from '../git/shadow.ts';
import type { Environment } from '../settings/settings.ts';
import type { Range } from './find-range.ts';
import type { AskGit } from './history.ts';

const LARGEST_MB = 128;
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
/** Whatever the user's settings for git say, the output has one form and no program of theirs makes it. */
const DIFF =
  `-c diff.suppressBlankEmpty=false -c diff.autoRefreshIndex=true -c core.splitIndex=false diff --raw -z --patch
  --no-abbrev --no-color --no-ext-diff --no-textconv --no-relative --find-renames --unified=5 --submodule=short
  --ignore-submodules=dirty`.split(/\s+/);

export interface FileDiff extends Pick<ChangedFile, 'file' | 'status' | 'old_file'> {
  /** Its name as git has it, in bytes. */
  key: string;
  /** The blob that it was at the base, where it was a file. */
  oldBlob?: string;
  isUntracked: boolean;
  /** Git's patch for it. */
  patch: Buffer;
}

export interface DiffSetup {
  ask: AskGit;
  root: string;
  range: Range;
  /** An empty folder that the caller deletes. */
  scratch: string;
  /** Whether the runner itself writes this absolute path. */
  isOwnOutput(file: string): boolean;
}

/** The output of git, by way of a file, so that its size is known before it is held. */
export async function readOutput(
  { ask, scratch }: DiffSetup,
  args: string[],
  env?: Environment,
  input?: string,
): Promise<Buffer> {
  const file = path.join(scratch, 'output');
  const output = fs.openSync(file, 'w', 0o600);
  await ask(args, { env, input, output }).finally(() => fs.closeSync(output));
  if (fs.statSync(file).size <= LARGEST_MB * 2 ** 20) return fs.readFileSync(file);
  throw new UsageError(
    `The change is over the limit of ${LARGEST_MB} MB. Name a nearer --base, or ignore new files of data.`,
  );
}

/** An index of our own that also names the untracked files, so that git shows them and sees a move. */
async function indexWithUntracked(setup: DiffSetup): Promise<{ env: Environment; untracked: Set<string> }> {
  const { ask, root, scratch, isOwnOutput } = setup;
  const [listing, places] = await Promise.all([
    ask(['ls-files', '-z', '--others', '--exclude-standard']),
    ask(['rev-parse', '--git-path', 'index', '--git-path', 'objects']),
  ]);
  const [index = '', objects = ''] = fromByteString(places)
    .split('\n', 2)
    .map((place) => path.resolve(root, place));
  // A name that ends in a slash is a repository of its own.
  const files = splitRecords(listing).filter(
    (file) => !file.endsWith('/') && !isOwnOutput(path.join(root, fromByteString(file))),
  );
  copyWholeIndex(index, scratch);
  const env = { GIT_INDEX_FILE: path.join(scratch, 'index') };
  if (files.length === 0) return { env, untracked: new Set() };
  const ownObjects = { GIT_OBJECT_DIRECTORY: path.join(scratch, 'objects') };
  fs.mkdirSync(path.join(ownObjects.GIT_OBJECT_DIRECTORY, 'info'), { recursive: true });
  fs.writeFileSync(path.join(ownObjects.GIT_OBJECT_DIRECTORY, 'info/alternates'), `${quote(objects)}\n`);
  // An entry with no times never counts as unchanged, so git reads the file whatever blob the entry names.
  const empty = (await ask(['hash-object', '-w', '--stdin'], { env: ownObjects })).trim();
  const input = joinRecords(files.map((file) => `100644 ${empty}\t${file}`));
  Object.assign(env, ownObjects);
  await ask(['-c', 'core.splitIndex=false', 'update-index', '-z', '--index-info'], { env, input });
  return { env, untracked: new Set(files) };
}

/** One for each file. A change of type comes as a deletion and an addition under one heading. */
function splitPatches(text: Buffer): Buffer[] {
  const starts: number[] = [];
  let last: Buffer | undefined;
  for (let at = 0; at < text.length; at = text.indexOf('\ndiff --git ', at) + 1 || text.length) {
    const heading = text.subarray(at, text.indexOf('\n', at));
    if (!last?.equals(heading)) starts.push(at);
    last = heading;
  }
  return starts.map((start, at) => text.subarray(start, starts[at + 1]));
}

function parse(output: Buffer, untracked: Set<string>): FileDiff[] {
  const listEnd = output.indexOf('\0\0');
  if (listEnd === -1) return [];
  const records = splitRecords(output.toString('latin1', 0, listEnd + 1)).values();
  const patches = splitPatches(output.subarray(listEnd + 2));
  const files: Omit<FileDiff, 'patch'>[] = [];
  for (const record of records) {
    const [oldMode = '', , blob, , change = ''] = record.split(' ');
    const status = STATUSES[change.charAt(0)] ?? 'modified';
    const old_file = status === 'renamed' ? fromByteString(records.next().value ?? '') : undefined;
    const key = records.next().value ?? '';
    const oldBlob = oldMode.startsWith(':100') ? blob : undefined;
    files.push({ file: fromByteString(key), key, status, old_file, oldBlob, isUntracked: untracked.has(key) });
  }
  if (files.length !== patches.length)
    throw new Error(`git listed ${files.length} files, and gave ${patches.length} patches`);
  return files.map((file, at) => ({ ...file, patch: patches[at] as Buffer }));
}

export async function readDiff(setup: DiffSetup): Promise<FileDiff[]> {
  const { from, head, isInTree } = setup.range;
  const { env, untracked } = isInTree ? await indexWithUntracked(setup) : { env: {}, untracked: new Set<string>() };
  const read = async (...flags: string[]): Promise<FileDiff[]> =>
    parse(await readOutput(setup, [...DIFF, ...flags, from, ...(isInTree ? [] : [head]), '--'], env), untracked);
  const files = await read();
  // A change must not hide its files by marking them as binary.
  return files.some(({ file }) => path.basename(file) === '.gitattributes') ? read('--text') : files;
}
