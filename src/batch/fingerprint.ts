// One fingerprint of all that a job starts from. It is the same on every machine, so shards can compare theirs.
import path from 'node:path';
import { isToolCache } from '../checks/caches.ts';
import { listFiles, TooManyFiles } from '../checks/file-states.ts';
import { hashFile } from '../disk/file-chunks.ts';
import { pathFrom, realPath, statOf } from '../disk/real-path.ts';
import { readEnvFile } from '../settings/env-file.ts';
import { MODEL_KEY_VARIABLES } from '../settings/model-keys.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import { digest } from '../workspace/batch-folder.ts';
import { INPUT_KEYS, isInlineJson, RUN_KEYS } from './check-jobs.ts';
import type { Job } from './job.ts';

export interface Fingerprint {
  /** The prompt, the flags, the tree, its commit, and the content of all that flags name. */
  inputs: string;
  /** What --skip-done compares: the inputs, and how the job is run, which each shard may choose for itself. */
  key: string;
}

interface Start {
  treeId: string;
  leavesOut(file: string): boolean;
  signal: AbortSignal;
}

/** Stands for what cannot be read twice or in good time, such as a pipe. A job with such input is never skipped. */
const UNKNOWN = 'unknown';

/** A new key, as after a batch that failed for a bad one, makes no job a different job. */
function withoutKeys(variables: Environment): [string, unknown][] {
  const keys: readonly string[] = MODEL_KEY_VARIABLES;
  return Object.entries(variables).filter(([name]) => !keys.includes(name));
}

async function hashFolder(folder: string, { leavesOut, signal }: Start): Promise<string> {
  const files = await listFiles([folder], signal, {
    keeps: (file) => !leavesOut(file) && !isToolCache(file),
    skips: (each) => leavesOut(each + path.sep) || isToolCache(each),
  });
  const hashes: unknown[] = [];
  for (const file of files.sort()) {
    const hash = statOf(file)?.isFile() && (await hashFile(file, signal).catch(() => 'unreadable'));
    hashes.push(pathFrom(folder, file), hash);
  }
  return digest(hashes);
}

async function hashInput(text: string, start: Start): Promise<string | undefined> {
  const stats = isInlineJson(text) ? undefined : statOf(text);
  if (!stats || stats.isCharacterDevice()) return undefined;
  if (!stats.isDirectory()) return stats.isFile() ? hashFile(text, start.signal).catch(() => UNKNOWN) : UNKNOWN;
  return hashFolder(realPath(path.resolve(text)), start).catch((error) => {
    if (error instanceof TooManyFiles) return UNKNOWN;
    throw error;
  });
}

async function hashEnvFile(file: string): Promise<string> {
  return statOf(file)?.isFile() ? digest(withoutKeys(await readEnvFile(file, 'dotenv', () => {}))) : UNKNOWN;
}

export function createFingerprinter(settings: Settings, start: Start): (job: Job) => Promise<Fingerprint> {
  const known = new Map<string, Promise<string | undefined>>();
  const once = (name: string, hash: () => Promise<string | undefined>): Promise<string | undefined> | undefined => {
    if (!known.has(name)) known.set(name, hash());
    return known.get(name);
  };
  const machine = digest([settings.model, settings.mode, settings.envFiles.map(withoutKeys)]);
  return async ({ prompt, setup, flags }) => {
    const { model, price, mode, sandbox, dotenv = [], ...others } = flags;
    const named = await Promise.all([
      ...[...INPUT_KEYS, ...RUN_KEYS]
        .flatMap((key) => flags[key] ?? [])
        .map((text) => once(text, () => hashInput(text, start))),
      ...dotenv.map((file) => once(`\0${file}`, () => hashEnvFile(file))),
    ]);
    const sorted = Object.entries(others).sort(([a], [b]) => (a < b ? -1 : 1));
    const inputs = digest([prompt, setup, sorted, named, start.treeId]);
    const chance = named.includes(UNKNOWN) && crypto.randomUUID();
    return { inputs, key: digest([inputs, machine, model, mode, sandbox, chance]) };
  };
}
