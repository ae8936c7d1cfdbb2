// Whether this machine can give a read-only sandbox. Every default run asks, so the usual answer starts no process.
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import type { Spawn } from '../core/spawn.ts';
import { isWithin, realPath } from '../disk/real-path.ts';
import type { Settings } from '../settings/settings.ts';
import { oneLine } from '../text/cut.ts';

const PROBE_MS = 10_000;

export const NAMESPACES_HINT =
  'It needs unprivileged user namespaces. On Ubuntu 24.04, run "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"; in a container, allow them';

const foldersOf = ({ cwd, addDir = [] }: Settings): string[] => [cwd, ...addDir.map((folder) => realPath(folder))];

/** A program that neither the checkout nor a confined command could have put there. */
export function findTrustedProgram(name: string, settings: Settings): string | undefined {
  const folders = foldersOf(settings);
  return (settings.env.PATH?.split(path.delimiter) ?? [])
    .filter(path.isAbsolute)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file) && !folders.some((folder) => isWithin(folder, realPath(file))));
}

/** Why a command cannot run behind this prefix, if it cannot. */
export async function probe(prefix: string[], { cwd, env }: Settings, spawn: Spawn): Promise<string | undefined> {
  const { child, exited, stop } = await spawn([...prefix, '/bin/sh', '-c', ':'], {
    cwd,
    env: { PATH: env.PATH },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const timer = setTimeout(stop, PROBE_MS);
  const [{ code }, complaint] = await Promise.all([exited, child.stderr ? text(child.stderr) : '']);
  clearTimeout(timer);
  return code === 0 ? undefined : oneLine(complaint, 300) || 'it gave no reason';
}

/** Files under /proc, and what in each shows something that may forbid namespaces. */
const OBSTACLES: Record<string, RegExp> = {
  'self/status': /^Seccomp:\s*[^0\s]/m,
  'self/uid_map': /^(?!\s*0\s+0\s+4294967295)/,
  'self/attr/current': /enforce|container_t/,
  'self/mountinfo': / \/proc\/(?!sys\/fs\/binfmt_misc)/,
  'sys/user/max_user_namespaces': /^0?\s*$/,
  'sys/user/max_net_namespaces': /^0?\s*$/,
  'sys/kernel/unprivileged_userns_clone': /^0/,
  'sys/kernel/apparmor_restrict_unprivileged_userns': /^1/,
};

function readProc(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, 'latin1');
  } catch {
    return '';
  }
}

/** Why there can be no read-only sandbox, as a clause. Only a machine that gives cause for doubt is put to the test. */
export async function findSandboxObstacle(settings: Settings, spawn: Spawn): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'this is not Linux';
  if (foldersOf(settings).some((folder) => isWithin(folder, realPath(settings.userHome)) || folder === '/tmp')) {
    return 'the working folder is /tmp or holds the home folder';
  }
  const bwrap = findTrustedProgram('bwrap', settings);
  if (!bwrap) return 'bubblewrap is not installed';
  if (!findTrustedProgram('nsenter', settings)) return 'nsenter, of util-linux, is not installed';
  const isUsual = realPath(bwrap) === '/usr/bin/bwrap';
  if (isUsual && !Object.entries(OBSTACLES).some(([file, sign]) => sign.test(readProc(file)))) return undefined;
  const everything = ['--unshare-user', '--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev'];
  const problem = await probe([bwrap, ...everything, '--'], settings, spawn);
  return problem && `bubblewrap cannot start: ${problem}`;
}
