import fs from 'node:fs';
import path from 'node:path';
import { foldRun } from '../core/run.ts';
import { discardTarget } from '../disk/output-file.ts';
import { isForeign, isOwnOutput, readOpening } from '../disk/whose-file.ts';
import { readTranscript } from '../workspace/transcript.ts';
import { firstUnused, listWorkspaces } from '../workspace/workspace.ts';

/** A run ends right after it writes its patch, so only the first few to end since can have written it. */
const LIKELY_RUNS = 10;

/** A patch of 0.1.0 looks like any that `git diff` gives, so it is known by the run that recorded it. */
function isRecorded(patch: string, home: string): boolean {
  // The last character may be cut in two.
  const opening = readOpening(patch).slice(0, -1);
  const { mtimeMs } = fs.statSync(patch);
  const since = listWorkspaces(home).filter(({ modifiedAt }) => modifiedAt >= mtimeMs);
  return since.slice(-LIKELY_RUNS).some(({ folder }) => {
    try {
      const written = foldRun(readTranscript(folder)).patch;
      return written?.file === patch && written.excerpt.startsWith(opening);
    } catch {
      return false;
    }
  });
}

/** A later step must not take an earlier run's patch for this one's. It may be the only copy of paid work, so it is kept. */
export function setAsideEarlierPatch(patch: string, workspace: string, home: string): void {
  const isOwn = isForeign('patch', patch) ? isRecorded(patch, home) : isOwnOutput('patch', patch);
  if (!isOwn) return;
  const kept = firstUnused((number) => path.join(workspace, `earlier-${number}.patch`));
  fs.copyFileSync(patch, kept, fs.constants.COPYFILE_FICLONE);
  discardTarget(patch);
}
