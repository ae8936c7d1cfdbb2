import fs from 'node:fs';
import path from 'node:path';
import { endingOf, UsageError } from '../core/errors.ts';
import { foldRun } from '../core/run.ts';
import { entriesOf, statOf } from '../disk/real-path.ts';
import { removeStaleCopies } from '../git/stale-copies.ts';
import type { Settings } from '../settings/settings.ts';
import { describeFileError } from '../settings/user-files.ts';
import { defuse } from '../text/defuse.ts';
import { plural } from '../text/units.ts';
import { batchLockName, listBatches } from '../workspace/batches.ts';
import { isLive } from '../workspace/liveness.ts';
import { takeLock } from '../workspace/lock.ts';
import { readTranscript } from '../workspace/transcript.ts';
import { isWorkspace, type StoredWorkspace, TRANSCRIPT_FILE, workspacesFolder } from '../workspace/workspace.ts';

/** A run has no transcript while it waits for its input. */
const LONGEST_START_MS = 24 * 3600_000;

/** Includes runs that were killed before they started. The home may be shared, so other folders are left out. */
function listAllWorkspaces(home: string): StoredWorkspace[] {
  return entriesOf(workspacesFolder(home)).flatMap((entry) => {
    const folder = path.join(workspacesFolder(home), entry.name);
    const stats = statOf(path.join(folder, TRANSCRIPT_FILE)) ?? statOf(folder);
    return stats && entry.isDirectory() && isWorkspace(folder)
      ? { id: entry.name, folder, modifiedAt: stats.mtimeMs }
      : [];
  });
}

function isInUse({ folder, modifiedAt }: StoredWorkspace): boolean {
  if (!fs.existsSync(path.join(folder, TRANSCRIPT_FILE))) return Date.now() - modifiedAt < LONGEST_START_MS;
  try {
    return isLive(foldRun(readTranscript(folder)), folder);
  } catch (error) {
    // Of a transcript that cannot be read, as from a later release, nobody can say that its run is over.
    if (error instanceof UsageError) return true;
    throw error;
  }
}

/** Taking its lock also keeps a batch with --skip-done out of the folder while that is deleted. */
async function isBatchGoing(home: string, folder: string): Promise<boolean> {
  try {
    await takeLock({ home, env: process.env }, batchLockName(folder));
    return false;
  } catch (error) {
    if (endingOf(error).status === 'locked') return true;
    throw error;
  }
}

/** The transcript goes last, so that a workspace which could not be deleted whole keeps its age. */
function deleteWorkspace(folder: string): void {
  const names = fs.readdirSync(folder).filter((name) => name !== TRANSCRIPT_FILE);
  for (const name of names) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
  fs.rmSync(folder, { recursive: true, force: true });
}

/** Deletes the workspaces and batches in the home that have been idle for --older-than. Exits 1 if one could not be deleted. */
export async function runClean({ home, env, olderThan }: Settings): Promise<number> {
  if (olderThan === undefined) {
    throw new UsageError('clean needs to know what is old. Try: boldcreate clean --older-than 30d');
  }
  await removeStaleCopies({ home, env }, new AbortController().signal);
  const batches = new Set(listBatches(home));
  const all = [...listAllWorkspaces(home), ...batches];
  const old = all.filter(({ modifiedAt }) => Date.now() - modifiedAt >= olderThan);
  let deleted = 0;
  let failed = 0;
  for (const stored of old) {
    const { folder } = stored;
    try {
      if (batches.has(stored) ? await isBatchGoing(home, folder) : isInUse(stored)) {
        process.stderr.write(defuse(`Kept ${folder}: its run is still going, or its transcript cannot be read.\n`));
        continue;
      }
      deleteWorkspace(folder);
      deleted++;
    } catch (error) {
      process.stderr.write(defuse(`Cannot delete ${folder}: ${describeFileError(error)}.\n`));
      failed++;
    }
  }
  const counts = `Deleted ${plural(deleted, 'workspace')} and kept ${all.length - deleted}`;
  process.stdout.write(defuse(`${counts} in ${home}.\n`));
  return failed ? 1 : 0;
}
