// A job is print mode in a process of its own, which contains its own tasks. The batch does not put it in a part of its
// own tag range: a sweep from above would cut short the grace of the job's tasks and the writing of its reports.

import { type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { endingOf } from '../core/errors.ts';
import { parseObject } from '../core/json.ts';
import type { Exit } from '../core/spawn.ts';
import { LONGEST_SAVING_MS, waitFor } from '../core/time.ts';
import { type JobNews, LIFELINE, type Ticket } from '../processes/batch-link.ts';
import { printModeArguments } from '../processes/own-command.ts';
import { flagName, OPTIONS, type OptionKey } from '../settings/options.ts';
import type { Environment, RawOptions } from '../settings/settings.ts';
import { JOB_FILES } from '../workspace/batch-folder.ts';

interface JobProcess {
  flags: RawOptions;
  cwd: string;
  env: Environment;
  /** The job's folder, which takes its stdout and stderr. */
  folder: string;
  ticket: Ticket;
  ledger: number;
  /** The batch's watchdog deletes the copies once this is closed, so each job holds it open until it has ended. */
  watchdog: Writable | undefined;
  copiesLock: number | undefined;
  timeoutMs: number;
  signal: AbortSignal;
}

/** Enough for a job's tasks to have their grace and for its patch and reports, and still within the batch's five seconds. */
const LAST_CHANCE_MS = 4200;

function toArguments(flags: RawOptions): string[] {
  return (Object.entries(flags) as [OptionKey, string[]][]).flatMap(([key, texts]) =>
    texts.map((text) => `--${flagName(key)}=${OPTIONS[key].kind.placeholder ? text : text.toLowerCase()}`),
  );
}

/** A job that never started has no `workspace`, and one that was killed no `ending`. */
export type JobEnd = Exit & JobNews;

/** Runs a job to its end. */
export async function runJobProcess(job: JobProcess): Promise<JobEnd> {
  const { cwd, folder, signal } = job;
  signal.throwIfAborted();
  const outputs = [JOB_FILES.stdout, JOB_FILES.stderr].map((name) => fs.openSync(path.join(folder, name), 'w'));
  const child = spawn(process.execPath, printModeArguments(toArguments(job.flags)), {
    cwd,
    env: { ...job.env, BOLDCREATE_BATCH_TICKET: JSON.stringify(job.ticket) },
    stdio: [
      'ignore',
      ...outputs,
      'pipe',
      job.ledger,
      job.watchdog ?? 'ignore',
      job.copiesLock ?? 'ignore',
    ] as StdioOptions,
    // A terminal's Ctrl-C then comes once, by way of the batch.
    detached: true,
    windowsHide: true,
  });
  for (const descriptor of outputs) fs.closeSync(descriptor);
  let news = '';
  const lifeline = child.stdio?.[LIFELINE] as Readable | undefined;
  lifeline
    ?.on('error', () => {})
    .setEncoding('utf8')
    .on('data', (text) => {
      news += text;
    });
  const readNews = (): JobNews => Object.assign({}, ...news.split('\n').map((line) => parseObject(line)));
  const closed = once(child, 'close');
  // A job keeps its own time limit, unless something has frozen it.
  let end = await waitFor(closed, job.timeoutMs + LAST_CHANCE_MS, signal);
  if (end === 'timeout' && readNews().isSaving) end = await waitFor(closed, LONGEST_SAVING_MS, signal);
  if (end !== 'settled') {
    child.kill((signal.aborted && endingOf(signal.reason).signal) || 'SIGTERM');
    child.kill('SIGCONT');
    if ((await waitFor(closed, LAST_CHANCE_MS)) !== 'settled') child.kill('SIGKILL');
  }
  const [code, endedBy] = await closed;
  return { code, signal: endedBy, ...readNews() };
}
