import fs from 'node:fs';
import path from 'node:path';
import { outcome } from '../core/outcome.ts';
import { discardTarget, pin } from '../disk/output-file.ts';
import { statOf } from '../disk/real-path.ts';
import { discardOwnOutput } from '../disk/whose-file.ts';
import { readJobRun } from '../reports/merge/merged.ts';
import { checkReportPaths } from '../reports/write-reports.ts';
import type { Settings } from '../settings/settings.ts';
import { createMask } from '../text/mask.ts';
import {
  checkJobFolders,
  digest,
  JOB_FILES,
  listManifests,
  type Manifest,
  readJobRecord,
  readManifest,
  writeManifest,
} from '../workspace/batch-folder.ts';
import { listBatches, nameBatch } from '../workspace/batches.ts';
import { setAsideJob } from './earlier-results.ts';
import { type Job, OUTPUT_KEYS } from './job.ts';

/** Without --output-dir: a new folder in the home, so that no patch is lost, or for --skip-done the latest of this file. */
export function defaultOutputDir({ home, cwd, shard, skipDone }: Settings, file: string): string {
  const suffix = digest([cwd, path.resolve(file), shard]).slice(0, 8);
  const earlier = skipDone ? listBatches(home).find(({ id }) => id.endsWith(suffix)) : undefined;
  return earlier?.folder ?? nameBatch(home, suffix);
}

export const outputsOf = ({ flags }: Job): string[] =>
  OUTPUT_KEYS.flatMap((key) => flags[key] ?? []).map((file) => pin(path.resolve(file)));

function isCopyOf(original: string, file: string): boolean {
  const [ofOriginal, ofFile] = [statOf(original), statOf(file)];
  const isAlike = ofOriginal?.isFile() && ofFile?.isFile() && ofOriginal.size === ofFile.size;
  return !!isAlike && fs.readFileSync(original).equals(fs.readFileSync(file));
}

function discardOutputs({ flags }: Job, from: string): void {
  // A patch of 0.1.0 looks like any that `git diff` gives, so it is known by the one in the job's folder.
  for (const file of flags.patch ?? []) {
    if (isCopyOf(path.join(from, JOB_FILES.patch), file)) discardTarget(pin(path.resolve(file)));
  }
  for (const key of OUTPUT_KEYS) for (const file of flags[key] ?? []) discardOwnOutput(key, pin(path.resolve(file)));
}

/** Whether the job succeeded in `folder` as it stands now, and what it made is still there. */
export function isDone(job: Job, key: string, folder: string): boolean {
  const { run } = readJobRun({ from: folder }, createMask([]));
  const made = [...outputsOf(job), ...(run.patch ? [path.join(folder, JOB_FILES.patch)] : [])];
  return (
    outcome(run).status === 'success' && readJobRecord(folder).key === key && made.every((file) => fs.existsSync(file))
  );
}

/**
 * Clears all that could pass for this batch's work if it were killed, and says in the manifest what is to come. The
 * other shards of the same batch may share the folder. Gives the folders of jobs that are in the plan no more.
 */
export async function openOutputDir(
  settings: Settings,
  out: string,
  manifest: Manifest,
  toRun: { job: Job; from: string }[],
  allFolders: Set<string>,
): Promise<string[]> {
  const dropped: string[] = [];
  const earlier = listManifests(out).map((file) => ({ file, ...readManifest(file) }));
  checkJobFolders(out, manifest.jobs);
  checkReportPaths(settings);
  for (const { file, plan, shard, jobs } of earlier) {
    if (plan === manifest.plan && shard?.total === manifest.shard?.total) continue;
    for (const { folder } of jobs) if (!allFolders.has(folder)) dropped.push(path.join(out, folder));
    fs.rmSync(file, { force: true });
  }
  dropped.forEach(setAsideJob);
  for (const { job, from } of toRun) {
    discardOutputs(job, from);
    setAsideJob(from);
  }
  await writeManifest(out, manifest);
  return dropped;
}
