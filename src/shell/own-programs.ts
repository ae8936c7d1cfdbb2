import fs from 'node:fs';
import { messageOf } from '../core/errors.ts';
import type { ProgramResult, RunProgram } from '../core/shell.ts';
import type { Spawn } from '../core/spawn.ts';
import { waitFor } from '../core/time.ts';
import type { Task, TaskResult } from '../tasks/task.ts';
import { ownTaskTable } from './own-commands.ts';

const LARGEST_OUTPUT_MB = 16;
const SIZE_POLL_MS = 100;

type Options = Parameters<RunProgram>[1];

/** Its streams are files, since /dev/stdin and /dev/stderr cannot be opened where they are Node's sockets. */
async function work(
  task: Task,
  argv: string[],
  options: Options,
  launch: Spawn,
  result: ProgramResult,
): Promise<TaskResult> {
  const { cwd, env, input } = options;
  const [inputFile, outputFile] = [`${task.log}.in`, `${task.log}.out`];
  fs.writeFileSync(inputFile, input, { mode: 0o600 });
  const stdio: [number, number, number] = [
    fs.openSync(inputFile, 'r'),
    fs.openSync(outputFile, 'a', 0o600),
    fs.openSync(task.log, 'a'),
  ];
  const isTooLong = (): boolean => stdio.slice(1).some((fd) => fs.fstatSync(fd).size > LARGEST_OUTPUT_MB * 2 ** 20);
  const watch = setInterval(() => isTooLong() && void task.stop('log_limit'), SIZE_POLL_MS);
  try {
    const { exited, stop } = await launch(argv, { cwd, env, stdio });
    await waitFor(exited, Infinity, task.signal);
    await stop();
    if (isTooLong()) throw new Error(`It printed over ${LARGEST_OUTPUT_MB} MB.`);
    result.exitCode = task.signal.aborted ? null : (await exited).code;
    [result.stdout, result.stderr] = [fs.readFileSync(outputFile, 'utf8'), fs.readFileSync(task.log, 'utf8')];
  } catch (error) {
    result.stderr = messageOf(error);
  } finally {
    clearInterval(watch);
    for (const fd of stdio) fs.closeSync(fd);
    for (const file of [inputFile, outputFile, task.log]) fs.rmSync(file, { force: true });
  }
  return { state: result.exitCode === 0 ? 'done' : 'failed', exit_code: result.exitCode, output: '' };
}

/** For programs that are asked a question, such as hooks. Nothing that one starts outlives it. */
export function createRunProgram(launch: Spawn, nameLog: () => string): RunProgram {
  return async (argv, options) => {
    const result: ProgramResult = { exitCode: null, timedOut: false, stdout: '', stderr: '' };
    const task = ownTaskTable(nameLog).start(
      {
        kind: 'command',
        title: argv.join(' '),
        state: 'running',
        owner: 'main',
        call_id: '',
        started_as: 'foreground',
      },
      (self) => work(self, argv, options, launch, result),
    );
    result.timedOut = (await waitFor(task.ended, options.timeoutMs, options.signal)) === 'timeout';
    await task.stop('checks');
    return result;
  };
}
