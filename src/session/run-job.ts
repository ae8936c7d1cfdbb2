// One unattended run, from its flags to its reports. Print mode and the library are adapters over it.
import type { Capability, RunContext } from '../agent/capability.ts';
import type { CheckLimits } from '../agent/limits.ts';
import { Cleanup } from '../core/cleanup.ts';
import type { Note } from '../core/events.ts';
import { emptyRun, type Run } from '../core/run.ts';
import { startTimer, waitFor } from '../core/time.ts';
import type { Tool } from '../core/tool.ts';
import { trustInCi } from '../git/foreign-checkout.ts';
import { expandPrompt } from '../project/open-project.ts';
import { preloadReports } from '../reports/write-reports.ts';
import { type Host, loadSettings, type RawOptions, type Settings } from '../settings/settings.ts';
import type { Chunks } from '../text/decode.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Deadline, withDeadline } from './deadline.ts';
import type { Listener } from './event-stream.ts';
import { readJob, toMessages } from './input.ts';
import { openSession } from './open-session.ts';
import { closeSession, recordFault, type Session, saveReports } from './session.ts';
import { startSession } from './start.ts';

/** A model that has not answered by now leaves time to load what comes next. */
const WARM_UP_AFTER_MS = 150;
const HEARTBEAT_MS = 25_000;

/** A run's ties to whoever started it. */
export interface FrontEnd {
  /** It also gets notes from before the start, with an empty run. */
  listener: Listener;
  openStdin(note: (text: string) => void): Promise<Chunks | undefined>;
  sharedLimit?: CheckLimits;
  /** Given where the tree goes with the run, so that the patch must be written even past the time limit. Only its signal hurries that. */
  askForOvertime?(): AbortSignal;
  /** Delivers the result while the deadline still holds. `fail` turns the run red, and writes its reports again. */
  handOver?(run: Run, fail: (error: unknown) => Promise<void>): Promise<void>;
}

export interface PlanSetup {
  workspace: string;
  signal: AbortSignal;
  cleanup: Cleanup;
  note(text: string): void;
}

/** What a front end that works out its own job makes of a run. */
export interface Plan {
  settings: Settings;
  /** For where the user gave none. */
  usualPrompt?: string;
  open?(context: RunContext): Capability;
}

export interface JobRequest extends Host {
  flags: RawOptions;
  prompt: string | undefined;
  /** By `performance.now()`. --timeout counts from here. */
  startedAt: number;
  /** Whoever aborts it gives the error that says how the run ends. */
  ending: AbortController;
  customTools?: Tool[];
  plan?(settings: Settings, setup: PlanSetup): Promise<Plan>;
  connect(settings: Settings): FrontEnd | Promise<FrontEnd>;
}

function start(
  given: Settings,
  request: JobRequest,
  front: FrontEnd,
  deadline: Deadline,
  cleanup: Cleanup,
): Promise<Session> {
  const { startedAt, ending, customTools } = request;
  const { listener, sharedLimit } = front;
  const say = (level: Note['level'], text: string): void => listener({ type: 'note', level, text, at: 0 }, emptyRun(0));
  const note = (text: string): void => say('info', text);
  const open = async (chosen: Settings, workspace: Workspace): Promise<Session> => {
    const plan = await request.plan?.(chosen, { workspace: workspace.folder, signal: deadline.work, cleanup, note });
    const settings = plan?.settings ?? chosen;
    const prompt = request.prompt ?? (settings.promptFile ? undefined : plan?.usualPrompt);
    const heartbeat = setInterval(note, HEARTBEAT_MS, 'Still waiting for the end of the input.');
    cleanup.add(() => clearInterval(heartbeat));
    const job = await readJob(settings, prompt, workspace.folder, note, () => front.openStdin(note));
    clearInterval(heartbeat);
    const hasCutInput = job.data.some(({ text }) => text === undefined);
    const parts = { startedAt, ending, cleanup, listener, customTools, hasCutInput, sharedLimit };
    const session = await openSession({ settings, workspace, work: deadline.work, openOwn: plan?.open, ...parts });
    if (job.data.length > 0 || session.capabilities.some(({ input }) => input)) await session.refreshSecrets();
    job.prompt = await expandPrompt(session.project, job.prompt, session);
    for (const { kind, text, ...input } of toMessages(job, session.mask)) session.main.tell(kind, text, input);
    for (const { input } of session.capabilities) if (input) session.main.tell('input', input);
    return session;
  };
  const warn = (text: string): void => say('warning', text);
  return startSession(given, { signal: deadline.work, whyStopped: () => deadline.reason, cleanup, warn, open });
}

/** Runs a job to its end, and gives back all that it opened. It throws only where the run never started. */
export async function runJob(request: JobRequest): Promise<Run> {
  const { flags, startedAt, ending } = request;
  const cleanup = new Cleanup();
  try {
    const settings = await withDeadline(loadSettings(flags, request), flags, startedAt, ending.signal);
    settings.env = trustInCi(settings);
    const deadline = new Deadline(settings.timeout, startedAt, ending, cleanup);
    const front = await request.connect(settings);
    const session = await start(settings, request, front, deadline, cleanup);
    const warmUp = (): void => void Promise.allSettled([preloadReports(), session.processes.shell.prepare()]);
    const cancelWarmUp = startTimer(WARM_UP_AFTER_MS, warmUp);
    const job = deadline.settleInTime(session);
    await waitFor(job, Infinity, ending.signal);
    cancelWarmUp();
    const overtime = settings.patch ? front.askForOvertime?.() : undefined;
    const limits = overtime ? { hurry: overtime } : { hardDeadline: deadline.hardDeadline };
    await closeSession(session, job, ending.signal, limits);
    await front.handOver?.(session.run, (error) => {
      recordFault(session, error);
      return saveReports(session, () => true);
    });
    return session.run;
  } finally {
    await cleanup.run();
  }
}
