import type net from 'node:net';
import type { Spawn } from '../core/spawn.ts';
import { type Listen, openProxy, type SandboxProxy } from '../network/proxy.ts';
import type { HostPolicy } from '../network/route.ts';
import type { PrivateNetwork } from './sandbox-linux.ts';

/** A socket stays in the network in which it was opened, so this hands each to the runner and has no more to do. */
const OPEN_SOCKETS = `(async () => {
  for (const { host, port } of JSON.parse(process.argv[1])) {
    const server = require('node:net').createServer();
    await new Promise((next) => {
      server.on('error', () => process.send('failed', next));
      server.listen(port, host.replace(/[[\\]]/g, ''), () => process.send('open', server, next));
    });
  }
  process.on('message', () => {});
})()`;

function listenIn({ enter }: PrivateNetwork, spawn: Spawn): Listen {
  return async (addresses) => {
    const argv = [...enter, process.execPath, '-e', OPEN_SOCKETS, JSON.stringify(addresses)];
    const { child, exited } = await spawn(argv, { env: {}, stdio: ['ipc', 'ignore', 'ignore'] });
    const servers: (net.Server | undefined)[] = [];
    child.on('message', (_, server) => {
      if (servers.push(server as net.Server | undefined) === addresses.length) child.kill('SIGKILL');
    });
    await exited;
    return addresses.map((_, at) => servers[at]);
  };
}

export interface ProxyDeps {
  spawn: Spawn;
  warn(text: string): void;
}

/** Gives a private network its way out. */
export function openProxyFor(network: PrivateNetwork, policy: HostPolicy, deps: ProxyDeps): Promise<SandboxProxy> {
  const tell = (host: string): void =>
    deps.warn(`The sandbox refused a connection; allow it with --allow-host ${host}`);
  return openProxy(policy, listenIn(network, deps.spawn), tell);
}
