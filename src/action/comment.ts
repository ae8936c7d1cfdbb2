import { createHash } from 'node:crypto';
import undici from 'undici';
import type { Environment } from '../settings/settings.ts';
import { oneLine } from '../text/cut.ts';

/** GitHub takes 65,536 characters, which leaves room for the marker and the link. */
export const COMMENT_BYTES = 64_000;
const PAGE_SIZE = 100;
const MOST_PAGES = 100;
const REQUEST_MS = 20_000;
const WORKFLOW_BOT = 'github-actions[bot]';

interface CommentSetup {
  env: Environment;
  token: string;
  /** Of the pull request or issue. */
  number: number;
  key: string;
  signal: AbortSignal;
}

interface Comment {
  id: number;
  body?: string;
  user?: { login?: string };
}

type Ask = <Body>(method: string, url: string, sent?: object) => Promise<{ body: Body; hasNext: boolean }>;

function createAsk({ token, signal }: CommentSetup): Ask {
  const dispatcher = new undici.EnvHttpProxyAgent({ headersTimeout: REQUEST_MS, bodyTimeout: REQUEST_MS });
  const headers = {
    accept: 'application/vnd.github+json',
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    'user-agent': 'boldcreate',
  };
  return async (method, url, sent) => {
    const response = await undici.request(url, { method, headers, body: JSON.stringify(sent), dispatcher, signal });
    const status = response.statusCode;
    const text = await response.body.text();
    if (status < 300) return { body: JSON.parse(text || '{}'), hasNext: /rel="next"/.test(`${response.headers.link}`) };
    const hint =
      status < 500 ? ' The token needs pull-requests: write, or issues: write; that of a fork has neither.' : '';
    throw new Error(`GitHub answered ${status}: ${oneLine(text, 200)}.${hint}`);
  };
}

/** A person's token can ask /user. An app's cannot, but GraphQL knows its name. */
async function findOwnLogin(ask: Ask, api: string): Promise<string> {
  const user = await ask<{ login?: string }>('GET', `${api}/user`).catch(() => undefined);
  if (user?.body.login) return user.body.login;
  type Viewer = { data?: { viewer?: { login?: string } } };
  const graphql = `${api.replace(/\/v3$/, '')}/graphql`;
  const app = await ask<Viewer>('POST', graphql, { query: '{ viewer { login } }' }).catch(() => undefined);
  return app?.body.data?.viewer?.login?.replace(/(\[bot\])?$/, '[bot]') ?? WORKFLOW_BOT;
}

async function findMarked(ask: Ask, comments: string, marker: string): Promise<Comment[]> {
  const marked: Comment[] = [];
  for (let page = 1; page <= MOST_PAGES; page++) {
    const { body, hasNext } = await ask<Comment[]>('GET', `${comments}?per_page=${PAGE_SIZE}&page=${page}`);
    marked.push(...body.filter((comment) => comment.body?.startsWith(marker)));
    if (!hasNext) break;
  }
  return marked;
}

/** Edits this job's comment, or makes it. Anybody can copy the marker, so the author must be the token's owner too. */
export async function keepComment(summary: string, setup: CommentSetup): Promise<void> {
  const { env, number, key } = setup;
  const ask = createAsk(setup);
  const api = (env.GITHUB_API_URL || 'https://api.github.com').replace(/\/$/, '');
  const issues = `${api}/repos/${env.GITHUB_REPOSITORY}/issues`;
  const identity = createHash('sha256').update(JSON.stringify([env.GITHUB_WORKFLOW, env.GITHUB_JOB, key]));
  const marker = `<!-- boldcreate ${identity.digest('hex').slice(0, 16)} -->`;
  const run = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
  const body = `${marker}\n${summary}${env.GITHUB_RUN_ID ? `\n<sub>[The run and its evidence](${run})</sub>\n` : ''}`;

  const marked = await findMarked(ask, `${issues}/${number}/comments`, marker);
  const login = marked.length > 0 && (await findOwnLogin(ask, api));
  const own = marked.findLast(({ user }) => user?.login === login);
  if (own) await ask('PATCH', `${issues}/comments/${own.id}`, { body });
  else await ask('POST', `${issues}/${number}/comments`, { body });
}
