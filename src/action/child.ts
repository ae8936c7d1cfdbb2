import { once } from 'node:events';
import path from 'node:path';
import readline from 'node:readline';
import type { Readable } from 'node:stream';
import { endingOf } from '../core/errors.ts';
import type { Exit } from '../core/spawn.ts';
import { waitFor } from '../core/time.ts';
import { Containment } from '../processes/containment.ts';
import { printModeArguments } from '../processes/own-command.ts';
import type { RunResult } from '../reports/result.ts';
import type { Environment } from '../settings/settings.ts';
import { defuse } from '../text/defuse.ts';
import type { CommandLine } from './command-line.ts';

/** Print mode needs up to 5 s after a signal, and GitHub sends its second after 7.5 s. */
const CANCEL_PATIENCE_MS = 5500;
const LAST_OUTPUT_MS = 1000;

export interface ChildEnd extends Exit {
  pid: number | undefined;
  /** Missing where print mode did not get to its own end. */
  result: RunResult | undefined;
}

function parseResult(line: string, { code }: Exit): RunResult | undefined {
  try {
    const result: RunResult = JSON.parse(line);
    return result.type === 'result' && result.exit_code === code ? result : undefined;
  } catch {
    return undefined;
  }
}

/** Runs print mode, contained as a command is: whichever of the two is killed, nothing is left running. */
export async function runChild(
  commandLine: CommandLine,
  env: Environment,
  folder: string,
  cancel: AbortSignal,
): Promise<ChildEnd> {
  const format = commandLine.given('outputFormat')?.toLowerCase() ?? 'text';
  const isText = format === 'text';
  const flags = [...commandLine.flags, `--output-format=${isText ? 'json' : format}`];
  const argv = [process.execPath, ...printModeArguments(flags, commandLine.command)];
  const containment = new Containment(env, path.join(folder, 'scratch'));
  try {
    const { child, exited } = await containment.spawn(argv, {
      env,
      cwd: commandLine.cwd,
      stdio: ['ignore', 'pipe', 2],
    });
    let lastLine = '';
    const lines = readline.createInterface({ input: child.stdout as Readable }).on('line', (line) => {
      lastLine = line;
      if (!isText) process.stdout.write(`${line}\n`);
    });
    const drained = once(lines, 'close');
    if ((await waitFor(exited, Infinity, cancel)) === 'aborted') {
      child.kill(endingOf(cancel.reason).signal ?? 'SIGTERM');
      if ((await waitFor(exited, CANCEL_PATIENCE_MS)) === 'timeout') child.kill('SIGKILL');
    }
    const exit = await exited;
    await waitFor(drained, LAST_OUTPUT_MS);
    const result = parseResult(lastLine, exit);
    if (isText && result?.result) process.stdout.write(`${defuse(result.result).trimEnd()}\n`);
    return { ...exit, pid: child.pid, result };
  } finally {
    await containment.close();
  }
}
