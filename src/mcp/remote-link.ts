import {
  type FetchLike,
  isJSONRPCRequest,
  SSEClientTransport,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import type { Dispatcher, EnvHttpProxyAgent, RequestInit } from 'undici';
import { waitFor } from '../core/time.ts';
import { loadUndici, type Undici } from '../network/load-undici.ts';
import type { RemoteServer } from './config.ts';
import { LARGEST_MESSAGE_MB, type Link } from './link.ts';

const LEAVE_MS = 500;

/** Node's own fetch ignores proxies, and gives up after 300 s whatever the command timeout is. */
function createDispatcher(undici: Undici, proxies: EnvHttpProxyAgent.Options | undefined): Dispatcher {
  const limits = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: LARGEST_MESSAGE_MB * 2 ** 20 };
  // The way to a proxy takes limits from this factory alone.
  const factory = (origin: string | URL, options: object): Dispatcher =>
    new undici.Pool(origin, { ...options, ...limits });
  return proxies
    ? new undici.EnvHttpProxyAgent({ ...proxies, factory, proxyTunnel: false })
    : new undici.Agent({ factory });
}

/** Without this, a call whose stream ends with no reply, as when the server dies, would wait out its whole timeout. */
function failOrphanedRequests(transport: StreamableHTTPClientTransport): void {
  const send = transport.send.bind(transport);
  transport.send = (message, options): Promise<void> => {
    if (!isJSONRPCRequest(message)) return send(message, options);
    const error = { code: -32000, message: 'The connection ended before the reply came, so the outcome is unknown' };
    // The client drops this where the real reply came first.
    const onRequestStreamEnd = (): void => transport.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return send(message, { ...options, onRequestStreamEnd });
  };
}

function createTransport(server: RemoteServer, fetch: FetchLike): Link {
  const options = { requestInit: { headers: server.headers }, fetch };
  const explain = (): string => `Its address is ${server.url.origin}.`;
  if (server.type === 'sse') {
    return Object.assign(new SSEClientTransport(server.url, options), { explain, async leave() {} });
  }
  const transport = new StreamableHTTPClientTransport(server.url, options);
  failOrphanedRequests(transport);
  const leave = async (): Promise<void> => void (await waitFor(transport.terminateSession(), LEAVE_MS));
  return Object.assign(transport, { explain, leave });
}

export async function createRemoteLink(
  server: RemoteServer,
  proxies: EnvHttpProxyAgent.Options | undefined,
): Promise<Link> {
  const undici = await loadUndici();
  const dispatcher = createDispatcher(undici, proxies);
  const link = createTransport(
    server,
    (url, init) => undici.fetch(url, { ...(init as RequestInit), dispatcher }) as Promise<Response>,
  );
  const close = link.close.bind(link);
  // Connections that are kept alive would outlast the run.
  link.close = (): Promise<void> => close().finally(() => dispatcher.destroy());
  return link;
}
