// What `inspect` does with several runs, or with the folder of a batch.

import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { FORMAT_VERSION } from '../../core/events.ts';
import type { Ending } from '../../core/status.ts';
import { pin } from '../../disk/output-file.ts';
import { realPath } from '../../disk/real-path.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Mask } from '../../text/mask.ts';
import {
  checkJobFolders,
  digest,
  discardJob,
  IGNORED_FOLDER,
  JOB_FILES,
  listManifests,
  readManifest,
  writeJobRecord,
  writeManifest,
} from '../../workspace/batch-folder.ts';
import { findRun } from '../../workspace/workspace.ts';
import { discardExport } from '../export/export-folder.ts';
import { checkTargets, rewriteReports, type Targets } from '../write-reports.ts';
import { failedStartIn, gather } from './gather.ts';
import { type Merged, type MergedJob, merge, readJob, readJobRun } from './merged.ts';
import { writeMerged } from './write-merged.ts';

export const isBatchFolder = (reference: string): boolean => listManifests(path.resolve(reference)).length > 0;

async function exportJob(job: MergedJob, to: string, mask: Mask): Promise<void> {
  discardJob(to);
  const { run, source } = readJobRun(job, mask);
  await rewriteReports(run, { outputDir: pin(to) }, source);
  for (const name of job.isJob ? Object.values(JOB_FILES) : []) {
    const file = path.join(job.from, name);
    // A folder from elsewhere cannot point at other files by a link.
    if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile()) fs.copyFileSync(file, path.join(to, name));
  }
  const ignored = path.join(job.from, IGNORED_FOLDER);
  if (job.isJob && fs.existsSync(ignored)) {
    const filter = (file: string): boolean => fs.lstatSync(file).isFile() || fs.lstatSync(file).isDirectory();
    fs.cpSync(ignored, path.join(to, IGNORED_FOLDER), { recursive: true, filter });
  }
  if (!job.hasRun) await writeJobRecord(to, { ending: job.ending });
}

/** Fills a folder that stands alone, and that can be inspected in turn. */
async function exportJobs({ jobs, problems }: Merged, to: string, mask: Mask): Promise<void> {
  const earlier = listManifests(to).map((file) => ({ file, ...readManifest(file) }));
  checkJobFolders(to, jobs);
  discardExport(to);
  for (const { file, jobs: old } of earlier) {
    for (const { folder } of old) discardJob(path.join(to, folder));
    fs.rmSync(file);
  }
  const listed = jobs.map(({ name, folder }) => ({ name, folder }));
  await writeManifest(to, { format_version: FORMAT_VERSION, plan: digest(listed), jobs: listed, problems });
  for (const job of jobs) await exportJob(job, path.join(to, job.folder), mask);
}

/** A shard whose machine left nothing is a failure to report, and no reason to withhold the report. */
function findFolders(
  references: string[],
  where: Pick<Settings, 'home' | 'cwd'>,
): { folders: string[]; absent: Ending[] } {
  const absent: Ending[] = [];
  const folders = references.flatMap((reference) => {
    try {
      return realPath(isBatchFolder(reference) ? path.resolve(reference) : findRun(where, reference));
    } catch (error) {
      const ending = failedStartIn(reference);
      if (!(error instanceof UsageError) || !(ending || references.some(isBatchFolder))) throw error;
      absent.push(ending ?? { status: 'failed', reason: `There is no batch and no run in ${reference}.` });
      return [];
    }
  });
  return { folders, absent };
}

function checkIsApart(to: string, folders: string[], jobs: MergedJob[]): void {
  const read = new Set([...folders, ...jobs.map(({ from }) => from)]);
  const written = [to, ...jobs.map(({ folder }) => path.join(to, folder))];
  if (written.some((folder) => read.has(folder))) {
    throw new UsageError(`--output-dir ${to} would be written over what is being merged. Choose another folder.`);
  }
}

export async function mergeStored(
  references: string[],
  where: Pick<Settings, 'home' | 'cwd'>,
  targets: Targets,
  mask: Mask,
  warn?: (text: string) => void,
): Promise<Merged> {
  const { folders, absent } = findFolders(references, where);
  const { places, problems } = gather(folders);
  problems.push(...absent);
  const jobs = places.map((place) => readJob(place, mask, places.length));
  const merged = merge(jobs, problems);
  const to = targets.outputDir && realPath(targets.outputDir);
  const isInPlace = folders.length === 1 && folders[0] === to;
  if (to && !isInPlace) checkIsApart(to, folders, jobs);
  checkTargets(targets);
  if (to && !isInPlace) await exportJobs(merged, to, mask);
  await writeMerged(merged, targets, warn);
  return merged;
}
