import fs from 'node:fs';
import path from 'node:path';
import type { TaskRecord } from '../../core/run.ts';
import { readExcerpt } from '../../text/excerpt.ts';
import type { Mask } from '../../text/mask.ts';
import { logFile } from '../../workspace/workspace.ts';

/** Where a run's transcript and logs lie now, which after an export is not where it wrote them. */
export interface Source {
  /** Undefined for a run that never started. */
  folder: string | undefined;
  mask: Mask;
  /** Whether all must be written within about two seconds. A signal may come while logs are being copied. */
  isHurried?: () => boolean;
  /** Hears of a file that had to be renamed for an export. */
  warn?: (text: string) => void;
}

const EXCERPT = { whole: 10_000, head: 3000, tail: 7000 };

/** A task's log, if the folder holds it. A folder from elsewhere cannot point at other files, by a name or by a link. */
export function findLog({ task }: TaskRecord, folder: string | undefined): string | undefined {
  if (!folder || !/^task-\d+$/.test(task)) return undefined;
  const file = logFile(folder, task);
  const statsOf = (name: string): fs.Stats | undefined => fs.lstatSync(name, { throwIfNoEntry: false });
  return statsOf(path.dirname(file))?.isDirectory() && statsOf(file)?.isFile() ? file : undefined;
}

/**
 * A helper's answer, or the start and the end of a log: the agent saw only the start of a long success, and a kill
 * leaves no output in the transcript. Without a log it is what the task's end recorded.
 */
export function taskOutput(task: TaskRecord, { folder, mask }: Source): string {
  const recorded = task.end?.output ?? '';
  if (task.kind === 'helper' && recorded) return recorded;
  try {
    const file = task.log && findLog(task, folder);
    return (file && readExcerpt(file, EXCERPT, mask).text) || recorded;
  } catch {
    return recorded || '[The log could not be read.]';
  }
}
