import fs from 'node:fs';
import type { Cleanup } from '../core/cleanup.ts';
import { waitFor } from '../core/time.ts';
import { checkReportPaths } from '../reports/write-reports.ts';
import type { Settings } from '../settings/settings.ts';
import { openHome, type Workspace } from '../workspace/workspace.ts';
import { chooseWorkspace } from './resume.ts';
import type { Session } from './session.ts';

export interface StartSetup {
  /** Aborted when the start must be given up. `whyStopped` then gives the error to throw. */
  signal: AbortSignal;
  whyStopped(): unknown;
  cleanup: Cleanup;
  warn(text: string): void;
  /** `settings` name the home that is really in use. */
  open(settings: Settings, workspace: Workspace): Promise<Session>;
}

/** All that can be a usage error. If the run does not start, it leaves no workspace. */
export async function startSession(given: Settings, setup: StartSetup): Promise<Session> {
  const { cleanup } = setup;
  const settings = { ...given, home: openHome(given, setup.warn) };
  if (settings.lock) cleanup.add(await (await import('../workspace/lock.ts')).takeLock(settings, settings.lock));
  // Only now, since this clears the targets, and they may belong to a run that holds the lock.
  checkReportPaths(settings);
  const workspace = await chooseWorkspace(settings, cleanup, setup.warn);
  try {
    const opening = setup.open(settings, workspace);
    if ((await waitFor(opening, Infinity, setup.signal)) === 'aborted') throw setup.whyStopped();
    return await opening;
  } catch (error) {
    await cleanup.run();
    if (workspace.isNew) fs.rmSync(workspace.folder, { recursive: true, force: true });
    throw error;
  }
}
