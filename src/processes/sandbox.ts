import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { UsageError } from '../core/errors.ts';
import type { Spawn } from '../core/spawn.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import { oneLine } from '../text/cut.ts';
import { layOutSandbox, type SandboxLayout } from './sandbox-layout.ts';
import { bubblewrapArguments, openPrivateNetwork, withOutputPassedBy } from './sandbox-linux.ts';
import { seatbeltArguments } from './sandbox-macos.ts';

export interface Sandbox {
  wrap(argv: string[]): string[];
  /** What commands need on top of their environment. */
  env: Environment;
  close(): Promise<void>;
}

/** The words to put before a command. */
interface Confinement {
  prefix: string[];
  close?(): void;
}

const PROBE_MS = 10_000;
const NAMESPACES_HINT =
  'It needs unprivileged user namespaces. On Ubuntu 24.04 and GitHub\'s runners, run "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"; in a container, allow them, or let the container be the sandbox and drop --sandbox.';

/** A program that no confined command could have put there. */
function findProgram(name: string, { env }: Settings, layout: SandboxLayout): string | undefined {
  return (env.PATH?.split(path.delimiter) ?? [])
    .filter(path.isAbsolute)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file) && layout.accessTo(fs.realpathSync(file)) !== 'write');
}

/** Why a command cannot run behind this prefix, if it cannot. */
async function probe(prefix: string[], { cwd, env }: Settings, spawn: Spawn): Promise<string | undefined> {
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

async function confineOnLinux(settings: Settings, layout: SandboxLayout, spawn: Spawn): Promise<Confinement> {
  const [bwrap, nsenter] = ['bwrap', 'nsenter'].map((name) => findProgram(name, settings, layout));
  if (!bwrap) {
    throw new UsageError('--sandbox needs bubblewrap (bwrap) on PATH. Install it: "sudo apt-get install bubblewrap".');
  }
  const confine = [bwrap, ...bubblewrapArguments(layout)];
  if (nsenter && !settings.sandboxNetwork) {
    const network = await openPrivateNetwork({ bwrap, nsenter }, settings, spawn);
    const prefix = [...(network?.enter ?? []), ...confine, '--'];
    if (network && !(await probe(prefix, settings, spawn))) {
      return { prefix: withOutputPassedBy(prefix), close: network.close };
    }
    network?.close();
  }
  const prefix = [...confine, ...(settings.sandboxNetwork ? [] : ['--unshare-net']), '--'];
  const problem = await probe(prefix, settings, spawn);
  if (problem) throw new UsageError(`The sandbox cannot start (${problem}). ${NAMESPACES_HINT}`);
  return { prefix: withOutputPassedBy(prefix) };
}

async function confineOnMacos(settings: Settings, layout: SandboxLayout, spawn: Spawn): Promise<Confinement> {
  const prefix = ['/usr/bin/sandbox-exec', ...seatbeltArguments(layout, settings.sandboxNetwork ?? false)];
  const problem = await probe(prefix, settings, spawn);
  if (problem)
    throw new UsageError(`The sandbox cannot start (${problem}). Run outside any other sandbox, or on Linux.`);
  return { prefix };
}

function sandboxVariables({ temporary, cache }: SandboxLayout): Environment {
  return {
    // On Linux the folder is mounted there too, which keeps the paths of sockets short enough.
    TMPDIR: process.platform === 'linux' ? '/tmp' : temporary,
    XDG_CACHE_HOME: cache,
    npm_config_cache: path.join(cache, 'npm'),
    PIP_CACHE_DIR: path.join(cache, 'pip'),
    GOCACHE: path.join(cache, 'go-build'),
  };
}

/** Tries the sandbox before any command depends on it, and throws a `UsageError` with the fix if it cannot be had. */
export async function openSandbox(settings: Settings, deps: { workspace: string; spawn: Spawn }): Promise<Sandbox> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    throw new UsageError('--sandbox works on Linux and macOS only. Use WSL 2 or a container, or drop --sandbox.');
  }
  const layout = layOutSandbox(settings, deps.workspace);
  if (layout.accessTo(layout.userHome) === 'write') {
    throw new UsageError(
      `--sandbox cannot hide the home folder ${layout.userHome} while the agent works in it. Run in a project's own folder, or set HOME to another.`,
    );
  }
  for (const folder of [layout.temporary, layout.cache]) fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const confine = process.platform === 'linux' ? confineOnLinux : confineOnMacos;
  const { prefix, close } = await confine(settings, layout, deps.spawn);
  return {
    wrap: (argv) => [...prefix, ...argv],
    env: sandboxVariables(layout),
    async close(): Promise<void> {
      close?.();
      // What cannot be removed stays in the workspace, which is no reason to fail the run.
      await fs.promises.rm(path.dirname(layout.temporary), { recursive: true, force: true }).catch(() => {});
    },
  };
}
