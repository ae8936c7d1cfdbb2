import fs from 'node:fs';
import path from 'node:path';
import { discardTarget } from '../disk/output-file.ts';
import { isOwnOutput } from '../disk/whose-file.ts';
import { firstUnused } from '../workspace/workspace.ts';

/** A later step must not take an earlier run's patch for this one's. It may be the only copy of paid work, so it is kept. */
export function setAsideEarlierPatch(patch: string, workspace: string): void {
  if (!isOwnOutput('patch', patch)) return;
  const kept = firstUnused((number) => path.join(workspace, `earlier-${number}.patch`));
  fs.copyFileSync(patch, kept, fs.constants.COPYFILE_FICLONE);
  discardTarget(patch);
}
