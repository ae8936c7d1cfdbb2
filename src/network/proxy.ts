// The one way out of a sandbox. It runs in the runner, on sockets that were opened inside the sandbox's network.
import net from 'node:net';
import { type HostPattern, nameTarget, type Target } from '../settings/hosts.ts';
import type { Environment } from '../settings/settings.ts';
import type { ProxyServer } from './proxy-server.ts';
import { type HostPolicy, isLoopback, withoutBrackets } from './route.ts';

/** One command's use of the proxy. */
export interface ProxyUse {
  env: Environment;
  /** Gives the hosts that it was refused. */
  end(): string[];
}

/** Opens a listening socket inside the sandbox for each address. One that cannot be had is undefined. */
export type Listen = (addresses: Target[]) => Promise<(net.Server | undefined)[]>;

export interface SandboxProxy {
  /** For a program that is no command. What it is refused goes to `onRefused`. */
  env: Environment;
  use(): ProxyUse;
  close(): void;
}

const MOST_TOLD = 20;
const PROXY_VARIABLES = `http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY npm_config_proxy
  npm_config_https_proxy YARN_HTTP_PROXY YARN_HTTPS_PROXY CARGO_HTTP_PROXY`.split(/\s+/);
const EXEMPTION_VARIABLES = ['no_proxy', 'NO_PROXY', 'npm_config_noproxy'];

function proxyVariables(url: string, exempt: string[]): Environment {
  return Object.fromEntries([
    ...PROXY_VARIABLES.map((name) => [name, url]),
    ...EXEMPTION_VARIABLES.map((name) => [name, exempt.join(',')]),
  ]);
}

/** Many programs never use a proxy for loopback, so an allowed port there is also passed on as it is. */
function loopbackPorts({ allowed, mirrors = [] }: HostPolicy): Target[] {
  const patterns = [...allowed.filter(({ host }) => host !== 'localhost'), ...mirrors];
  return patterns.flatMap(({ host, port }) => (port && isLoopback(host) ? { host, port } : []));
}

function passOn(inside: net.Socket, { host, port }: Target): net.Socket {
  inside.allowHalfOpen = true;
  const outside = net.connect({ host: withoutBrackets(host), port, allowHalfOpen: true });
  outside.on('error', () => inside.destroy());
  inside.on('error', () => outside.destroy());
  inside.pipe(outside).pipe(inside);
  return outside;
}

export async function openProxy(
  policy: HostPolicy,
  listen: Listen,
  onRefused: (host: string) => void,
): Promise<SandboxProxy> {
  const passed = loopbackPorts(policy);
  const inside = passed.map(({ host, port }) => ({ host: host === 'localhost' ? '127.0.0.1' : host, port }));
  const listeners = await listen([...inside, { host: '0.0.0.0', port: 0 }]);
  const door = listeners.at(-1);
  if (!door) throw new Error("the proxy's socket could not be opened");
  const { port } = door.address() as net.AddressInfo;

  const sockets = new Set<net.Socket>();
  const keep = (socket: net.Socket): void => {
    sockets.add(socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket)));
  };
  for (const [at, target] of passed.entries()) {
    listeners[at]?.on('connection', (socket) => [socket, passOn(socket, target)].forEach(keep));
  }

  /** Each command calls the proxy at a loopback address of its own, which tells whose request was refused. */
  const refusals = new Map<string, Set<string>>();
  const unclaimed = new Set<string>();
  const refuse = (caller: string, target: Target): void => {
    const [hosts, host] = [refusals.get(caller) ?? unclaimed, nameTarget(target)];
    if (hosts.has(host) || hosts.size >= MOST_TOLD) return;
    hosts.add(host);
    if (hosts === unclaimed) onRefused(host);
  };
  let server: Promise<ProxyServer> | undefined;
  door.on('connection', (socket) => {
    keep(socket);
    server ??= import('./proxy-server.ts').then(({ createProxyServer }) => createProxyServer(policy, refuse));
    void server.then(({ serve }) => serve(socket));
  });

  // Loopback is the sandbox's own, for the servers that commands start, unless only the proxy leads to an allowed port.
  const isPassed = ({ host, port }: HostPattern): boolean =>
    passed.some((each, at) => each.host === host && each.port === port && listeners[at]);
  const needsProxy = policy.allowsPublic || policy.allowed.some((each) => isLoopback(each.host) && !isPassed(each));
  const exempt = needsProxy ? [] : ['localhost', '127.0.0.1', '::1', '0.0.0.0'];
  const envFor = (caller: string): Environment => proxyVariables(`http://${caller}:${port}`, exempt);
  let uses = 0;
  return {
    env: envFor('127.0.0.1'),
    use(): ProxyUse {
      const caller = `127.1.${(++uses >> 7) % 256}.${1 + (uses % 128)}`;
      const hosts = new Set<string>();
      refusals.set(caller, hosts);
      return { env: envFor(caller), end: () => (refusals.delete(caller) ? [...hosts] : []) };
    },
    close(): void {
      for (const listener of listeners) listener?.close();
      for (const socket of sockets) socket.destroy();
      void server?.then(({ close }) => close());
    },
  };
}
