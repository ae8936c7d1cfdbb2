import { Client, ProtocolError, SdkHttpError } from '@modelcontextprotocol/client';
import * as v from 'valibot';
import { codeOf, messageOf } from '../core/errors.ts';
import { waitFor } from '../core/time.ts';
import { VERSION } from '../core/version.ts';
import { oneLine } from '../text/cut.ts';
import type { Mask } from '../text/mask.ts';
import { formatDuration } from '../text/units.ts';
import type { Link } from './link.ts';

/** Time limits are kept here, so the SDK's own is set as far off as a timer goes. */
export const NO_SDK_TIMEOUT = { timeout: 2 ** 31 - 1 };
const MOST_PAGES = 1000;

/** The SDK's own check would refuse the whole page for one odd tool. */
const PAGE = v.looseObject({ tools: v.array(v.unknown()), nextCursor: v.nullish(v.string()) });

export interface ConnectionSetup {
  createLink(): Promise<Link>;
  startTimeoutMs: number;
  mask: Mask;
}

export interface Connection {
  client: Client;
  link: Link;
  /** As the server listed them. */
  tools: unknown[];
}

/** One masked sentence on an error of the SDK's, then what the server itself said. */
export function describeFailure(error: unknown, link: Link | undefined, mask: Mask): string {
  const code = codeOf((error as Error | undefined)?.cause);
  const status = error instanceof SdkHttpError ? error.status : undefined;
  const text = `${status ? `HTTP ${status}: ` : ''}${messageOf(error)}${typeof code === 'string' ? ` (${code})` : ''}`;
  const hint = status === 401 || status === 403 ? 'Check the credentials in its "headers".' : '';
  return [`${oneLine(mask.hide(text), 1000).replace(/\.$/, '')}.`, hint, link?.explain()].filter(Boolean).join(' ');
}

async function listTools(client: Client): Promise<unknown[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const pages: unknown[][] = [];
  for (let cursor: string | undefined; pages.length < MOST_PAGES; ) {
    const page = await client.request({ method: 'tools/list', params: { cursor } }, PAGE, NO_SDK_TIMEOUT);
    pages.push(page.tools);
    // An empty cursor is a real one, but some servers end each page with it.
    if (page.nextCursor === cursor || typeof page.nextCursor !== 'string') return pages.flat();
    cursor = page.nextCursor;
  }
  throw new Error(`its list of tools did not end within ${MOST_PAGES} pages`);
}

/** Rejects with an error whose message is masked and fit to show. */
export async function connect(setup: ConnectionSetup, signal: AbortSignal): Promise<Connection> {
  let link: Link | undefined;
  const attempt = async (mode: 'legacy' | 'auto'): Promise<Connection> => {
    link = await setup.createLink();
    const client = new Client({ name: 'boldcreate', version: VERSION }, { versionNegotiation: { mode } });
    await client.connect(link, NO_SDK_TIMEOUT);
    return { client, link, tools: await listTools(client) };
  };
  // The handshake goes first, since some older servers exit at any other first message. The newest refuse it.
  const connecting = attempt('legacy').catch((error) => {
    if (!(error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400))) throw error;
    void link?.close();
    return attempt('auto').catch(() => Promise.reject(error));
  });
  try {
    if ((await waitFor(connecting, setup.startTimeoutMs, signal)) === 'settled') return await connecting;
    const limit = formatDuration(setup.startTimeoutMs);
    throw new Error(`it did not answer within ${limit}; if it is only slow, raise BOLDCREATE_MCP_START_TIMEOUT`);
  } catch (error) {
    const failure = describeFailure(error, link, setup.mask);
    void link?.close();
    signal.throwIfAborted();
    throw new Error(failure);
  }
}
