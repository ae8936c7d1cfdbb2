// Brings the shadow's copy of the user's index to the state of the working tree. Paths are byte strings.
import fs from 'node:fs';
import path from 'node:path';
import { dropUnedited, type Filtered, hashFiltered } from './filtered-files.ts';
import { fileOf, fromByteString, GitError, splitRecords } from './git.ts';
import { lstatIn, openNested, placeholderIn, recordFiles, scanTree, setEntries } from './scan.ts';
import type { Shadow } from './shadow.ts';

const isCheckedOut = (shadow: Shadow, folder: string): boolean => lstatIn(shadow.root, `${folder}/.git`) !== undefined;

/** The entries of a repository inside this one, and of its own submodules, as if they were this one's files. */
async function adoptEntries(shadow: Shadow, folder: string, signal?: AbortSignal): Promise<string[]> {
  const cwd = path.join(shadow.root, fromByteString(folder));
  try {
    const objects = await shadow.userGit(['rev-parse', '--git-path', 'objects'], { cwd, signal });
    shadow.borrowObjects(path.resolve(cwd, fromByteString(objects).trimEnd()));
    const entries: string[][] = [];
    for (const record of splitRecords(await shadow.userGit(['ls-files', '--stage', '-z'], { cwd, signal }))) {
      const entry = record.replace('\t', () => `\t${folder}/`);
      const file = fileOf(entry);
      const isSubmodule = entry.startsWith('160000') && isCheckedOut(shadow, file);
      entries.push(isSubmodule ? await adoptEntries(shadow, file, signal) : [entry]);
    }
    return entries.flat();
  } catch (error) {
    // Its files are then found as untracked ones.
    if (error instanceof GitError) return [];
    throw error;
  }
}

/** The records of a listing that hold `word`. Most of a large listing is never split. */
function recordsWith(listing: string, word: RegExp): string[] {
  return [...listing.matchAll(word)].map(({ index }) =>
    listing.slice(listing.lastIndexOf('\0', index) + 1, listing.indexOf('\0', index + 1)),
  );
}

async function readIndex(shadow: Shadow, signal?: AbortSignal): Promise<Record<'submodules' | 'marked', string[]>> {
  const listing = `\0${await shadow.git(['ls-files', '--stage', '-v', '-z'], { signal })}`;
  const submodules = recordsWith(listing, /\0. 160000 /g).map(fileOf);
  return {
    submodules: submodules.filter((folder) => isCheckedOut(shadow, folder)).map((folder) => `${folder}/`),
    // Git never looks at a file marked assume-unchanged or skip-worktree. Entered anew, it has no mark.
    marked: recordsWith(listing, /\0[a-zS] /g).map((record) => record.slice(2)),
  };
}

/** What is known of the start, beside the index. It is plain data, so that it can be kept. */
export interface Start {
  /** By the file system's clock. */
  at: number;
  /** When the user's index had last changed. */
  indexStamp?: number;
  ignored: string[];
  /** Files that differed from the index, and were not copied. */
  uncopied?: string[];
  shut: string[];
  filtered: Filtered;
}

export const stampIndex = ({ userIndex }: Shadow): number | undefined =>
  fs.statSync(userIndex, { throwIfNoEntry: false })?.ctimeMs;

export async function recordStart(
  shadow: Shadow,
  leavesOut: (file: string) => boolean,
  isCopied: (file: string) => boolean,
  signal?: AbortSignal,
): Promise<Start> {
  const [at, indexStamp] = [fs.statSync(shadow.folder).ctimeMs, stampIndex(shadow)];
  const filtered = await hashFiltered(shadow, signal);
  const options = { signal };
  // Most indexes need no mending, so the scan does not wait to hear that.
  let [index, scan] = await Promise.all([readIndex(shadow, signal), scanTree(shadow, options)]);
  let entries = index.marked;
  let nested = [...index.submodules, ...scan.nested];
  const opened = new Set<string>();
  while (entries.length + nested.length > 0) {
    for (const folder of nested) {
      opened.add(folder);
      entries = entries.concat(await adoptEntries(shadow, folder.slice(0, -1), signal));
    }
    await setEntries(shadow, entries, options);
    if (nested.length > 0) await openNested(shadow, nested, options);
    scan = await scanTree(shadow, options);
    entries = [];
    nested = scan.nested.filter((folder) => !opened.has(folder));
  }
  await dropUnedited(shadow, filtered, scan, signal);
  const touched = [...scan.touched.keys()].filter((file) => !leavesOut(file));
  const copied = new Set(touched.filter(isCopied));
  await recordFiles(shadow, [...[...opened].map(placeholderIn), ...copied], scan.deleted, options);
  const uncopied = touched.filter((file) => !copied.has(file));
  return { at, indexStamp, uncopied, ignored: scan.ignored, shut: scan.shut, filtered };
}
