// One POST. The SDKs' clients and fetch are left out: they would double the time that a run takes to start.

import type { Readable } from 'node:stream';
import type { Cleanup } from '../core/cleanup.ts';
import { codeOf } from '../core/errors.ts';
import { loadUndici } from '../network/load-undici.ts';
import type { Endpoint } from './endpoint.ts';
import type { Proxies } from './proxies.ts';

export interface HttpResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Readable;
}

/** The signal also ends the response's body. `headers` go on top of the endpoint's. */
export type Post = (body: Buffer[], signal: AbortSignal, headers?: Endpoint['headers']) => Promise<HttpResponse>;

const IDLE_SOCKET_MS = 60_000;

function headersFor(endpoint: Endpoint, body: Buffer[], more?: Endpoint['headers']): Record<string, string> {
  return {
    'content-type': 'application/json',
    'content-length': String(body.reduce((sum, part) => sum + part.length, 0)),
    // Some firewalls refuse a request without the first. Without the second, a gateway is free to compress.
    accept: '*/*',
    'accept-encoding': 'identity',
    'user-agent': 'boldcreate',
    ...endpoint.headers,
    ...more,
  };
}

function postDirectly(endpoint: Endpoint, cleanup?: Cleanup): Post {
  // An `import` of node:http would load all of Node's fetch with it.
  const http = process.getBuiltinModule(endpoint.url.protocol === 'https:' ? 'node:https' : 'node:http');
  const agent = new http.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
  cleanup?.add(() => agent.destroy());
  const post: Post = (body, signal, more) =>
    new Promise((resolve, reject) => {
      let isAnswered = false;
      signal.throwIfAborted();
      const request = http.request(endpoint.url, { method: 'POST', agent, headers: headersFor(endpoint, body, more) });
      // With the `signal` option, an abort just as a response ends is an error on a socket that nobody listens to.
      signal.addEventListener('abort', () => request.destroy());
      request.on('response', (response) => {
        isAnswered = true;
        resolve({ status: response.statusCode ?? 0, headers: response.headers, body: response });
      });
      request.on('error', (error) => {
        // The server closed an idle connection just as it was used again, which is no fault.
        const wasStale = !isAnswered && request.reusedSocket && /^(ECONNRESET|EPIPE)$/.test(codeOf(error) ?? '');
        if (wasStale) resolve(post(body, signal, more));
        else reject(error);
      });
      for (const part of body) request.write(part);
      request.end();
    });
  return post;
}

async function postByProxy(endpoint: Endpoint, proxies: Proxies, cleanup?: Cleanup): Promise<Post> {
  const { EnvHttpProxyAgent, request } = await loadUndici();
  // The stream timeout is the only one. Many proxies refuse a tunnel to anything but HTTPS.
  const dispatcher = new EnvHttpProxyAgent({ ...proxies, headersTimeout: 0, bodyTimeout: 0, proxyTunnel: false });
  cleanup?.add(() => dispatcher.destroy());
  return async (body, signal, more) => {
    const options = { method: 'POST', dispatcher, signal, headers: headersFor(endpoint, body, more) };
    const response = await request(endpoint.url, { ...options, body: Buffer.concat(body) });
    return { status: response.statusCode, headers: response.headers, body: response.body };
  };
}

export async function openTransport(endpoint: Endpoint, cleanup?: Cleanup): Promise<Post> {
  return endpoint.proxies ? postByProxy(endpoint, endpoint.proxies, cleanup) : postDirectly(endpoint, cleanup);
}
