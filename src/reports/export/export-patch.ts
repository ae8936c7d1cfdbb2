import fs from 'node:fs';
import path from 'node:path';
import type { Run } from '../../core/run.ts';
import { replaceWithCopy } from '../../disk/replace-file.ts';
import { isForeign, isOwnOutput, keepBeside } from '../../disk/whose-file.ts';
import { PATCH_FILE } from '../../workspace/workspace.ts';

/** An export holds this run's patch, and an earlier one only under another name. */
export async function exportPatch(run: Run, from: string, to: string, warn?: (text: string) => void): Promise<void> {
  const [kept, target] = [path.join(from, PATCH_FILE), path.join(to, PATCH_FILE)];
  if (!run.patch) return isOwnOutput('patch', target) ? keepBeside(target, '--output-dir', warn) : undefined;
  if (!fs.lstatSync(kept, { throwIfNoEntry: false })?.isFile()) return;
  if (isForeign('patch', target)) keepBeside(target, '--output-dir', warn);
  await replaceWithCopy(kept, target);
}
