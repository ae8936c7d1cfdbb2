// What the runner knows of the work, in words for an agent or a judge.
import type { Run, TaskRecord } from '../core/run.ts';
import { describeState } from '../tasks/notices.ts';
import { oneLine } from '../text/cut.ts';
import { formatCount } from '../text/units.ts';

/** The first `count` items, then how many are left. */
export function listSome(items: string[], count: number): string[] {
  return items.length > count ? [...items.slice(0, count), `and ${formatCount(items.length - count)} more`] : items;
}

export const commandsOf = (run: Run): TaskRecord[] => [...run.tasks.values()].filter(({ kind }) => kind === 'command');

export const describeCommand = (task: TaskRecord): string => `\`${oneLine(task.title, 160)}\` ${describeState(task)}`;

export function describeChangedFiles({ changedFiles }: Run): string {
  const files = changedFiles?.map((file) => oneLine(file, 200));
  return `Files changed: ${files ? listSome(files, 20).join(', ') || 'none' : 'not known'}.`;
}

/** One line each: the files changed, the commands that failed and never passed, and the findings. */
export function describeRecord(run: Run): string[] {
  const latest = new Map(commandsOf(run).map((task) => [task.title, task]));
  const failed = [...latest.values()].filter(({ state }) => state === 'failed').reverse();
  const fresh = [...run.findings.values()].filter(({ state = 'new' }) => state === 'new');
  return [
    describeChangedFiles(run),
    ...(failed.length ? [`Commands that never passed: ${listSome(failed.map(describeCommand), 8).join('; ')}.`] : []),
    ...(run.start?.tools.includes('ReportFinding') ? [`Findings recorded: ${fresh.length}.`] : []),
  ];
}
