import * as v from 'valibot';
import { defineTool } from '../core/define-tool.ts';
import { ToolError } from '../core/errors.ts';
import type { AgentId } from '../core/ids.ts';
import { waitFor } from '../core/time.ts';
import type { Tool, ToolOutput } from '../core/tool.ts';
import type { Mask } from '../text/mask.ts';
import { readAsOnTerminal } from '../text/terminal.ts';
import { headline } from './notices.ts';
import type { Task } from './task.ts';
import type { TaskTable } from './task-table.ts';
import { capWait, secondsOf } from './timeouts.ts';

const RECENT = { whole: 4000, head: 0, tail: 4000 };

export interface TaskToolsSetup {
  tasks: TaskTable;
  mask: Mask;
  commandTimeoutMs: number;
  /** Runs a wait on a helper under the run's one allowance for such waits. */
  countWait(wait: Promise<unknown>): Promise<void>;
}

/** The end of a task's log, and where the rest is. */
export function recentOutput(task: Task, mask: Mask): string {
  if (task.record.log === null) return 'All of its output was shown when it ended.';
  task.isLogNeeded = true;
  const { text, isWhole } = readAsOnTerminal(task.log, RECENT, mask);
  const heading = isWhole ? 'Output so far' : 'Latest output';
  return `${text ? `${heading}:\n${text.trimEnd()}` : 'No output so far.'}\nLog: ${task.log}`;
}

/** Resolves when the task ends or its output matches. Returns a remark on the pattern, if one was given. */
async function awaitTask(task: Task, ms: number, until: string | undefined, signal: AbortSignal): Promise<string> {
  if (!until) return waitFor(task.ended, ms, signal).then(() => '');
  const { watchLog } = await import('./watch-log.ts');
  const watcher = new AbortController();
  const matched = watchLog(task, until, watcher.signal);
  const first = Promise.race([matched, task.ended]);
  try {
    if ((await waitFor(first, ms, signal)) !== 'settled') return ' Its output has not matched yet.';
    await first;
    return task.isLive ? ' Its output matched.' : '';
  } finally {
    watcher.abort();
  }
}

export function createTaskTools({ tasks, mask, commandTimeoutMs, countWait }: TaskToolsSetup): Tool[] {
  function find(id: string, agent: AgentId): Task {
    const task = tasks.get(id.trim().toLowerCase());
    if (!task) {
      const live = tasks.live().map((each) => each.id);
      throw new ToolError(`This run has no task ${JSON.stringify(id)}. At work now: ${live.join(', ') || 'none'}.`);
    }
    if (task.record.kind === 'helper' && agent !== 'main') throw new ToolError('Only the main agent directs helpers.');
    return task;
  }

  function show(task: Task, remark = ''): ToolOutput {
    const text = `${headline(task.record)}${remark}\n${task.record.end?.output ?? recentOutput(task, mask)}`;
    return task.isLive ? { text } : { text, delivers: task.id, is_error: task.record.state === 'failed' };
  }

  const output = defineTool({
    name: 'TaskOutput',
    description:
      "A background task's state and latest output. Waits up to wait_seconds for it to end, or for its output to " +
      'match the regular expression `until`. Use it in place of sleep.',
    input: {
      task_id: v.string(),
      wait_seconds: v.optional(v.pipe(v.number(), v.minValue(0))),
      until: v.optional(v.string()),
    },
    unlisted: { block: v.optional(v.boolean()), timeout: v.optional(v.pipe(v.number(), v.minValue(0))) },
    aliases: { bash_id: 'task_id' },
    onlyReads: true,
    async run({ task_id, wait_seconds, until, block, timeout }, { agent, signal }) {
      const task = find(task_id, agent);
      const asked = block === false ? undefined : secondsOf(timeout);
      const { ms, note } = capWait(
        wait_seconds ?? asked ?? (until || block ? commandTimeoutMs / 1000 : 0),
        commandTimeoutMs,
      );
      if (ms === 0 || !task.isLive) return show(task);
      const wait = awaitTask(task, ms, until, signal);
      if (task.record.kind === 'helper') await countWait(wait);
      return show(task, (await wait) + note);
    },
  });

  const stop = defineTool({
    name: 'TaskStop',
    description: 'Stops a task and every process that it started.',
    input: { task_id: v.string() },
    aliases: { shell_id: 'task_id' },
    async run({ task_id }, { agent }) {
      const task = find(task_id, agent);
      await task.stop('agent');
      return { ...show(task), is_error: false };
    },
  });

  return [output, stop];
}
