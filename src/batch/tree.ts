// The working tree that all jobs start from.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { findOwnOutputs } from '../checks/own-outputs.ts';
import { UsageError } from '../core/errors.ts';
import { readSmallFile } from '../disk/checkout.ts';
import { isWithin, pathFrom, realPath } from '../disk/real-path.ts';
import type { Git } from '../git/git.ts';
import { fileOf, fromByteString, GitError, splitRecords, toByteString } from '../git/git.ts';
import { takeSnapshot } from '../git/snapshot.ts';
import { foldersDownTo } from '../project/instructions.ts';
import type { Settings } from '../settings/settings.ts';
import { createOutputTest, digest } from '../workspace/batch-folder.ts';
import { type ListFolder, listAmong, listOnDisk } from './each.ts';

interface Selection {
  files: string[];
  id: string;
  /** Whether a file anywhere is one that a batch or a run wrote, or the job file. */
  leavesOut(file: string): boolean;
}

interface Tree {
  list: ListFolder;
  /**
   * The files to copy, as byte strings from the root, less `outputs`, and an ID of those files and the commit.
   * The job file has no part in the ID, or to mend one job would make all the others run again.
   */
  without(outputs: Set<string>, jobFile: string): Selection;
}

/** Git usually ignores these, and a job must keep to their deny rules and instructions all the same. */
const LOCAL_FILES = ['.claude/settings.local.json', 'CLAUDE.local.md'];

/** Those that git does not list, as entries like git's. */
function listLocalFiles(root: string, cwd: string, listed: string[]): string[] {
  const files = foldersDownTo(root, cwd).flatMap((folder) => LOCAL_FILES.map((name) => path.join(folder, name)));
  return files.flatMap((file) => {
    const name = pathFrom(root, file) ?? '';
    const isMissing = !listed.includes(name) && realPath(path.dirname(file)) === path.dirname(file);
    const bytes = isMissing && readSmallFile(file);
    return bytes ? `${digest(bytes.toString())}\t${toByteString(name)}` : [];
  });
}

export async function readTree(
  git: Git,
  settings: Settings,
  root: string | undefined,
  scratch: string,
  signal: AbortSignal,
): Promise<Tree> {
  const { cwd, outputDir } = settings;
  const home = realPath(settings.home);
  const isOwn = findOwnOutputs(settings, scratch);
  const isOfABatch = createOutputTest();
  const leavesOut = (file: string): boolean => isOwn(file) || isOfABatch(file);
  const leavesOutWith =
    (outputs: Set<string>, jobFile: string): Selection['leavesOut'] =>
    (file: string): boolean =>
      file === jobFile || outputs.has(file) || isWithin(home, file) || leavesOut(file);
  if (!root) {
    const list = listOnDisk(cwd, (file) => path.resolve(file) === outputDir || leavesOut(file));
    return { list, without: (...own) => ({ files: [], id: '', leavesOut: leavesOutWith(...own) }) };
  }
  const snapshot = await takeSnapshot({ git, root, store: path.join(scratch, 'snapshot'), leavesOut, signal }).catch(
    (error) => {
      throw error instanceof GitError ? new UsageError(`Cannot copy the repository ${root}: ${error.message}`) : error;
    },
  );
  const head = fs.readFileSync(path.join(snapshot.shadow.folder, 'HEAD'), 'utf8');
  const entries = splitRecords(
    await snapshot.shadow.git(['ls-files', '--stage', '-z'], { signal }).finally(snapshot.remove),
  );
  const prefix = cwd === root ? '' : `${pathFrom(root, cwd)}/`;
  const names = entries.map((entry) => fromByteString(fileOf(entry)));
  if (snapshot.ignored.some((entry) => entry.endsWith('/') && prefix.startsWith(entry))) {
    throw new UsageError(`The repository ${root} ignores ${cwd}, so a job's copy would lack it. Run git init here.`);
  }
  return {
    list: listAmong(names.flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []))),
    without(outputs: Set<string>, jobFile: string): Selection {
      const pathOf = (entry: string): string => path.join(root, fromByteString(fileOf(entry)));
      const kept = [...entries, ...listLocalFiles(root, cwd, names)].filter((entry) => !outputs.has(pathOf(entry)));
      const hash = createHash('sha256').update(head + prefix);
      for (const entry of kept) if (pathOf(entry) !== jobFile) hash.update(`\0${entry}`);
      return { files: kept.map(fileOf), id: hash.digest('hex'), leavesOut: leavesOutWith(outputs, jobFile) };
    },
  };
}
