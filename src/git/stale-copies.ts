// A batch's watchdog deletes its copies however it dies, unless the whole container or machine stops.
import path from 'node:path';
import { RunError } from '../core/errors.ts';
import { entriesOf } from '../disk/real-path.ts';
import type { Settings } from '../settings/settings.ts';
import { batchesFolder } from '../workspace/batches.ts';
import { takeLock } from '../workspace/lock.ts';
import { createPacer, removeTree } from './mirror.ts';

export const COPIES_PREFIX = 'boldcreate-copies-';

/** Deletes the copies in the home whose lock no batch and no job holds. */
export async function removeStaleCopies(settings: Pick<Settings, 'home' | 'env'>, signal: AbortSignal): Promise<void> {
  for (const { name } of entriesOf(batchesFolder(settings.home))) {
    if (!name.startsWith(COPIES_PREFIX)) continue;
    const release = await takeLock(settings, name).catch((error) => {
      if (!(error instanceof RunError)) throw error;
    });
    // A lock that is not on the file says nothing of other containers with the same home.
    if (release?.descriptor !== undefined) {
      const folder = Buffer.from(path.join(batchesFolder(settings.home), name));
      await removeTree(folder, createPacer(signal)).catch(() => signal.throwIfAborted());
    }
    await release?.();
  }
}
