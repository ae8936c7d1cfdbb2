import fs from 'node:fs';
import path from 'node:path';
import { fromByteString, splitRecords } from './git.ts';
import { recordFiles, setEntries } from './scan.ts';
import type { Shadow } from './shadow.ts';

export interface Diff {
  /** What was changed, added or deleted, from the repository's root. */
  paths: string[];
  /** Writes the patch, for `git apply`. */
  writePatch(file: string): Promise<void>;
  /** Writes the old and new content of the binary files, which the patch holds in a packed form. */
  writeBinaries(file: string): Promise<void>;
}

const INDEX = 'changed';
const writeNothing = (file: string): Promise<void> => fs.promises.writeFile(file, '');

/**
 * Compares files with the entries that a snapshot has for them. It works in an index of those files alone, so its cost
 * does not grow with the repository.
 */
export async function diffFiles(
  shadow: Shadow,
  touched: Map<string, string | undefined>,
  deleted: Set<string>,
  signal?: AbortSignal,
): Promise<Diff> {
  if (touched.size === 0) return { paths: [], writePatch: writeNothing, writeBinaries: writeNothing };
  const options = { index: INDEX, signal };
  for (const name of [INDEX, `${INDEX}.lock`]) fs.rmSync(path.join(shadow.folder, name), { force: true });
  const entries = [...touched].flatMap(([file, entry]) => (entry ? [`${entry}\t${file}`] : []));
  await setEntries(shadow, entries, options);
  const before = (await shadow.git(['write-tree', '--missing-ok'], options)).trim();
  // These objects go with the snapshot, and packing a large one would take as long as its patch does.
  const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.looseCompression', GIT_CONFIG_VALUE_0: '0' };
  await recordFiles(shadow, [...touched.keys()], deleted, { ...options, env });
  const diff = (...flags: string[]): string[] => ['diff-index', '--cached', '--no-renames', ...flags, before, '--'];
  // Two records for each file, its IDs and its path, and after all those one for each with its count of lines.
  const records = splitRecords(await shadow.git(diff('--raw', '--numstat', '-z'), options));
  const count = records.length / 3;
  const changed = records.slice(2 * count).map((lines, at) => ({
    ids: records[2 * at]?.split(' ').slice(2, 4) ?? [],
    file: records[2 * at + 1] ?? '',
    isBinary: lines.startsWith('-'),
  }));

  const save = async (file: string, args: string[], input?: string): Promise<void> => {
    const output = fs.openSync(file, 'w');
    await shadow.git(args, { ...options, input, output }).finally(() => fs.closeSync(output));
  };
  return {
    paths: changed.map(({ file }) => fromByteString(file)),
    writePatch: (file) => save(file, diff('--patch', '--binary', '--full-index')),
    async writeBinaries(file: string): Promise<void> {
      const ids = changed.flatMap((each) => (each.isBinary ? each.ids : []));
      if (ids.length === 0) return writeNothing(file);
      await save(file, ['cat-file', '--batch'], ids.map((id) => `${id}\n`).join(''));
    },
  };
}
