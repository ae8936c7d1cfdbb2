import http from 'node:http';
import type net from 'node:net';
import { type PrepareRequestFunctionResult, RequestError, Server } from 'proxy-chain';
import { canonicalHost, nameTarget, type Target } from '../settings/hosts.ts';
import { findRoute, type HostPolicy } from './route.ts';

export interface ProxyServer {
  serve(socket: net.Socket): void;
  close(): void;
}

/** An HTTP proxy that lets through what the policy allows. `caller` is the address at which it was called. */
export function createProxyServer(policy: HostPolicy, refuse: (caller: string, target: Target) => void): ProxyServer {
  const httpAgent = new http.Agent();
  const { server } = new Server({
    async prepareRequestFunction({ request, hostname, port, isHttp }): Promise<PrepareRequestFunctionResult> {
      const caller = request.socket.localAddress ?? '';
      const host = canonicalHost(hostname);
      if (!host) throw new RequestError('That is no host name.', 400);
      const route = await findRoute({ host, port }, !isHttp, policy).catch(() => {
        throw new RequestError(`Could not resolve host ${host}.`, 502);
      });
      if ('upstream' in route) return { upstreamProxyUrl: route.upstream, httpAgent };
      if ('lookup' in route) return { dnsLookup: route.lookup as PrepareRequestFunctionResult['dnsLookup'], httpAgent };
      refuse(caller, route.refused);
      throw new RequestError(`The sandbox does not allow ${nameTarget(route.refused)}.\n`, 403);
    },
  });
  return { serve: (socket) => void server.emit('connection', socket), close: () => httpAgent.destroy() };
}
