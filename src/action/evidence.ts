import { outcome } from '../core/outcome.ts';
import { type Run, unstartedRun } from '../core/run.ts';
import type { Ending } from '../core/status.ts';
import { suddenEnding } from '../processes/own-command.ts';
import { type RunResult, toResult } from '../reports/result.ts';
import type { Source } from '../reports/stored/logs.ts';
import { readStoredRun, type StoredRun } from '../reports/stored/stored-run.ts';
import { type Environment, loadSettings } from '../settings/settings.ts';
import type { Mask } from '../text/mask.ts';
import { listWorkspaces, openHome } from '../workspace/workspace.ts';
import type { ChildEnd } from './child.ts';

/** All that is known of a run once it is over. */
export interface Evidence {
  result: RunResult;
  run: Run;
  source: Source;
  /** Whether print mode wrote the reports and the annotations itself. */
  isReported: boolean;
}

/** A workspace may be damaged or gone, and the outputs are owed all the same. */
function tryReading(folder: string, mask: Mask): StoredRun | undefined {
  try {
    return readStoredRun(folder, mask);
  } catch {
    return undefined;
  }
}

export function ofUnstarted(ending: Ending, mask: Mask): Evidence {
  const run = unstartedRun({ ...ending, reason: mask.hide(ending.reason) });
  return { result: toResult(run), run, source: { folder: undefined, mask }, isReported: false };
}

function ofResult(result: RunResult, mask: Mask): Evidence {
  const stored = result.workspace ? tryReading(result.workspace, mask) : undefined;
  if (stored && outcome(stored.run).status === result.status) return { ...stored, result, isReported: true };
  const bare = ofUnstarted({ status: result.status, reason: result.reason }, mask);
  return { ...bare, run: { ...bare.run, answer: result.result }, result, isReported: true };
}

async function findRunOf(pid: number | undefined, env: Environment, mask: Mask): Promise<StoredRun | undefined> {
  const home = openHome(await loadSettings({}, { cwd: '.', env }), () => {});
  // A file's time is coarser than the clock.
  const recent = listWorkspaces(home).filter(({ modifiedAt }) => modifiedAt > performance.timeOrigin - 2000);
  return recent.map(({ folder }) => tryReading(folder, mask)).find((stored) => stored?.run.start?.pid === pid);
}

/** From print mode's result or, where it was killed, from the transcript that it left. */
export async function gatherEvidence(end: ChildEnd, env: Environment, mask: Mask): Promise<Evidence> {
  if (end.result) return ofResult(end.result, mask);
  const ending = suddenEnding(end);
  const stored = await findRunOf(end.pid, env, mask).catch(() => undefined);
  if (!stored) return ofUnstarted(ending, mask);
  const run = { ...stored.run, hasEnded: true, faults: [ending, ...stored.run.faults] };
  return { result: toResult(run), run, source: stored.source, isReported: false };
}
