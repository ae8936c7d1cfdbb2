// Requests to a forge, with paging, rate limits and retries.
import undici from 'undici';
import { messageOf } from '../core/errors.ts';
import { waitFor, withTimeLimit } from '../core/time.ts';
import { oneLine, tail } from '../text/cut.ts';

const REQUEST_MS = 60_000;
const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 250;
/** GitHub asks for a minute where it names no time. */
const USUAL_LIMIT_MS = 60_000;
const LONGEST_LIMIT_MS = 120_000;
const MOST_PAGES = 200;
const LONGEST_REPLY = 64 * 2 ** 20;

type Method = 'GET' | 'POST' | 'PATCH' | 'PUT' | 'DELETE';
type Query = Record<string, string | number>;

/** A request that did not succeed. `status` is 0 where no answer came. */
export class ForgeError extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** For `catch`: gives undefined where the forge answered with one of these statuses. */
export const unlessStatus =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (error instanceof ForgeError && statuses.includes(error.status)) return undefined;
    throw error;
  };

export interface ApiSetup {
  /** The forge's name, for messages. */
  name: string;
  /** Paths are added to it. */
  url: string;
  headers: Record<string, string>;
  /** What to tell a user whose token is refused. */
  rightsHint: string;
  pageSize: Query;
  signal: AbortSignal;
}

interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

export interface Api {
  get<Body>(path: string): Promise<Body>;
  /** All pages. `key` names the list in a reply that is an object. */
  list<Item>(path: string, query?: Query, key?: string): Promise<Item[]>;
  send<Body>(method: Method, path: string, body?: object): Promise<Body>;
  /** Plain text, or its last `count` characters. It follows one redirect, without the token. */
  download(path: string, count?: number): Promise<string>;
  /** One GraphQL operation, which must be safe to repeat. */
  graphql<Data>(url: string, query: string, variables?: object): Promise<Data>;
}

