// Ties a run to this process: its signals, stdin, stdout, stderr and exit code.
import { outcome } from '../core/outcome.ts';
import type { Run } from '../core/run.ts';
import { exitCode } from '../core/status.ts';
import { waitFor } from '../core/time.ts';
import type { BatchLink } from '../processes/batch-link.ts';
import { flushOutput, isFlushed, watchForEndings } from '../processes/endings.ts';
import { type FrontEnd, type JobRequest, runJob } from '../session/run-job.ts';
import { type FailedStart, recordUnstarted } from '../session/unstarted.ts';
import { OPTIONS } from '../settings/options.ts';
import type { Host, RawOptions, Settings } from '../settings/settings.ts';
import { createProgress } from './progress.ts';
import { openStdin } from './stdin.ts';
import { Stdout } from './stdout.ts';

const FLUSH_MS = 2000;

async function connect(settings: Settings, ending: AbortSignal, batch: BatchLink | undefined): Promise<FrontEnd> {
  const progress = createProgress(settings);
  const stdout = new Stdout(settings.outputFormat, settings.includePartialMessages);
  settings.origin = batch?.origin;
  return {
    sharedLimit: batch?.checkBudget,
    askForOvertime: batch?.askForOvertime,
    openStdin: (note) => openStdin(settings, note),
    listener(event, run): void {
      batch?.onEvent(event, run);
      progress.onEvent(event, run);
      if (run.start) stdout.onEvent(event, run);
    },
    async handOver(run, fail): Promise<void> {
      progress.finish(run);
      const wasCutShort = ending.aborted;
      const printed = stdout.finish(run);
      try {
        if (await isFlushed(printed, ending)) await printed;
        else if (!wasCutShort) throw ending.reason;
      } catch (error) {
        // An answer that its reader never got is no success.
        process.stderr.write('The answer could not be printed.\n');
        await fail(error);
        progress.finish(run);
      }
      await flushOutput(ending);
    },
  };
}

/** Reports an error from before the start, as JSON and JUnit too where they were asked for. */
export async function reportUnstarted(error: unknown, given: Omit<FailedStart, keyof Host>): Promise<Run> {
  const run = await recordUnstarted(error, { ...given, cwd: '.', env: process.env });
  createProgress({ env: process.env }).finish(run);
  const format = OPTIONS.outputFormat.kind.parse(given.flags.outputFormat?.at(-1) ?? '') ?? 'text';
  await waitFor(new Stdout(format).finish(run), FLUSH_MS);
  return run;
}

/** Runs one job, and returns the exit code. */
export async function runPrintMode(
  flags: RawOptions,
  prompt: string | undefined,
  ending: AbortController,
  plan?: JobRequest['plan'],
): Promise<number> {
  const { env } = process;
  watchForEndings(ending);
  const batch = env.BOLDCREATE_BATCH_TICKET
    ? (await import('../processes/batch-link.ts')).joinBatch(env, ending)
    : undefined;
  // `performance.now()` counts from the start of the process.
  const request = { flags, prompt, cwd: '.', env, startedAt: 0, ending, plan };
  const run = await runJob({ ...request, connect: (settings) => connect(settings, ending.signal, batch) }).catch(
    (error) => reportUnstarted(error, { command: 'print', flags }),
  );
  batch?.tell({ ending: outcome(run) });
  return exitCode(outcome(run));
}
