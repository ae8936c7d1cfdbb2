import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Release } from '../core/cleanup.ts';
import { codeOf, RunError, UsageError } from '../core/errors.ts';
import { holdName } from '../core/hold-name.ts';
import type { Environment } from '../settings/settings.ts';
import { describeFileError } from '../settings/user-files.ts';
import { locksFolder } from './workspace.ts';

const { O_CREAT, O_RDWR, O_NONBLOCK } = fs.constants;
/** These systems lock a file as they open it. Node has no name for the flag. */
const OPEN_LOCKED: Partial<Record<NodeJS.Platform, number>> = {
  darwin: 0x20 | O_NONBLOCK,
  freebsd: 0x20 | O_NONBLOCK,
  openbsd: 0x20 | O_NONBLOCK,
  win32: 0x1000_0000,
};

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 32);

/** Releases a lock. A child that is given its `descriptor` holds it too. */
export type Lock = Release & { descriptor?: number };

/** Undefined where the lock is held. Node marks the descriptor close-on-exec, so no command inherits it. */
async function hold(file: string, searchPath = ''): Promise<Lock | undefined> {
  const lockingFlags = OPEN_LOCKED[process.platform];
  const descriptor = fs.openSync(file, O_CREAT | O_RDWR | (lockingFlags ?? 0), 0o600);
  const release = Object.assign((): void => fs.closeSync(descriptor), { descriptor });
  if (lockingFlags) return release;
  // The usual folders come first, so that cron's short PATH finds the same program as a login shell's.
  const { error, status, stderr } = spawnSync('flock', ['-n', '3'], {
    env: { PATH: `/usr/bin:/bin:${searchPath}` },
    stdio: ['ignore', 'ignore', 'pipe', descriptor],
  });
  if (status === 0) return release;
  release();
  if (codeOf(error) === 'ENOENT') return holdName(digest(fs.realpathSync(file)));
  if (status === 1 && stderr.length === 0) return undefined;
  throw error ?? new Error(stderr.toString().trim());
}

/** Holds `name` among the runs that share `home`, until it is released or this process ends in any way. */
export async function takeLock({ home, env }: { home: string; env: Environment }, name: string): Promise<Lock> {
  const file = path.join(locksFolder(home), digest(name));
  try {
    fs.mkdirSync(locksFolder(home), { recursive: true, mode: 0o700 });
    const release = await hold(file, env.PATH);
    if (release) return release;
  } catch (error) {
    if (!['EAGAIN', 'EBUSY', 'EADDRINUSE'].includes(codeOf(error) ?? '')) {
      throw new UsageError(`Cannot lock ${file}: ${describeFileError(error)}. Set BOLDCREATE_HOME to a local folder.`);
    }
  }
  throw new RunError({
    status: 'locked',
    reason: `Another run holds the lock "${name}"; try again once it has ended.`,
  });
}
