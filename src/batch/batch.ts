import { setMaxListeners } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { endingOf, RunError, UsageError } from '../core/errors.ts';
import { type Ending, exitCode } from '../core/status.ts';
import { waitFor } from '../core/time.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { pin } from '../disk/output-file.ts';
import { pathFrom, realPath } from '../disk/real-path.ts';
import { createGit } from '../git/git.ts';
import { createPacer, removeTree } from '../git/mirror.ts';
import { COPIES_PREFIX, removeStaleCopies } from '../git/stale-copies.ts';
import { Containment } from '../processes/containment.ts';
import { watchForEndings } from '../processes/endings.ts';
import { type Merged, merge } from '../reports/merge/merged.ts';
import { toMergedResult } from '../reports/merge/merged-result.ts';
import { writeMerged } from '../reports/merge/write-merged.ts';
import { findSecrets } from '../safety/secrets.ts';
import type { RawOptions, Settings } from '../settings/settings.ts';
import { safeJson } from '../text/defuse.ts';
import { writeManifest } from '../workspace/batch-folder.ts';
import { batchesFolder, batchLockName } from '../workspace/batches.ts';
import { takeLock } from '../workspace/lock.ts';
import { openHome } from '../workspace/workspace.ts';
import { defaultOutputDir } from './output-folder.ts';
import { type BatchContext, makePlan, type Plan } from './plan.ts';
import { createProgress, type Progress } from './progress.ts';
import { type Ran, runJobs } from './run-jobs.ts';

const NOT_IN_GIT = 'This is no git repository, so all jobs work in this folder itself, and there are no patches.';
/** After a signal, the watchdog deletes what this leaves. */
const HURRIED_REMOVAL_MS = 300;

/** In the home, since /tmp may be memory, but never inside the tree that is copied. */
function nameScratch(home: string, root: string | undefined): string {
  const isInTree = root !== undefined && pathFrom(root, realPath(home)) !== undefined;
  return path.join(realPath(isInTree ? os.tmpdir() : batchesFolder(home)), COPIES_PREFIX + crypto.randomUUID());
}

async function takeLocks(settings: Settings, out: string): Promise<void> {
  const { lock, shard, outputDir } = settings;
  if (lock) await takeLock(settings, lock);
  await takeLock(settings, batchLockName(out, outputDir ? shard : undefined)).catch((error) => {
    if (endingOf(error).status !== 'locked') throw error;
    throw new RunError({
      status: 'locked',
      reason: `Another batch is writing to ${out}; choose another --output-dir.`,
    });
  });
}

/** A report that cannot be written is a problem, which the others must then tell. */
async function report(
  { settings, out, signal }: BatchContext,
  { manifest }: Plan,
  { jobs, unstarted }: Ran,
  { warn }: Progress,
): Promise<Merged> {
  const problems: Ending[] = signal.aborted ? [endingOf(signal.reason)] : [];
  const write = async (): Promise<void> => {
    await writeMerged(merge(jobs, problems), settings, warn).finally(() =>
      writeManifest(out, { ...manifest, problems, unstarted }),
    );
  };
  await write().catch((error) => {
    problems.push(endingOf(error));
    return write().catch(() => {});
  });
  return merge(jobs, problems);
}

async function work(
  place: BatchContext,
  file: string,
  flags: RawOptions,
  containment: Containment,
  progress: Progress,
): Promise<Merged> {
  const { watchdog } = await containment.prepare();
  const planning = makePlan(place, file, flags);
  // The job file may be a pipe that never ends.
  await waitFor(planning, Infinity, place.signal);
  place.signal.throwIfAborted();
  const plan = await planning;
  progress.onPlan(plan, place.settings.concurrency);
  if (!place.root) progress.warn(NOT_IN_GIT);
  const { mask } = await findSecrets(place.settings);
  const ran = await runJobs({ ...place, plan, mask, watchdog: () => watchdog.lifeline }, progress);
  return report(place, plan, ran, progress);
}

async function cleanUp(containment: Containment, signal: AbortSignal): Promise<void> {
  const removal = removeTree(Buffer.from(containment.scratch), createPacer(new AbortController().signal));
  await waitFor(removal, Infinity, signal);
  if ((await waitFor(removal, HURRIED_REMOVAL_MS)) === 'settled') await containment.close().catch(() => {});
}

/** Runs the jobs of a file, and returns the exit code. It throws only where no job has started. */
export async function runBatch(
  given: Settings,
  [file]: string[],
  flags: RawOptions,
  ending: AbortController,
): Promise<number> {
  if (!file) throw new UsageError('Name a job file, as in: boldcreate batch jobs.yml. See boldcreate batch --help.');
  watchForEndings(ending);
  const { signal } = ending;
  setMaxListeners(0, signal);
  const progress = createProgress(given);
  process.stdout.on('error', () => {});
  given.warnings.forEach(progress.warn);
  const home = openHome(given, progress.warn);
  const out = given.outputDir ?? pin(defaultOutputDir({ ...given, home }, file));
  const root = findRepositoryRoot(given.cwd);
  // Without copies, jobs side by side would edit the same files.
  const concurrency = root || flags.concurrency ? given.concurrency : 1;
  const settings = { ...given, home, concurrency, outputDir: out };
  const containment = new Containment(settings.env, nameScratch(home, root));
  try {
    await takeLocks({ ...given, home }, out);
    const { descriptor: copiesLock } = await takeLock(settings, path.basename(containment.scratch));
    await removeStaleCopies(settings, signal);
    if (!given.outputDir) fs.mkdirSync(batchesFolder(home), { recursive: true, mode: 0o700 });
    const place = {
      settings,
      out,
      root,
      scratch: containment.scratch,
      signal,
      copiesLock,
      warn: progress.warn,
      git: createGit(settings.env, containment.spawn),
    };
    const merged = await work(place, file, flags, containment, progress);
    progress.finish(merged, out);
    if (settings.outputFormat !== 'text') process.stdout.write(`${safeJson(toMergedResult(merged))}\n`);
    return exitCode(merged.ending);
  } finally {
    progress.settle();
    await cleanUp(containment, signal);
  }
}
