// What a job made in an earlier batch gives way only once it has got to its end again.
import fs from 'node:fs';
import path from 'node:path';
import { hasFinished } from '../core/outcome.ts';
import { entriesOf, statOf } from '../disk/real-path.ts';
import { readJobRun } from '../reports/merge/merged.ts';
import { createMask } from '../text/mask.ts';
import { discardJob, IGNORED_FOLDER, JOB_FILES, jobFilesIn, PREVIOUS_FOLDER } from '../workspace/batch-folder.ts';
import { firstUnused } from '../workspace/workspace.ts';

function hasResults(folder: string): boolean {
  if (statOf(path.join(folder, JOB_FILES.patch))?.size || fs.existsSync(path.join(folder, IGNORED_FOLDER))) return true;
  const { run } = readJobRun({ from: folder }, createMask([]));
  return run.start !== undefined && hasFinished(run);
}

/** Clears a job's folder, so that nothing there passes for the next run's. Results move to `previous-N` inside it. */
export function setAsideJob(folder: string): void {
  if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && hasResults(folder)) {
    const previous = firstUnused((number) => path.join(folder, `previous-${number}`));
    for (const file of jobFilesIn(folder)) {
      const kept = path.join(previous, path.relative(folder, file));
      fs.mkdirSync(path.dirname(kept), { recursive: true });
      fs.renameSync(file, kept);
    }
  }
  discardJob(folder);
}

export function discardPrevious(folder: string): void {
  for (const entry of entriesOf(folder)) {
    const previous = path.join(folder, entry.name);
    if (entry.isDirectory() && PREVIOUS_FOLDER.test(entry.name)) discardJob(previous);
  }
}
