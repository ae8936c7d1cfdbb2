import fs from 'node:fs';
import path from 'node:path';
import { Cleanup } from '../core/cleanup.ts';
import { RunError } from '../core/errors.ts';
import type { CommandResult } from '../core/shell.ts';
import { copyLog } from '../reports/export/copy-log.ts';
import { label } from '../reports/wording.ts';
import { findSecrets } from '../safety/secrets.ts';
import { openContainment, openProcesses } from '../session/processes.ts';
import type { Settings } from '../settings/settings.ts';
import { tail } from '../text/cut.ts';
import { readExcerpt } from '../text/excerpt.ts';
import { formatDuration } from '../text/units.ts';
import { logFile, TASKS_FOLDER } from '../workspace/workspace.ts';

const LAST_WORDS = { whole: 300, head: 0, tail: 300 };

interface SetupContext {
  /** The job's own, in its copy of the tree. */
  settings: Settings;
  /** A folder for the raw output, which is deleted. */
  workspace: string;
  log: string;
  signal: AbortSignal;
}

function describeFailure({ timedOut, exitCode }: CommandResult, timeoutMs: number): string {
  if (timedOut) return `ran out of time after ${formatDuration(timeoutMs)}`;
  return exitCode === null ? 'was stopped' : `failed with exit ${exitCode}`;
}

/**
 * Runs a job's setup as --verify would run: with no model key, and with nothing left behind. In a sandbox it has the
 * network, since installing is what it is for. Throws a `RunError` unless every command succeeds.
 */
export async function runSetup(commands: string[], { settings, workspace, log, signal }: SetupContext): Promise<void> {
  fs.mkdirSync(path.join(workspace, TASKS_FOLDER), { recursive: true });
  const secrets = await findSecrets(settings);
  const whole = path.join(workspace, 'setup.log');
  const failure = new AbortController();
  const cleanup = new Cleanup();
  const processes = await openProcesses({
    settings: { ...settings, sandboxNetwork: true },
    workspace,
    secrets,
    cleanup,
    containment: openContainment(settings, workspace, cleanup).containment,
    warn: (text) => fs.appendFileSync(whole, `${text}\n`),
    onFailure: (error) => failure.abort(error),
  });
  const stop = (): void => failure.abort(signal.reason);
  signal.addEventListener('abort', stop);
  try {
    for (const [at, command] of commands.entries()) {
      signal.throwIfAborted();
      fs.appendFileSync(whole, `$ ${command}\n`);
      const ended = await processes.runCommand(command, { timeoutMs: settings.timeout, signal: failure.signal });
      const output = logFile(workspace, `check-${at + 1}`);
      for await (const chunk of fs.createReadStream(output)) fs.appendFileSync(whole, chunk);
      failure.signal.throwIfAborted();
      if (ended.exitCode === 0) continue;
      const how = describeFailure(ended, settings.timeout);
      const { mask } = secrets;
      const said = label(tail(readExcerpt(output, LAST_WORDS, mask).text, LAST_WORDS.whole), LAST_WORDS.whole);
      const reason = `The setup "${label(mask.hide(command), 100)}" ${how}; see setup.log.${said && ` It ended: ${said}`}`;
      throw new RunError({ status: ended.timedOut ? 'incomplete' : 'failed', reason });
    }
  } finally {
    signal.removeEventListener('abort', stop);
    await processes.close();
    if (fs.existsSync(whole)) await copyLog(whole, log, secrets.mask, () => signal.aborted);
    fs.rmSync(workspace, { recursive: true, force: true });
  }
}
