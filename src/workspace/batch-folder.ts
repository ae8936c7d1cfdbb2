// A batch's folder: a manifest for each shard that wrote there, and a folder for each job. Users store these.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import { messageOf, UsageError } from '../core/errors.ts';
import { FORMAT_VERSION } from '../core/events.ts';
import { ENDING_SIGNALS, STATUSES } from '../core/status.ts';
import { upwards } from '../disk/checkout.ts';
import { replaceText } from '../disk/output-file.ts';
import { entriesOf, statOf } from '../disk/real-path.ts';
import { removeStaleDrafts } from '../disk/replace-file.ts';
import { isOwnOutput } from '../disk/whose-file.ts';
import { head } from '../text/cut.ts';
import { toJsonFile } from '../text/defuse.ts';
import { listLogs, REPORT_FILES, TASKS_FOLDER, TRANSCRIPT_FILE } from './workspace.ts';

export const JOB_FILES = {
  record: 'job.json',
  patch: 'changes.patch',
  setup: 'setup.log',
  stdout: 'stdout.txt',
  stderr: 'stderr.txt',
};
/** In a job's folder: the files that it wrote and git ignores, and the results of earlier batches. */
export const IGNORED_FOLDER = 'ignored-files';
export const PREVIOUS_FOLDER = /^previous-\d+$/;
/** All that a job's folder holds, beside the logs of its tasks. */
const ALL_JOB_FILES = [...Object.values(JOB_FILES), ...REPORT_FILES, TRANSCRIPT_FILE];

const MANIFEST_NAME = /^batch(-\d+-of-\d+)?\.json$/;
const UNSAFE_IN_FOLDER = /[^\p{L}\p{N}\p{M}_.-]+/gu;
const RESERVED = /^(tasks|con|prn|aux|nul|(com|lpt)\d)$|\.(json|jsonl|xml|md|html)$/i;
const MOST_SHARDS = 100_000;

const ENDING = v.object({
  status: v.picklist(STATUSES),
  reason: v.string(),
  signal: v.optional(v.picklist(ENDING_SIGNALS)),
  limit: v.optional(v.picklist(['time', 'turns', 'tokens', 'budget', 'wait'])),
});
const POSITION = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(MOST_SHARDS));
const MANIFEST = v.object({
  format_version: v.pipe(v.number(), v.maxValue(FORMAT_VERSION, 'it is from a later release; upgrade BoldCreate')),
  /** The same in all shards of one batch. */
  plan: v.string(),
  /** The fingerprint of all its jobs' inputs, which is the same too. */
  inputs: v.optional(v.string()),
  shard: v.optional(v.object({ index: POSITION, total: POSITION })),
  jobs: v.array(v.object({ name: v.string(), folder: v.pipe(v.string(), v.regex(/^[^./\\\0][^/\\\0]*$/)) })),
  /** What fell short apart from any one job. */
  problems: v.array(ENDING),
  /** Why the jobs that left nothing never started. */
  unstarted: v.optional(ENDING),
});
const RECORD = v.object({
  /** What --skip-done compares. */
  key: v.optional(v.string()),
  /** From when to when the batch worked on it, the copying and the setup included. */
  busy: v.optional(v.tuple([v.number(), v.number()])),
  /** What went wrong that the job's transcript does not tell. */
  ending: v.optional(ENDING),
});

export type Manifest = v.InferOutput<typeof MANIFEST>;
export type JobRecord = v.InferOutput<typeof RECORD>;

export const digest = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

/** A folder for each name, distinct also on a disk that ignores letter case. */
export function nameFolders(names: string[]): Map<string, string> {
  const safe = (name: string): string => head(name.replace(UNSAFE_IN_FOLDER, '-'), 60).replace(/^[.-]+|[.-]+$/g, '');
  const fold = (name: string): string => safe(name).normalize().toLowerCase();
  const uses = new Map<string, number>();
  for (const name of names) uses.set(fold(name), (uses.get(fold(name)) ?? 0) + 1);
  const isFree = (name: string): boolean =>
    fold(name) !== '' && uses.get(fold(name)) === 1 && !RESERVED.test(safe(name));
  return new Map(
    names.map((name) => [name, isFree(name) ? safe(name) : `${safe(name) || 'job'}-${digest(name).slice(0, 10)}`]),
  );
}

