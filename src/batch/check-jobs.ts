// Finds what would make a job a usage error, so that a mistake in the last job does not wait for all the others.
import fs from 'node:fs';
import path from 'node:path';
import { createLimits } from '../agent/limits.ts';
import { UsageError } from '../core/errors.ts';
import { emptyRun } from '../core/run.ts';
import { pin } from '../disk/output-file.ts';
import { checkOutputKind } from '../disk/whose-file.ts';
import { openModel } from '../models/open-model.ts';
import { parseRules } from '../safety/rules.ts';
import { flagName, type OptionKey, optionEntries } from '../settings/options.ts';
import { loadSettings, type RawOptions, type Settings } from '../settings/settings.ts';
import { checkWritable } from '../settings/user-files.ts';
import { findRun } from '../workspace/workspace.ts';
import { checkAt, type Job, OUTPUT_KEYS, whereIs } from './job.ts';

/** These name a path, or else a stored run. */
export const RUN_KEYS = ['resume', 'replay', 'baseline'] as const;
const READ_APART: OptionKey[] = ['promptFile', 'dotenv', ...RUN_KEYS];
/** The flags that name a file or a folder to read. Some may hold JSON instead. */
export const INPUT_KEYS: OptionKey[] = optionEntries.flatMap(([key, { kind }]) =>
  /FILE|DIR/.test(kind.placeholder ?? '') && kind.path !== 'output' && !READ_APART.includes(key) ? key : [],
);
const MODEL_KEYS = ['model', 'price', 'fallbackModel', 'replay', 'maxBudgetUsd', 'dotenv'] as const;

export const isInlineJson = (text: string): boolean => /^\s*[{[]|^(true|false)$/.test(text);

interface Surroundings {
  settings: Settings;
  isInGit: boolean;
}

async function checkModel(flags: RawOptions): Promise<void> {
  const settings = await loadSettings(flags, { cwd: '.', env: process.env });
  const run = emptyRun(Date.now());
  const spawn = (): Promise<never> => Promise.reject(new Error('no model is asked before the jobs start'));
  const model = await openModel(settings, { note: () => {}, spawn, run });
  createLimits(settings, model, run, true);
}

async function checkValues(
  key: OptionKey,
  texts: string[],
  { setup }: Job,
  { settings, isInGit }: Surroundings,
): Promise<void> {
  const isAmong = (keys: readonly string[]): boolean => keys.includes(key);
  const [text = ''] = texts;
  const missing = isAmong(INPUT_KEYS) ? texts.find((file) => !isInlineJson(file) && !fs.existsSync(file)) : undefined;
  // Setup may yet make it.
  if (missing && setup.length === 0) {
    throw new UsageError(`Cannot read ${flagName(key)} ${missing}: there is no such file.`);
  }
  if (key === 'patch' && !isInGit) throw new UsageError('A patch needs a git repository. Run git init first.');
  const output = OUTPUT_KEYS.find((each) => each === key);
  if (output) checkWritable(text, flagName(key));
  if (output) checkOutputKind(output, pin(path.resolve(text)));
  if (isAmong(['allowedTools', 'disallowedTools'])) parseRules(texts);
  if (key === 'jsonSchema' && !missing)
    await (await import('../checks/schema.ts')).loadSchema(text.trim(), settings.cwd);
  if (key === 'resume') findRun(settings, text);
  if (key === 'protect') (await import('../checks/protected-paths.ts')).parseProtectedPaths(texts, settings);
}

/** `shared` are the flags that the batch adds where a job has none. */
export async function checkJobs(jobs: Job[], shared: RawOptions, around: Surroundings): Promise<void> {
  const checked = new Set<string>();
  const isNew = (...facts: unknown[]): boolean => {
    const key = JSON.stringify(facts);
    if (checked.has(key)) return false;
    checked.add(key);
    return true;
  };
  for (const job of jobs) {
    for (const [key, texts] of Object.entries(job.flags) as [OptionKey, string[]][]) {
      if (!isNew(key, texts, job.setup.length)) continue;
      await checkAt(whereIs(job, key), () => checkValues(key, texts, job, around));
    }
    const flags = { ...shared, ...job.flags };
    if (!isNew(MODEL_KEYS.map((key) => flags[key]))) continue;
    const written = MODEL_KEYS.find((key) => job.template.values.get(key)?.texts && job.flags[key]);
    await (written ? checkAt(whereIs(job, written), () => checkModel(flags)) : checkModel(flags));
  }
}
