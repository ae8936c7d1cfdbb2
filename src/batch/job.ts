// Makes the jobs that will run from those in the file: one for each item, with every value filled in and checked.
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import type { Option } from '../settings/options.ts';
import { parseOption, type RawOptions } from '../settings/settings.ts';
import { readUserFile, type Warn } from '../settings/user-files.ts';
import { formatCount } from '../text/units.ts';
import { findItems, type ListFolder } from './each.ts';
import { putItemInCommand } from './item-in-command.ts';
import type { JobTemplate, Written } from './job-file.ts';
import { hasItem, ITEM, type JobKey, takesJson } from './job-keys.ts';

export interface Job {
  name: string;
  prompt: string;
  setup: string[];
  flags: RawOptions;
  template: JobTemplate;
}

/** The flags that name a file to write. Their paths are from the user's working folder, since a copy does not last. */
export const OUTPUT_KEYS = ['junit', 'sarif', 'codeQuality', 'patch'] as const;

const MOST_JOBS = 50_000;
/** Linux takes no longer argument. */
const LONGEST_FLAG_BYTES = 128_000;

/** Puts the place in the file before whatever is wrong there. */
export async function checkAt<T>(where: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${where}: ${error.message}`) : error;
  }
}

function fill(key: JobKey, text: string, item: string | undefined): string {
  if (!hasItem(text)) return text;
  if (item === undefined) throw new UsageError('{{item}} stands for an item of each, and this job has no each.');
  if (key === 'setup' || key === 'verify') return putItemInCommand(text, item);
  if ((key === 'allowedTools' || key === 'disallowedTools') && /[(),*\n]/.test(item)) {
    throw new UsageError(
      `The item ${JSON.stringify(item)} would change the meaning of this rule. Leave it out of each.`,
    );
  }
  if (key === 'settings' && /^\s*\{(?!\{)/.test(text)) {
    throw new UsageError('{{item}} cannot stand in the JSON of settings, where it could change a rule or a hook.');
  }
  const isJson = takesJson(key) && /^\s*\{(?!\{)/.test(text);
  return text.replace(ITEM, () => (isJson ? JSON.stringify(item).slice(1, -1) : item));
}

function fillAndCheck({ field, texts }: Written, item: string | undefined): string[] {
  const filled = texts.map((text) => fill(field.key, text, item));
  const value = parseOption(field as Option & Written['field'], filled, field.name);
  if (field.key === 'stdin' && value) throw new UsageError('A job has no stdin. Use input-file.');
  if (field.key !== 'prompt' && filled.some((text) => Buffer.byteLength(text) > LONGEST_FLAG_BYTES)) {
    throw new UsageError(`${field.name} is over ${formatCount(LONGEST_FLAG_BYTES)} bytes. Put it in a file.`);
  }
  return filled;
}

async function makeJob(template: JobTemplate, item: string | undefined, warn?: Warn): Promise<Job> {
  const { values, where } = template;
  const filled: Partial<Record<JobKey, string[]>> = {};
  for (const [key, written] of values) {
    if (key !== 'each') filled[key] = await checkAt(written.where, () => fillAndCheck(written, item));
  }
  // The batch sets `print` and `stdin` itself, so they stay out of the flags.
  const {
    name: [name] = [],
    prompt: [text] = [],
    promptFile: [file] = [],
    setup = [],
    print,
    stdin,
    ...flags
  } = filled;
  if (name === undefined) throw new UsageError(`${where}: This job needs a name.`);
  if (text && file) throw new UsageError(`${where}: Give a prompt or a prompt-file, not both.`);
  const readPrompt = async (): Promise<string> => {
    const written = await readUserFile(file ?? '', 'prompt-file', warn);
    return item === undefined ? written : fill('prompt', written, item);
  };
  const prompt = file ? await checkAt(values.get('promptFile')?.where ?? where, readPrompt) : text;
  if (!prompt?.trim()) throw new UsageError(`${where}: The job "${name}" needs a prompt, or a prompt-file with one.`);
  const isNamedAfterItem = item === undefined || values.get('name')?.texts.some(hasItem);
  return { name: isNamedAfterItem ? name.trim() : `${name.trim()}:${item}`, prompt, setup, flags, template };
}

export function whereIs({ template }: Job, key: JobKey): string {
  return template.values.get(key)?.where ?? template.where;
}

/** No two jobs may have one name, write one file or hold one lock. */
function checkDistinct(jobs: Job[]): void {
  const owners = new Map<string, Job>();
  const claim = (job: Job, key: JobKey, what: string): void => {
    const other = owners.get(what)?.template.where;
    owners.set(what, job);
    if (other) throw new UsageError(`${whereIs(job, key)}: Two jobs have ${what} (see ${other}). Give each its own.`);
  };
  for (const job of jobs) {
    claim(job, 'name', `the name "${job.name}"`);
    for (const lock of job.flags.lock ?? []) claim(job, 'lock', `the lock "${lock}"`);
    for (const key of OUTPUT_KEYS) {
      for (const file of job.flags[key] ?? []) claim(job, key, `the output ${path.resolve(file)}`);
    }
  }
}

/** `overrides` are the flags of the command line, which win over the file. */
export async function makeJobs(
  templates: JobTemplate[],
  list: ListFolder,
  overrides: RawOptions,
  warn?: Warn,
): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const template of templates) {
    const each = template.values.get('each');
    for (const item of each ? findItems(each, list) : [undefined]) {
      const job = await makeJob(template, item, warn);
      Object.assign(job.flags, overrides);
      jobs.push(job);
      if (jobs.length > MOST_JOBS) {
        throw new UsageError(`${template.where}: There are over ${formatCount(MOST_JOBS)} jobs. Split the file.`);
      }
    }
  }
  checkDistinct(jobs);
  return jobs;
}
