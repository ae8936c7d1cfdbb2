import fs from 'node:fs';
import path from 'node:path';
import { isDiskFull } from '../core/errors.ts';
import { formatCount } from '../text/units.ts';
import { listLogs, TASKS_FOLDER } from './workspace.ts';

const KEPT_BYTES = 16 * 1024;

/** The cut is at a line's end, so that it leaves no half of a secret. It takes no new space. */
function cutLog(file: string): boolean {
  const descriptor = fs.openSync(file, 'a+');
  try {
    const { size } = fs.fstatSync(descriptor);
    if (size < 2 * KEPT_BYTES) return false;
    const start = Buffer.alloc(KEPT_BYTES);
    fs.readSync(descriptor, start, 0, KEPT_BYTES, 0);
    const kept = start.lastIndexOf('\n') + 1;
    fs.ftruncateSync(descriptor, kept);
    fs.writeSync(descriptor, `[… ${formatCount(size - kept)} bytes given up: the disk was full …]\n`);
    return true;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** On a full disk, evidence comes before logs. Cuts a workspace's long logs to their starts, and says whether any was. */
export function giveUpLogSpace(workspace: string): boolean {
  const cut = listLogs(workspace).filter((name) => {
    try {
      return cutLog(path.join(workspace, TASKS_FOLDER, name));
    } catch (error) {
      // Another writer took the space before the note could.
      return isDiskFull(error);
    }
  });
  return cut.length > 0;
}
