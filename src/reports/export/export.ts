import path from 'node:path';
import { isDiskFull } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { replaceText } from '../../disk/output-file.ts';
import { realPath } from '../../disk/real-path.ts';
import { createMask } from '../../text/mask.ts';
import { listLogs, PAGE_FILE, SUMMARY_FILE, TASKS_FOLDER, TRANSCRIPT_FILE } from '../../workspace/workspace.ts';
import { toPage } from '../html/page.ts';
import type { Source } from '../stored/logs.ts';
import { withSecretHashes } from '../stored/secret-hashes.ts';
import { readTimeline } from '../stored/timeline.ts';
import { toSummary } from '../summary.ts';
import { copyLog } from './copy-log.ts';
import { checkExportFolder, discardExport, makeWayForExport } from './export-folder.ts';
import { exportPatch } from './export-patch.ts';

/** How long logs are still copied whole once the run is in a hurry. */
const HURRIED_COPY_MS = 700;

async function exportLogs(from: string, to: string, source: Source): Promise<void> {
  const tasks = path.join(to, TASKS_FOLDER);
  let hurriedAt: number | undefined;
  const isLate = (): boolean => {
    if (source.isHurried?.()) hurriedAt ??= performance.now();
    return hurriedAt !== undefined && performance.now() - hurriedAt > HURRIED_COPY_MS;
  };
  // An earlier run of a resumed conversation may have known other secrets.
  const mask = withSecretHashes(from, source.mask);
  for (const name of listLogs(from)) {
    const copy = (isShort: () => boolean): Promise<void> =>
      copyLog(path.join(from, TASKS_FOLDER, name), path.join(tasks, name), mask, isShort);
    // Where all of a log does not fit, its start and end still may.
    await copy(isLate).catch((error) => (isDiskFull(error) ? copy(() => true) : Promise.reject(error)));
  }
}

/** Fills a folder that stands alone. `texts` are the reports that are made already. What matters most is written first. */
export async function exportRun(run: Run, source: Source, to: string, texts: Record<string, string>): Promise<void> {
  const from = source.folder && realPath(source.folder);
  if (from !== to) discardExport(to);
  // Where nothing ran, whatever is in the way was the user's all along.
  if (run.start) makeWayForExport(to, source.warn);
  else checkExportFolder(to);
  for (const [name, text] of Object.entries(texts)) await replaceText(path.join(to, name), text);
  const steps = readTimeline(run, source);
  await replaceText(path.join(to, SUMMARY_FILE), toSummary(run, steps));
  await replaceText(path.join(to, PAGE_FILE), toPage(run, steps));
  if (!from || from === to || !run.start) return;
  // Events are masked before they are recorded.
  await copyLog(path.join(from, TRANSCRIPT_FILE), path.join(to, TRANSCRIPT_FILE), createMask([]), () => false);
  await exportPatch(run, from, to, source.warn);
  await exportLogs(from, to, source);
}
