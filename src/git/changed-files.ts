// Which files a run changed, at the cost of two `git status`. A snapshot, which can also say how, has to copy files.
import { fromByteString, type Git, joinRecords, splitRecords, toByteString } from './git.ts';
import { lstatIn } from './scan.ts';

const STATUS = ['status', '--porcelain=v2', '--branch', '--no-ahead-behind', '-z', '-uall', '--no-renames'];
/** How many fields come before the path, by the letter that a record starts with. */
const FIELDS: Record<string, number> = { '1': 8, u: 10, '?': 1 };

interface TreeState {
  /** Undefined before the first commit. */
  head: string | undefined;
  /** The files that differ from it, each with a text that changes when the file is written. */
  dirty: Map<string, string>;
}

function stampOf(root: string, file: string): string {
  const stats = lstatIn(root, file);
  return stats ? `${stats.ino} ${stats.mode} ${stats.size} ${stats.ctimeMs}` : 'none';
}

/** Notes the state of a working tree. The function that it returns lists the files that differ from that. */
export async function watchTree(
  git: Git,
  root: string,
  signal: AbortSignal,
): Promise<(signal: AbortSignal) => Promise<string[]>> {
  const ask = (args: string[], signal: AbortSignal): Promise<string[]> =>
    // A submodule's own settings could name a program to run.
    git([...args, '--ignore-submodules=all'], { cwd: root, signal, env: { GIT_OPTIONAL_LOCKS: '0' } }).then(
      splitRecords,
    );
  const read = async (signal: AbortSignal): Promise<TreeState> => {
    const records = await ask(STATUS, signal);
    const files = records.flatMap((record) => {
      const fields = FIELDS[record[0] ?? ''];
      return fields ? record.split(' ').slice(fields).join(' ') : [];
    });
    const head = /^# branch\.oid (\w+)$/.exec(records[0] ?? '')?.[1];
    return { head, dirty: new Map(files.map((file) => [file, stampOf(root, file)])) };
  };
  const before = await read(signal);
  return async (signal) => {
    const now = await read(signal);
    const between = before.head ? ['diff-tree', '-r', before.head] : ['diff-tree', '-r', '--root', '--no-commit-id'];
    const committed =
      now.head && now.head !== before.head ? await ask([...between, now.head, '--name-only', '-z'], signal) : [];
    const candidates = new Set([...before.dirty.keys(), ...now.dirty.keys(), ...committed]);
    return [...candidates].filter((file) => before.dirty.get(file) !== stampOf(root, file)).map(fromByteString);
  };
}

/** Those of the files, given from the root, that git ignores. */
export async function findIgnored(git: Git, root: string, files: string[], signal: AbortSignal): Promise<string[]> {
  if (files.length === 0) return [];
  const input = toByteString(joinRecords(files.map((file) => `./${file}`)));
  const listing = await git(['check-ignore', '-z', '--stdin'], { cwd: root, signal, input, mayFindNothing: true });
  return splitRecords(fromByteString(listing)).map((file) => file.slice(2));
}
