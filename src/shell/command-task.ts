import fs from 'node:fs';
import { messageOf } from '../core/errors.ts';
import type { ReadOnlyTerms } from '../core/tool.ts';
import type { Task, TaskResult } from '../tasks/task.ts';
import type { TaskSpec, TaskTable } from '../tasks/task-table.ts';
import { readExcerpt } from '../text/excerpt.ts';
import type { Mask } from '../text/mask.ts';
import { noteMissingScanner } from './missing-scanner.ts';
import type { OutputLog } from './output-log.ts';
import type { Refusal } from './sandbox-refusal.ts';
import type { CommandEnd, ShellRunner } from './shell-runner.ts';
import { showOutput } from './shown-output.ts';

export interface CommandDeps {
  shell: ShellRunner;
  tasks: TaskTable;
  mask: Mask;
}

interface Command {
  command: string;
  isListed: boolean;
  readOnly?: ReadOnlyTerms;
  /** It was a sandbox that stopped it. */
  onRefused?(refusal: Refusal): void;
  /** The runner's own: only exit 0 is a success, and the log is kept. */
  isCheck: boolean;
}

type CommandJob = CommandDeps & Command;

interface StartedCommand {
  task: Task;
  /** Resolves once the process is there, or could not be had. */
  started: Promise<void>;
  /** What there is to show of it, once the task has ended. */
  output(): string;
}

async function judge(end: CommandEnd, { command, mask, isCheck }: CommandJob, log: string): Promise<'done' | 'failed'> {
  if (end.code !== 1 || isCheck) return end.code === 0 ? 'done' : 'failed';
  const lastLine = readExcerpt(log, { whole: 2000, head: 0, tail: 2000 }, mask).text.trimEnd().split('\n').at(-1);
  // The shell gives 1 too, for a failed cd or redirection.
  if (lastLine?.startsWith(end.errorPrefix)) return 'failed';
  const { isLookupStatus } = await import('./exit-one.ts');
  return isLookupStatus(command, end.lastCommand) ? 'done' : 'failed';
}

/** A log that was shown whole adds nothing to the transcript, once nothing can write to it any more. */
function deleteWhenClosed(task: Task, output: OutputLog, shownBytes: number): void {
  void output.closed.then(async () => {
    await task.ended;
    if (task.isLogNeeded || output.bytes !== shownBytes) return;
    fs.rmSync(task.log, { force: true });
    task.change({ log: null });
  });
}

/** Records what a sandbox kept from the command, and gives the note that tells the agent. */
async function noteSandbox(
  end: CommandEnd,
  { command, readOnly, onRefused }: CommandJob,
  output: string,
): Promise<string> {
  if (!readOnly && end.refusedHosts.length === 0) return '';
  const { note, refusal } = (await import('./sandbox-refusal.ts')).reviewEnd({ ...end, command, output }, readOnly);
  if (refusal) onRefused?.(refusal);
  return note;
}

async function runCommandTask(task: Task, job: CommandJob, onStart: () => void): Promise<TaskResult> {
  const { pid, output, ended, stop } = await job.shell.start({
    command: job.command,
    log: task.log,
    isListed: job.isListed,
    readOnly: job.readOnly,
    onGrowth: () => task.activity.emit('output'),
    onOverflow: () => void task.stop('log_limit'),
  });
  task.sweep = stop;
  task.change({ pid });
  onStart();
  if (task.signal.aborted) void stop();
  const end = await ended;
  const isStopped = task.signal.aborted;
  if (isStopped) {
    // What its children say as they go belongs in the result.
    await stop();
    await output.drain();
  }
  const state = isStopped ? 'stopped' : await judge(end, job, task.log);
  const shown = showOutput(task.log, state === 'done' && !job.isCheck, job.mask);
  task.isLogNeeded ||= shown.namesLog || shown.hasCodes;
  const notes = (await noteSandbox(end, job, shown.text)) || noteMissingScanner(shown.text);
  deleteWhenClosed(task, output, shown.bytes);
  const leftover =
    output.isOpen && !isStopped && !job.isCheck
      ? `\n[It left a process running until the run ends. TaskOutput and TaskStop take ${task.id}.]`
      : '';
  return { state, exit_code: end.code, signal: end.signal ?? undefined, output: shown.text + notes + leftover };
}

/** Starts a command as a task. */
export function startCommand(
  deps: CommandDeps,
  command: Command,
  spec: Omit<TaskSpec, 'kind' | 'title' | 'state'>,
): StartedCommand {
  let output = '';
  let onStart = (): void => {};
  const started = new Promise<void>((resolve) => {
    onStart = resolve;
  });
  const task = deps.tasks.start(
    { kind: 'command', title: command.command, state: 'running', ...spec },
    async (self) => {
      self.isLogNeeded = spec.started_as === 'background' || command.isCheck;
      const result = await runCommandTask(self, { ...deps, ...command }, onStart).catch(
        (error): TaskResult => ({
          state: self.signal.aborted ? 'stopped' : 'failed',
          exit_code: null,
          output: `It could not be run: ${messageOf(error)}`,
        }),
      );
      output = result.output;
      return result;
    },
  );
  return { task, started: Promise.race([started, task.ended]), output: () => output };
}
