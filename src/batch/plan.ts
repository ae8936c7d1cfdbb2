// All that comes before the first job, and so all that can be a usage error.

import path from 'node:path';
import { FORMAT_VERSION } from '../core/events.ts';
import { realPath } from '../disk/real-path.ts';
import type { Git } from '../git/git.ts';
import { freezeTree, type Original } from '../git/private-copy.ts';
import type { JobPlace } from '../reports/merge/merged.ts';
import { checkTargets } from '../reports/write-reports.ts';
import type { RawOptions, Settings } from '../settings/settings.ts';
import { digest, type Manifest, nameFolders } from '../workspace/batch-folder.ts';
import { checkJobs } from './check-jobs.ts';
import { createFingerprinter, type Fingerprint } from './fingerprint.ts';
import { type Job, makeJobs } from './job.ts';
import { readJobFile } from './job-file.ts';
import { isDone, openOutputDir, outputsOf } from './output-folder.ts';
import { takeShard } from './shard.ts';
import { readTree } from './tree.ts';

export interface PlannedJob extends JobPlace {
  job: Job;
  /** What --skip-done compares. */
  key: string;
}

export interface BatchContext {
  settings: Settings;
  out: string;
  /** The top of the working tree, if there is one. */
  root: string | undefined;
  /** A private folder that is deleted however the batch ends. */
  scratch: string;
  signal: AbortSignal;
  git: Git;
  warn(text: string): void;
  /** The descriptor that locks the copies. Each job holds it too, since it may outlive a batch that is killed. */
  copiesLock: number | undefined;
}

export interface Plan {
  jobs: PlannedJob[];
  /** The folders of an earlier batch's jobs that this one does not have. */
  dropped: string[];
  manifest: Manifest;
  /** Undefined outside git, where jobs work in the folder itself. */
  original: Original | undefined;
  /** This shard's part of --max-budget-usd. */
  budgetUsd: number | undefined;
  /** The flags for a job that has none of the same name. */
  shared: RawOptions;
}

const PASSED_ON = ['model', 'price', 'mode', 'unlisted', 'sandbox', 'dotenv'] as const;

export async function makePlan(place: BatchContext, file: string, flags: RawOptions): Promise<Plan> {
  const { settings, out, root, scratch, signal, git, warn } = place;
  const { shard, maxBudgetUsd } = settings;
  const templates = await readJobFile(file, warn);
  checkTargets(settings);
  const tree = await readTree(git, settings, root, scratch, signal);
  const overrides = Object.fromEntries(PASSED_ON.flatMap((key) => (flags[key] ? [[key, flags[key]]] : [])));
  // All the jobs of an `each` read the same prompt file.
  const warnings = new Set<string>();
  const all = await makeJobs(templates, tree.list, overrides, (text) => warnings.add(text));
  for (const text of warnings) warn(text);
  const share = maxBudgetUsd && maxBudgetUsd / (shard?.total ?? 1);
  const budgetUsd = Number.isFinite(share) ? share : undefined;
  // A job then needs a known price, and is not held to the usual limit of one run.
  const shared = share ? { maxBudgetUsd: [String(budgetUsd ?? 'none')] } : {};
  await checkJobs(all, shared, { settings, isInGit: root !== undefined });

  const { files, id, leavesOut } = tree.without(new Set(all.flatMap(outputsOf)), realPath(file, settings.cwd));
  const names = all.map(({ name }) => name).sort();
  const folders = nameFolders(names);
  const fingerprint = createFingerprinter(settings, { treeId: id, leavesOut, signal });
  const prints = new Map<Job, Fingerprint>();
  for (const job of all) prints.set(job, await fingerprint(job));
  const inputs = digest([...prints].map(([{ name }, print]) => [name, print.inputs]).sort());
  const jobs: PlannedJob[] = [];
  for (const job of takeShard(all, shard)) {
    const key = prints.get(job)?.key ?? '';
    const folder = folders.get(job.name) ?? '';
    const from = path.join(out, folder);
    const wasSkipped = settings.skipDone && isDone(job, key, from);
    jobs.push({ job, key, name: job.name, folder, from, isJob: true, wasSkipped });
  }
  const toRun = jobs.filter(({ wasSkipped }) => !wasSkipped);
  const standsAlone =
    toRun.some(({ job }) => job.flags.sandbox?.at(-1)?.toLowerCase() === 'true') || settings.sandbox === true;
  const folder = path.join(scratch, 'original');
  const original =
    root && toRun.length > 0 ? await freezeTree({ git, root, files, folder, standsAlone, signal }) : undefined;

  const listed = jobs.map(({ name, folder }) => ({ name, folder }));
  const manifest = { format_version: FORMAT_VERSION, plan: digest(names), inputs, shard, jobs: listed, problems: [] };
  signal.throwIfAborted();
  const dropped = await openOutputDir(settings, out, manifest, toRun, new Set(folders.values()));
  return { jobs, dropped, manifest, original, budgetUsd, shared };
}