function readChecked<Schema extends v.GenericSchema>(file: string, schema: Schema): v.InferOutput<Schema> {
  try {
    return v.parse(schema, JSON.parse(fs.readFileSync(file, 'utf8')));
  } catch (error) {
    throw new UsageError(`Cannot read ${file} as the record of a batch: ${messageOf(error)}.`);
  }
}

export function listManifests(folder: string): string[] {
  const names = entriesOf(folder).map(({ name }) => name);
  return names.filter((name) => MANIFEST_NAME.test(name)).map((name) => path.join(folder, name));
}

export const readManifest = (file: string): Manifest => readChecked(file, MANIFEST);

export function writeManifest(folder: string, manifest: Manifest): Promise<void> {
  const { shard } = manifest;
  const name = shard ? `batch-${shard.index}-of-${shard.total}.json` : 'batch.json';
  return replaceText(path.join(folder, name), toJsonFile(manifest));
}

export function readJobRecord(folder: string): JobRecord {
  const file = path.join(folder, JOB_FILES.record);
  return fs.existsSync(file) ? readChecked(file, RECORD) : {};
}

export function writeJobRecord(folder: string, record: JobRecord): Promise<void> {
  return replaceText(path.join(folder, JOB_FILES.record), toJsonFile(record));
}

/** Throws a `UsageError` if a job's folder holds files under a job's names, and no batch in `out` wrote them. */
export function checkJobFolders(out: string, jobs: Manifest['jobs']): void {
  const earlier = new Set(listManifests(out).flatMap((file) => readManifest(file).jobs.map(({ folder }) => folder)));
  for (const { name, folder } of jobs) {
    const [file] = earlier.has(folder) ? [] : jobFilesIn(path.join(out, folder));
    if (file) throw new UsageError(`The job ${name} would replace ${file}. Move it, or choose another --output-dir.`);
  }
}

export function jobFilesIn(folder: string): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  const names = [...ALL_JOB_FILES, IGNORED_FOLDER, ...listLogs(folder).map((name) => path.join(TASKS_FOLDER, name))];
  return names.map((name) => path.join(folder, name)).filter((file) => fs.lstatSync(file, { throwIfNoEntry: false }));
}

/** Removes what a job left in its folder, and nothing else: the user may keep other files there. */
export function discardJob(folder: string): void {
  const stats = fs.lstatSync(folder, { throwIfNoEntry: false });
  if (!stats) return;
  if (!stats.isDirectory()) {
    throw new UsageError(`${folder} is in the way of a job's folder. Choose another --output-dir.`);
  }
  for (const file of jobFilesIn(folder)) fs.rmSync(file, { recursive: path.basename(file) === IGNORED_FOLDER });
  for (const emptied of [path.join(folder, TASKS_FOLDER), folder]) {
    removeStaleDrafts(emptied);
    if (fs.lstatSync(emptied, { throwIfNoEntry: false })?.isDirectory() && !fs.readdirSync(emptied).length) {
      fs.rmdirSync(emptied);
    }
  }
}

/** Says whether a file is one that a batch wrote, to any folder. */
export function createOutputTest(): (file: string) => boolean {
  const known = new Map<string, boolean>();
  const isBatch = (folder: string): boolean => {
    if (!known.has(folder)) known.set(folder, listManifests(folder).some(isManifest));
    return known.get(folder) ?? false;
  };
  const isInJob = (name: string): boolean => name === IGNORED_FOLDER || PREVIOUS_FOLDER.test(name);
  return (file) => {
    const name = path.basename(file);
    const folder = path.dirname(file);
    if ((MANIFEST_NAME.test(name) || REPORT_FILES.includes(name)) && isBatch(folder)) return true;
    // Each shard may have a --junit of its own, which the next must not take for a change of the tree.
    if (name.endsWith('.xml') && isOwnOutput('junit', file)) return true;
    if (upwards(folder).some((step) => isInJob(path.basename(step)) && isBatch(path.resolve(step, '../..'))))
      return true;
    const isLog = path.basename(folder) === TASKS_FOLDER && name.endsWith('.log');
    return (isLog || ALL_JOB_FILES.includes(name)) && isBatch(path.resolve(folder, isLog ? '../..' : '..'));
  };
}

function isManifest(file: string): boolean {
  try {
    return Boolean(readManifest(file));
  } catch {
    return false;
  }
}
