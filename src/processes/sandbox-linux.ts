import { once } from 'node:events';
import fs from 'node:fs';
import type { Spawn } from '../core/spawn.ts';
import type { Settings } from '../settings/settings.ts';
import type { SandboxLayout } from './sandbox-layout.ts';

/** With no --die-with-parent, `server &` outlives its shell. The run's own sweep ends it. */
const ISOLATION = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--cap-drop', 'ALL'];

/** What both sandboxes start from. Root needs no capability to write the kernel's settings, so they are made read-only. */
export function basicArguments(temporary: string): string[] {
  const kernel = ['--proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys', '--dev', '/dev'];
  return [...ISOLATION, ...kernel, '--bind', temporary, '/tmp'];
}

export function bubblewrapArguments({ areas, temporary, userHome, accessTo }: SandboxLayout): string[] {
  const mounts = areas.flatMap(([file, access]) => {
    if (access !== 'hidden') return [access === 'write' ? '--bind' : '--ro-bind', file, file];
    return fs.statSync(file).isDirectory() ? ['--tmpfs', file] : ['--ro-bind', '/dev/null', file];
  });
  // Programs expect a home that they can write. This one is empty, and ends with the command.
  const home = userHome !== '/' && accessTo(userHome) === 'hidden' ? ['--tmpfs', userHome] : [];
  return [...basicArguments(temporary), ...home, ...mounts, '--remount-ro', '/'];
}

export interface PrivateNetwork {
  /** The words that run a program in it. */
  enter: string[];
  close(): void;
}

/** A network with nothing but loopback, for all commands to share. Open descriptors keep it, so no process has to. */
export async function openPrivateNetwork(
  programs: { bwrap: string; nsenter: string },
  { env }: Pick<Settings, 'env'>,
  spawn: Spawn,
): Promise<PrivateNetwork | undefined> {
  const maker = [programs.bwrap, '--unshare-user', '--unshare-net', '--dev-bind', '/', '/'];
  const { child, exited, stop } = await spawn([...maker, '/bin/sh', '-c', 'echo $$; read -r _'], {
    env: { PATH: env.PATH },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  try {
    const [output] = await Promise.race([once(child.stdout ?? child, 'data'), exited.then(() => [])]);
    const descriptors = ['user', 'net'].map((kind) => fs.openSync(`/proc/${Number(output)}/ns/${kind}`, 'r'));
    const [user, net] = descriptors.map((descriptor) => `/proc/${process.pid}/fd/${descriptor}`);
    return {
      enter: [programs.nsenter, `--user=${user}`, `--net=${net}`, '--preserve-credentials'],
      close(): void {
        for (const descriptor of descriptors.splice(0)) fs.closeSync(descriptor);
      },
    };
  } catch {
    return undefined;
  } finally {
    child.stdin?.destroy();
    await stop();
  }
}

/**
 * bubblewrap's first process holds its stdout and stderr for a moment after the command has ended, which would look
 * like a child left running. So they pass it as other descriptors, which it closes.
 */
export function withOutputPassedBy(prefix: string[]): string[] {
  const shell = (redirections: string): string[] => ['/bin/sh', '-c', `exec "$@" ${redirections}`, 'sandbox'];
  return [...shell('8>&1 9>&2 >/dev/null 2>&1'), ...prefix, ...shell('>&8 2>&9 8>&- 9>&-')];
}
