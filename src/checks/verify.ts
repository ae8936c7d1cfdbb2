import path from 'node:path';
import type { RunContext } from '../agent/capability.ts';
import type { Checked } from '../core/events.ts';
import type { CommandResult } from '../core/shell.ts';
import { startStopwatch } from '../core/time.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { realPath } from '../disk/real-path.ts';
import type { Settings } from '../settings/settings.ts';
import { oneLine } from '../text/cut.ts';
import { formatDuration } from '../text/units.ts';
import { differingFiles, listFiles, readStates } from './file-states.ts';
import { findOwnOutputs } from './own-outputs.ts';

function describeFailure({ exitCode, timedOut }: CommandResult, timeoutMs: number): string {
  if (timedOut) return `did not end within ${formatDuration(timeoutMs)}; make it faster, or raise --verify-timeout`;
  if (exitCode === null) return 'could not start, was killed or printed too much; see its output';
  return `failed with exit code ${exitCode}; see its output`;
}

async function runOne(command: string, timeoutMs: number, deps: RunContext): Promise<Checked> {
  const { emit, mask, runCommand, signal } = deps;
  const title = oneLine(mask.hide(command), 120);
  emit({ type: 'note', level: 'info', text: `Checking: ${title}` });
  const elapsed = startStopwatch();
  const result = await runCommand(command, { timeoutMs, signal });
  const { exitCode, timedOut, output } = result;
  // A check that the end of the run cut short has no verdict.
  signal.throwIfAborted();
  const passed = exitCode === 0 && !timedOut;
  const reason = passed ? undefined : `The check "${title}" ${describeFailure(result, timeoutMs)}.`;
  return emit({
    type: 'check',
    kind: 'verify',
    name: command,
    passed,
    reason,
    output,
    duration_ms: elapsed(),
  });
}

/** Notes the state of the folder. The function that it returns says, once, whether that has changed. */
async function watchFolder(
  settings: Settings,
  { git, workspace, signal }: RunContext,
): Promise<() => Promise<boolean>> {
  const root = findRepositoryRoot(settings.cwd);
  const leavesOut = findOwnOutputs(settings, workspace);
  if (root) {
    const { takeSnapshot } = await import('../git/snapshot.ts');
    const store = realPath(path.join(workspace, 'verified'));
    const snapshot = await takeSnapshot({ git, root, store, leavesOut, signal });
    return async () => (await snapshot.changes(signal).finally(snapshot.remove)).paths.length > 0;
  }
  const read = async (): Promise<Map<string, string>> => {
    const files = (await listFiles([settings.cwd], signal)).filter((file) => !leavesOut(file));
    return readStates(files, signal);
  };
  const before = await read();
  return async () => differingFiles(before, await read()).length > 0;
}

/** Runs every command, and gives the checks that failed. */
export async function runVerify(commands: string[], settings: Settings, deps: RunContext): Promise<Checked[]> {
  const runAll = async (some: string[]): Promise<Checked[]> => {
    const checks: Checked[] = [];
    for (const command of some) checks.push(await runOne(command, settings.verifyTimeout, deps));
    return checks.filter(({ passed }) => !passed);
  };
  const failures = await runAll(commands.slice(0, 1));
  // A later command, such as a formatter, may change what an earlier one passed on. In doubt, it is taken to have.
  const mayGoStale = commands.length > 1 && failures.length === 0;
  const assumeChanged = async (): Promise<boolean> => true;
  const hasChanged = mayGoStale && (await watchFolder(settings, deps).catch(() => assumeChanged));
  failures.push(...(await runAll(commands.slice(1))));
  const isStale = hasChanged && (await hasChanged().catch(assumeChanged));
  deps.signal.throwIfAborted();
  if (!isStale || failures.length > 0) return failures;
  deps.emit({ type: 'note', level: 'info', text: 'A check changed the folder, so the earlier ones run again.' });
  return runAll(commands.slice(0, -1));
}
