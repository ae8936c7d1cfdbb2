import * as v from 'valibot';
import { defineTool } from '../core/define-tool.ts';
import { stopCauseOf, ToolError } from '../core/errors.ts';
import type { Emit } from '../core/events.ts';
import { waitFor } from '../core/time.ts';
import type { CallContext, Tool, ToolOutput } from '../core/tool.ts';
import { describeState } from '../tasks/notices.ts';
import type { Task } from '../tasks/task.ts';
import type { TaskTable } from '../tasks/task-table.ts';
import { recentOutput } from '../tasks/task-tools.ts';
import { capWait, secondsOf } from '../tasks/timeouts.ts';
import { type CommandDeps, startCommand } from './command-task.ts';
import type { Refusal } from './sandbox-refusal.ts';
import { NO_OUTPUT } from './shown-output.ts';

export interface BashSetup extends CommandDeps {
  timeoutMs: number;
  emit: Emit;
}

const INPUT = {
  command: v.string(),
  timeout_seconds: v.optional(v.pipe(v.number(), v.minValue(0))),
  run_in_background: v.optional(v.boolean()),
  description: v.optional(v.string()),
};
type BashInput = v.InferOutput<v.ObjectSchema<typeof INPUT, undefined>>;

function refuseToStart(command: string, tasks: TaskTable): void {
  if (!command.trim()) throw new ToolError('Not run: command is empty.');
  if (command.includes('\0')) throw new ToolError('Not run: a shell cannot take a NUL character. Write it as \\0.');
  const twin = tasks
    .live('command')
    .find(({ record }) => record.started_as !== 'foreground' && record.title.trim() === command.trim());
  if (twin) {
    throw new ToolError(
      `Not started: the same command is still running as ${twin.id}. Wait for it with TaskOutput, or stop it first.`,
    );
  }
}

function describeEnd({ record }: Task, output: string): ToolOutput {
  if (record.state !== 'done') return { text: `The command ${describeState(record)}.\n${output}`, is_error: true };
  if (record.end?.exit_code !== 1) return { text: output };
  return { text: `${output}\n[Exit 1: nothing found, or different.]`, found_nothing: output.startsWith(NO_OUTPUT) };
}

async function runBash(setup: BashSetup, input: BashInput, context: CallContext): Promise<ToolOutput> {
  const { shell, tasks, mask, timeoutMs } = setup;
  const { command, description, run_in_background: isBackground } = input;
  refuseToStart(command, tasks);
  const onRefused = (refusal: Refusal): void =>
    void setup.emit({
      type: 'call_refused',
      agent: context.agent,
      call_id: context.callId,
      tool: 'Bash',
      input,
      ...refusal,
    });
  const { task, started, output } = startCommand(
    { shell, tasks, mask },
    { command, isListed: context.isListed, readOnly: context.readOnly, onRefused, isCheck: false },
    {
      description,
      owner: context.agent,
      call_id: context.callId,
      started_as: isBackground ? 'background' : 'foreground',
    },
  );
  await started;
  if (isBackground && task.isLive) {
    return { text: `Started ${task.id} in the background. A notice will tell its end.\nLog: ${task.log}` };
  }

  const { ms, note } = capWait(input.timeout_seconds || timeoutMs / 1000, timeoutMs);
  const how = await waitFor(task.ended, ms, context.signal);
  if (how === 'aborted') await task.stop(stopCauseOf(context.signal));
  else if (task.signal.aborted) await task.ended;
  else if (how === 'timeout' && /^\s*sleep(\s|$)/.test(command)) await task.stop('timeout');
  if (!task.isLive) return { ...describeEnd(task, output() + note), delivers: task.id };

  task.change({ started_as: 'timed_out' });
  const moved =
    `Still running after ${ms / 1000} s, so it moved to the background as ${task.id} (pid ${task.record.pid}). ` +
    'Do not start it again: wait for it with TaskOutput.';
  return { text: `${moved}${note}\n${recentOutput(task, mask)}` };
}

export function createBashTool(setup: BashSetup): Tool {
  return defineTool({
    name: 'Bash',
    description:
      'Runs a command in a fresh shell in the working folder, with no terminal and an empty stdin; cd and variables ' +
      `do not carry over. After timeout_seconds (default ${setup.timeoutMs / 1000}) it is not killed: it moves to ` +
      'the background as a task. Leave run_in_background out, except for a server. Long output is cut, and kept in a log.',
    input: INPUT,
    unlisted: { timeout: INPUT.timeout_seconds },
    access: ({ command }) => ({ runs: command }),
    run: ({ timeout, ...input }, context) => runBash(setup, { timeout_seconds: secondsOf(timeout), ...input }, context),
  });
}
