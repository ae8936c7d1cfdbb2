import type { Dispatcher, Response } from 'undici';
import { messageOf, ToolError } from '../core/errors.ts';
import { startTimer } from '../core/time.ts';
import { loadUndici } from '../network/load-undici.ts';
import { findRoute, type HostPolicy } from '../network/route.ts';
import { targetOf } from '../settings/hosts.ts';
import { pageToText } from './page-text.ts';

export interface Page {
  /** After redirects. */
  url: URL;
  status: number;
  text: string;
  isCut: boolean;
}

interface FetchSetup extends Pick<HostPolicy, 'proxiesFor'> {
  signal: AbortSignal;
  parseUrl(text: string, from: URL): URL;
  /** Throws unless the rules allow the URL. */
  approve(url: URL): Promise<unknown>;
}

const LARGEST_BYTES = 5 * 2 ** 20;
const PATIENCE_MS = 30_000;
const MOST_REDIRECTS = 10;
const HEADERS = { 'user-agent': 'boldcreate', accept: 'text/markdown, text/html;q=0.9, */*;q=0.8' };

/** For a URL that the rules allow. A name that leads to a private address needs that address to be allowed too. */
async function connectTo(url: URL, { proxiesFor, approve }: FetchSetup): Promise<Dispatcher> {
  const undici = await loadUndici();
  const target = targetOf(url);
  const allowed = [target];
  for (;;) {
    const route = await findRoute(target, url.protocol === 'https:', { allowed, proxiesFor });
    if ('lookup' in route) return new undici.Agent({ connect: { lookup: route.lookup } });
    if ('upstream' in route) return new undici.ProxyAgent({ uri: route.upstream, proxyTunnel: false });
    await approve(new URL(`${url.protocol}//${route.refused.host}:${route.refused.port}`));
    allowed.push(route.refused);
  }
}

/** The limit counts bytes after decompression. */
async function readBody({ body }: Response): Promise<{ bytes: Buffer; isCut: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LARGEST_BYTES) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, LARGEST_BYTES)), isCut: size > LARGEST_BYTES };
}

/** One request, which gives the page or the address to which it has moved. */
async function request(url: URL, setup: FetchSetup): Promise<Page | string> {
  const undici = await loadUndici();
  const dispatcher = await connectTo(url, setup);
  try {
    const response = await undici.fetch(url, {
      dispatcher,
      signal: setup.signal,
      redirect: 'manual',
      headers: HEADERS,
    });
    const { status, headers } = response;
    const location = headers.get('location');
    if (location && [301, 302, 303, 307, 308].includes(status)) return location;
    const { bytes, isCut } = await readBody(response);
    return { url, status, isCut, text: await pageToText(bytes, headers.get('content-type') ?? '', url) };
  } finally {
    await dispatcher.destroy();
  }
}

/** Fetches a URL that the rules allow, and has them judge each redirect afresh. */
export async function fetchPage(first: URL, setup: FetchSetup): Promise<Page> {
  const limit = new AbortController();
  const late = new ToolError(`${first.host} gave no whole page in ${PATIENCE_MS / 1000} s.`);
  const cancel = startTimer(PATIENCE_MS, () => limit.abort(late));
  const signal = AbortSignal.any([setup.signal, limit.signal]);
  let url = first;
  try {
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const answer = await request(url, { ...setup, signal });
      if (typeof answer !== 'string') return answer;
      url = setup.parseUrl(answer, url);
      await setup.approve(url);
    }
    throw new ToolError(`It redirects more than ${MOST_REDIRECTS} times.`);
  } catch (error) {
    if (error instanceof ToolError) throw error;
    throw new ToolError(`Could not fetch from ${url.host}: ${messageOf((error as Error).cause ?? error)}`);
  } finally {
    cancel();
  }
}
