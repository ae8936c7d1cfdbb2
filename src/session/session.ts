import type { Agent } from '../agent/agent.ts';
import type { Capability, RunContext } from '../agent/capability.ts';
import type { ChangeTracker } from '../checks/changes.ts';
import { endingOf } from '../core/errors.ts';
import { waitFor } from '../core/time.ts';
import type { HelperWait } from '../helpers/helper-wait.ts';
import type { Project } from '../project/project.ts';
import { prepareExport, writeReports } from '../reports/write-reports.ts';
import type { Approvals } from '../safety/approvals.ts';
import { withLastChance } from './last-chance.ts';
import type { Processes } from './processes.ts';

/** Time for stopped work to record its results, once its processes are gone. */
const LAST_RESULTS_MS = 300;

/** A run that has started. Both front ends drive one of these. */
export interface Session extends RunContext {
  main: Agent;
  wait: HelperWait;
  approvals: Approvals;
  capabilities: Capability[];
  changes: ChangeTracker;
  processes: Processes;
  project: Project;
}

export function recordFault({ emit, run }: Session, error: unknown): void {
  const ending = endingOf(error);
  if (!run.faults.some(({ reason }) => reason === ending.reason)) emit({ type: 'fault', ...ending });
}

/** Writes every report. One that cannot be written is a fault, which the others must then tell. */
export async function saveReports(session: Session, isHurried: () => boolean): Promise<void> {
  const { run, settings, workspace: folder, mask } = session;
  const write = (): Promise<void> => writeReports(run, settings, { folder, mask, isHurried });
  await write().catch((error) => {
    session.emit({ type: 'fault', ...endingOf(error), status: 'internal_error' });
    return write().catch(() => {});
  });
}

/**
 * The one way to end: stops everything, gives the last verdicts and writes the reports. `work` is what the front end
 * last asked of the agent, and `ending` holds the error that cut the run short, if one did.
 * `hurry` leaves the last checks a short while, and `hardDeadline` ends them.
 */
export async function closeSession(
  session: Session,
  work: Promise<unknown>,
  ending: AbortSignal,
  { hurry = ending, hardDeadline }: { hurry?: AbortSignal; hardDeadline?: AbortSignal } = {},
): Promise<void> {
  const { tasks, processes, capabilities, emit, warn } = session;
  const fault = (error: unknown): void => recordFault(session, error);
  const closed = processes.endWork().catch(fault);
  const stopped = tasks.stop(tasks.live(), 'exit');
  await closed;
  await waitFor(Promise.allSettled([work, stopped]), LAST_RESULTS_MS);
  for (const task of tasks.live()) task.abandon();
  if (!ending.aborted) await session.changes.update();
  await withLastChance(hurry, hardDeadline, async (lastChance) => {
    for (const each of capabilities) await each.finish?.(ending.aborted, lastChance).catch(fault);
  });
  await processes.close().catch(fault);
  const wasCutShort = ending.aborted;
  if (wasCutShort) fault(ending.reason);
  prepareExport(session.settings, warn);
  emit({ type: 'run_ended' });
  await saveReports(session, () => ending.aborted);
  if (wasCutShort || !ending.aborted) return;
  // An ending that came while the reports were written may have shortened them, so they must tell of it.
  fault(ending.reason);
  await saveReports(session, () => true);
}