/** How long a reply asks us to wait. Undefined unless it is a rate limit. */
function limitMs({ status, headers, text }: Reply): number | undefined {
  const isSpent = headers['x-ratelimit-remaining'] === '0';
  const isLimited =
    status === 429 ||
    (status === 403 && (isSpent || headers['retry-after'] !== undefined || /rate limit/i.test(text))) ||
    (isSpent && /^\{"errors":.*"RATE_LIMIT/.test(text));
  if (!isLimited) return undefined;
  const after = Number(headers['retry-after']) * 1000;
  const untilReset = isSpent ? Number(headers['x-ratelimit-reset']) * 1000 - Date.now() : Number.NaN;
  return Math.max(FIRST_PAUSE_MS, [after, untilReset].find(Number.isFinite) ?? USUAL_LIMIT_MS);
}

/** Gitea gives some lists no links, only a total. */
function hasMore({ headers }: Reply, count: number): boolean {
  return (
    /rel="next"/.test(`${headers.link}`) || Boolean(headers['x-next-page']) || Number(headers['x-total-count']) > count
  );
}

export function createApi({ name, url: root, headers: own, rightsHint, pageSize, signal }: ApiSetup): Api {
  const dispatcher = new undici.EnvHttpProxyAgent({ proxyTunnel: false });

  async function attempt(
    method: Method,
    url: string,
    credentials: object,
    body?: object,
    keep?: number,
  ): Promise<Reply> {
    const headers = { 'user-agent': 'boldcreate', 'content-type': 'application/json', ...credentials };
    const exchange = async (signal: AbortSignal): Promise<Reply> => {
      const response = await undici.request(url, { method, headers, body: JSON.stringify(body), dispatcher, signal });
      let text = '';
      for await (const chunk of response.body.setEncoding('utf8')) {
        text += chunk;
        if (keep && text.length > 4 * keep) text = tail(text, keep);
        if (text.length > LONGEST_REPLY) return { status: 413, headers: {}, text: 'more than 64 MB' };
      }
      return { status: response.statusCode, headers: response.headers, text: keep ? tail(text, keep) : text };
    };
    return withTimeLimit(REQUEST_MS, signal, exchange).catch((error) => {
      signal.throwIfAborted();
      return { status: 0, headers: {}, text: messageOf(error) };
    });
  }

  function failure(what: string, reply: Reply): ForgeError {
    const { status, text } = reply;
    const wait = limitMs(reply);
    if (wait)
      return new ForgeError(`${name}'s rate limit is used up. Publish again in ${Math.ceil(wait / 60_000)} min.`, 429);
    if (status === 0) return new ForgeError(`${name} gave no answer to ${what}: ${oneLine(text, 200)}.`, 0);
    const hint = [401, 403, 404].includes(status) ? ` ${rightsHint}` : '';
    return new ForgeError(`${name} answered ${status} to ${what}: ${oneLine(text, 300)}.${hint}`, status);
  }

  /** What may have been carried out is sent again only if `isRepeatable`: a second POST would post twice. */
  async function persist(send: () => Promise<Reply>, isRepeatable: boolean): Promise<Reply> {
    for (let count = 1; ; count++) {
      const reply = await send();
      const isTransient = isRepeatable && (reply.status === 0 || reply.status >= 500);
      const wait = limitMs(reply) ?? (isTransient ? FIRST_PAUSE_MS * 2 ** (count - 1) : Infinity);
      if (wait > LONGEST_LIMIT_MS || count === ATTEMPTS) return reply;
      await waitFor(new Promise(() => {}), wait, signal);
    }
  }

  async function call<Body>(
    method: Method,
    url: string,
    body?: object,
    isRepeatable = method !== 'POST',
  ): Promise<[Body, Reply]> {
    const reply = await persist(() => attempt(method, url, own, body), isRepeatable);
    const what = `${method} ${url.replace(root, '').replace(/\?.*/, '')}`;
    if (reply.status < 200 || reply.status >= 300 || limitMs(reply)) throw failure(what, reply);
    try {
      return [JSON.parse(reply.text || '{}'), reply];
    } catch {
      throw new ForgeError(`${name}'s answer to ${what} is not JSON. Is ${root} the address of its API?`, reply.status);
    }
  }

  return {
    get: async <Body>(path: string) => (await call<Body>('GET', root + path))[0],
    send: async <Body>(method: Method, path: string, body?: object) => (await call<Body>(method, root + path, body))[0],

    async list<Item>(path: string, query: Query = {}, key?: string): Promise<Item[]> {
      const items: Item[] = [];
      // Pages are asked for by number, so that no link can lead the token elsewhere.
      for (let page = 1; page <= MOST_PAGES; page++) {
        const pairs = Object.entries({ ...query, ...pageSize, page }).map(([field, value]) => [field, `${value}`]);
        const [body, reply] = await call<unknown>(
          'GET',
          `${root}${path}?${new URLSearchParams(Object.fromEntries(pairs))}`,
        );
        const more: Item[] = (key ? Object(body)[key] : body) ?? [];
        items.push(...more);
        if (more.length === 0 || !hasMore(reply, items.length)) return items;
      }
      throw new ForgeError(
        `${name} has more than ${MOST_PAGES} pages at ${path}, which is more than BoldCreate reads.`,
        413,
      );
    },

    async download(path: string, count?: number): Promise<string> {
      const first = await persist(() => attempt('GET', root + path, own, undefined, count), true);
      const next = first.status >= 300 && first.status < 400 && new URL(`${first.headers.location}`, root).href;
      const reply = next ? await persist(() => attempt('GET', next, {}, undefined, count), true) : first;
      if (reply.status !== 200) throw failure(`GET ${path}`, reply);
      return reply.text;
    },

    async graphql<Data>(url: string, query: string, variables = {}): Promise<Data> {
      type Answer = { data: Data; errors?: { message: string; type?: string }[] };
      const [{ data, errors: [error] = [] }] = await call<Answer>('POST', url, { query, variables }, true);
      if (!error) return data;
      throw new ForgeError(`${name} answered: ${oneLine(error.message, 300)}.`, error.type === 'FORBIDDEN' ? 403 : 400);
    },
  };
}
