import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import type { SandboxProxy } from '../network/proxy.ts';
import type { HostPolicy } from '../network/route.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import { layOutSandbox, type SandboxLayout } from './sandbox-layout.ts';
import { bubblewrapArguments, openPrivateNetwork, withOutputPassedBy } from './sandbox-linux.ts';
import { seatbeltArguments } from './sandbox-macos.ts';
import type { ProxyDeps } from './sandbox-network.ts';
import { findTrustedProgram, NAMESPACES_HINT, probe } from './sandbox-support.ts';

/** One command's place in a sandbox. */
export interface Enclosure {
  /** `script` is the file that holds the command. */
  wrap(argv: string[], script: string): string[];
  env: Environment;
  /** Gives the hosts that the command was refused. */
  leave(): string[];
  /** The files that it sees without their credentials. */
  redacted?: string[];
}

interface SandboxDeps extends ProxyDeps {
  workspace: string;
  /** Given where some hosts are allowed. */
  policy?: HostPolicy;
}

export interface Sandbox {
  wrap(argv: string[]): string[];
  /** What commands need on top of their environment. */
  env: Environment;
  /** Its `env` too goes on top of the command's. */
  enclose(): Enclosure;
  close(): Promise<void>;
}

/** The words to put before a command. */
interface Confinement {
  prefix: string[];
  proxy?: SandboxProxy;
  close?(): void;
}

async function confineOnLinux(settings: Settings, layout: SandboxLayout, deps: SandboxDeps): Promise<Confinement> {
  const { spawn, policy } = deps;
  const [bwrap, nsenter] = ['bwrap', 'nsenter'].map((name) => findTrustedProgram(name, settings));
  if (!bwrap) {
    throw new UsageError('--sandbox needs bubblewrap (bwrap) on PATH. Install it: "sudo apt-get install bubblewrap".');
  }
  const confine = [bwrap, ...bubblewrapArguments(layout)];
  if (nsenter && !settings.sandboxNetwork) {
    const network = await openPrivateNetwork({ bwrap, nsenter }, settings, spawn);
    const prefix = [...(network?.enter ?? []), ...confine, '--'];
    if (network && !(await probe(prefix, settings, spawn))) {
      const proxy = policy && (await (await import('./sandbox-network.ts')).openProxyFor(network, policy, deps));
      return { prefix: withOutputPassedBy(prefix), proxy, close: network.close };
    }
    network?.close();
  }
  const prefix = [...confine, ...(settings.sandboxNetwork ? [] : ['--unshare-net']), '--'];
  const problem = await probe(prefix, settings, spawn);
  if (!problem) return { prefix: withOutputPassedBy(prefix) };
  throw new UsageError(
    `The sandbox cannot start (${problem}). ${NAMESPACES_HINT}, or let the container be the sandbox and drop --sandbox.`,
  );
}

async function confineOnMacos(settings: Settings, layout: SandboxLayout, { spawn }: SandboxDeps): Promise<Confinement> {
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
export async function openSandbox(settings: Settings, deps: SandboxDeps): Promise<Sandbox> {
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
  const { prefix, proxy, close } = await confine(settings, layout, deps);
  if (deps.policy && !proxy && !settings.sandboxNetwork) {
    throw new UsageError(
      'With --sandbox, --allow-host needs Linux and a working nsenter (util-linux). Install that, or use --sandbox-network.',
    );
  }
  const wrap = (argv: string[]): string[] => [...prefix, ...argv];
  const env = { ...sandboxVariables(layout), ...(proxy && { NODE_USE_ENV_PROXY: '1', ...proxy.env }) };
  return {
    wrap,
    env,
    enclose(): Enclosure {
      const use = proxy?.use();
      return { wrap, env: { ...env, ...use?.env }, leave: () => use?.end() ?? [] };
    },
    async close(): Promise<void> {
      proxy?.close();
      close?.();
      // What cannot be removed stays in the workspace, which is no reason to fail the run.
      await fs.promises.rm(path.dirname(layout.temporary), { recursive: true, force: true }).catch(() => {});
    },
  };
}
