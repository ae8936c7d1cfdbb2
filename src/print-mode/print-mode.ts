import { outcome } from '../core/outcome.ts';
import { emptyRun } from '../core/run.ts';
import { exitCode } from '../core/status.ts';
import { waitFor } from '../core/time.ts';
import { isFlushed, watchForEndings } from '../processes/endings.ts';
import { keepFootprintSmall } from '../processes/footprint.ts';
import { preloadReports } from '../reports/write-reports.ts';
import { readFolderVariables } from '../safety/folder-secrets.ts';
import { openSession } from '../session/open-session.ts';
import { closeSession, recordFault, type Session, saveReports } from '../session/session.ts';
import { startSession } from '../session/start.ts';
import { loadSettings, type RawOptions, type Settings } from '../settings/settings.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Deadline, inTime } from './deadline.ts';
import { readJob, toMessages } from './input.ts';
import { createProgress, type Progress } from './progress.ts';
import { Stdout } from './stdout.ts';

/** A model that has not answered by now leaves time to load what comes next. */
const WARM_UP_AFTER_MS = 150;
const LONG_RUN_STEPS = 50;
const HEARTBEAT_MS = 25_000;

interface Front {
  settings: Settings;
  ending: AbortController;
  deadline: Deadline;
  progress: Progress;
  stdout: Stdout;
}

function start({ settings, ending, deadline, progress, stdout }: Front, prompt: string | undefined): Promise<Session> {
  const say =
    (level: 'info' | 'warning') =>
    (text: string): void =>
      progress.onEvent({ type: 'note', level, text, at: Date.now() }, emptyRun(Date.now()));
  const open = async (homed: Settings, workspace: Workspace): Promise<Session> => {
    const isBatchJob = settings.env.BOLDCREATE_BATCH_TICKET;
    const batch = isBatchJob ? (await import('../processes/batch-link.ts')).joinBatch(settings.env, ending) : undefined;
    // A job's copy of the tree lacks the env files that git ignores, but their secrets are still within its reach.
    if (batch) settings.envFiles.push(...(await readFolderVariables(batch.origin)));
    const heartbeat = setInterval(say('info'), HEARTBEAT_MS, 'Still waiting for the end of the input.');
    const job = await readJob(settings, prompt, workspace.folder, say('info')).finally(() => clearInterval(heartbeat));
    const session = await openSession({
      settings: homed,
      workspace,
      ending,
      work: deadline.work,
      hasCutInput: job.data.some(({ text }) => text === undefined),
      sharedLimit: batch?.checkBudget,
      listener(event, run) {
        if (run.steps === LONG_RUN_STEPS) keepFootprintSmall();
        batch?.onEvent(event, run);
        progress.onEvent(event, run);
        stdout.onEvent(event, run);
      },
    });
    for (const { kind, text, ...input } of toMessages(job, session.mask)) session.main.tell(kind, text, input);
    return session;
  };
  const whyStopped = (): unknown => deadline.reason;
  return startSession(settings, { signal: deadline.work, whyStopped, warn: say('warning'), open });
}

/** An answer that its reader never got is no success, so the reports are then written again. */
async function handOver(session: Session, { stdout, ending, progress }: Front): Promise<void> {
  const wasCutShort = ending.signal.aborted;
  const printed = stdout.finish(session.run);
  try {
    if (await isFlushed(printed)) await printed;
    else if (!wasCutShort) throw ending.signal.reason;
  } catch (error) {
    recordFault(session, error);
    process.stderr.write('The answer could not be printed.\n');
    await saveReports(session, () => true);
    progress.finish(session.run);
  }
}

/** Runs one job, and returns the exit code. It throws only where the run never started. */
export async function runPrintMode(flags: RawOptions, prompt: string | undefined): Promise<number> {
  const ending = watchForEndings();
  const settings = await inTime(loadSettings(flags), flags, ending.signal);
  const front: Front = {
    settings,
    ending,
    deadline: new Deadline(settings.timeout, ending),
    progress: createProgress(settings),
    stdout: new Stdout(settings.outputFormat),
  };
  const session = await start(front, prompt);
  setTimeout(() => Promise.allSettled([preloadReports(), session.equipment.shell.prepare()]), WARM_UP_AFTER_MS);

  const job = front.deadline.runJob(session);
  await waitFor(job, Infinity, ending.signal);
  await closeSession(session, job, ending.signal, front.deadline.cutOff);
  front.progress.finish(session.run);
  await handOver(session, front);
  return exitCode(outcome(session.run));
}
