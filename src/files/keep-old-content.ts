import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Emit } from '../core/events.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { type Git, GitError } from '../git/git.ts';
import { tail } from '../text/cut.ts';
import { COPY_FOLDERS, firstUnused } from '../workspace/workspace.ts';

const NAME_CHARACTERS = 60;

export interface KeepDeps {
  workspace: string;
  git: Git;
  emit: Emit;
  mayRead(file: string): boolean;
}

/** Whether the index has these very bytes. No filter runs, so a file that git converts counts as not there. */
async function isInGit(file: string, git: Git, signal: AbortSignal): Promise<boolean> {
  const options = { cwd: path.dirname(file), signal };
  if (!findRepositoryRoot(options.cwd)) return false;
  try {
    const [entry, id] = await Promise.all([
      git(['--literal-pathspecs', 'ls-files', '--stage', '--', path.basename(file)], options),
      git(['hash-object', '--no-filters', '--', path.basename(file)], options),
    ]);
    return entry.includes(` ${id.trim()} `);
  } catch (error) {
    if (error instanceof GitError) return false;
    throw error;
  }
}

/** Copies a file that git could not restore to the workspace, and gives the copy's path. */
export async function keepOldContent(file: string, deps: KeepDeps, signal: AbortSignal): Promise<string | undefined> {
  if (await isInGit(file, deps.git, signal)) return undefined;
  const folder = path.join(deps.workspace, COPY_FOLDERS.replaced);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // The agent may read the workspace, so what it may not read is packed.
  const packers = deps.mayRead(file) ? [] : [(await import('node:zlib')).createGzip()];
  const name = tail(path.basename(file), NAME_CHARACTERS) + (packers.length > 0 ? '.gz' : '');
  const kept = firstUnused((number) => path.join(folder, `${number}-${name}`));
  const streams = [fs.createReadStream(file), ...packers, fs.createWriteStream(kept, { mode: 0o600 })];
  await pipeline(streams).catch((error) => {
    fs.rmSync(kept, { force: true });
    throw error;
  });
  deps.emit({ type: 'note', level: 'info', text: `Git did not have the old content of ${file}. It is in ${kept}` });
  return kept;
}
