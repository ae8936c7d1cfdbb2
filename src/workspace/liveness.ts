import fs from 'node:fs';
import path from 'node:path';
import { isRunning } from '../core/is-running.ts';
import type { Run } from '../core/run.ts';
import { TRANSCRIPT_FILE } from './workspace.ts';

/** Undefined where the system does not tell. */
function holdsOpen(pid: number, file: string): boolean | undefined {
  const { dev, ino } = fs.statSync(file);
  const descriptors = `/proc/${pid}/fd`;
  try {
    return fs.readdirSync(descriptors).some((name) => {
      const stats = fs.statSync(path.join(descriptors, name), { throwIfNoEntry: false });
      return stats?.dev === dev && stats.ino === ino;
    });
  } catch {
    return undefined;
  }
}

/** Whether the run's process still works in `folder`. Process IDs are reused, so on Linux it must hold the transcript. */
export function isLive({ start, hasEnded }: Run, folder: string): boolean {
  if (!start || !isRunning(start.pid)) return false;
  return holdsOpen(start.pid, path.join(folder, TRANSCRIPT_FILE)) ?? !hasEnded;
}
