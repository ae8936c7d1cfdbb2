// A stand-in for GitHub on loopback. Each request and each answer is checked against GitHub's published descriptions.
import { text } from 'node:stream/consumers';
import { checkRequest, runGraphql } from './github-contract.ts';
import { createOrigin, hunkRanges, isForGit, listen, serveGit, TOKEN } from './serve.ts';

export const BOT = 'github-actions[bot]';
/** Small, so that ordinary tests meet paging. */
const PAGE = 20;

const refuse = (status, message, headers) => Object.assign(new Error(message), { status, headers });

function restOperations(hub) {
  const { origin } = hub;
  const find = (number) => hub.items.find((each) => each.number === number) ?? Promise.reject(refuse(404, 'Not Found'));
  const said = ({ id, body, login, updated_at }) => ({ id, body, user: { login }, updated_at });
  const issue = ({ number, title, state, ...rest }) => ({
    ...said(rest),
    number,
    title,
    state,
    html_url: `${hub.url}/${number}`,
  });
  const end = (ref, sha, id) => ({ ref, sha, label: `team:${ref}`, repo: { id } });
  const pull = (each) => ({
    ...issue(each),
    head: end(each.head, hub.headOf(each), each.isFork ? 2 : 1),
    base: end(each.base, origin.tip(each.base), 1),
  });
  const changes = (each) => origin.changes(each.base, hub.headOf(each));
  const on = (list, number) => list.filter((each) => each.number === number);
  const edit = (list, id, { body }) =>
    said(
      Object.assign(
        list.find((each) => each.id === id),
        { body },
      ),
    );

  async function addReview({ pull_number: number }, { body, comments = [] }) {
    const files = changes(await find(number));
    for (const { path, line, start_line = line } of comments) {
      const ranges = hunkRanges(files.find(({ name }) => name === path)?.hunks);
      if (!ranges.some(([from, to]) => start_line >= from && line <= to))
        throw refuse(422, 'Line could not be resolved');
    }
    for (const { body, ...place } of comments) hub.threads.push({ number, ...place, comments: [hub.say(body)] });
    return { id: hub.add(hub.reviews, { number, body }).id };
  }

  return {
    'users/get-authenticated': () => Promise.reject(refuse(403, 'Resource not accessible by integration')),
    'repos/get': () => ({ default_branch: 'main' }),
    'repos/get-collaborator-permission-level': ({ username }) => ({
      permission: hub.writers.includes(username) ? 'write' : 'read',
    }),
    'issues/list-comments': ({ issue_number }) => on(hub.comments, issue_number).map(said),
    'issues/create-comment': ({ issue_number: number }, { body }) => said(hub.add(hub.comments, { number, body })),
    'issues/update-comment': ({ comment_id }, body) => edit(hub.comments, comment_id, body),
    'issues/list-for-repo': ({ creator }) =>
      hub.items
        .filter(({ login }) => login === creator)
        .map((each) => ({ ...issue(each), pull_request: each.head && {} }))
        .reverse(),
    'issues/create': (_, body) => issue(hub.open(body)),
    'issues/update': async ({ issue_number }, body) => issue(Object.assign(await find(issue_number), body)),
    'pulls/list': ({ head }) =>
      hub.items
        .filter((each) => `team:${each.head}` === head)
        .map(pull)
        .reverse(),
    'pulls/get': async ({ pull_number }) => pull(await find(pull_number)),
    'pulls/create': (_, body) =>
      origin.tip(body.head) ? pull(hub.open(body)) : Promise.reject(refuse(422, 'No such head')),
    'pulls/update': async ({ pull_number }, body) => pull(Object.assign(await find(pull_number), body)),
    'pulls/list-files': async ({ pull_number }) =>
      changes(await find(pull_number)).map(({ name, hunks }) => ({ filename: name, patch: hunks })),
    'pulls/list-reviews': ({ pull_number }) =>
      on(hub.reviews, pull_number).map(({ id, body, login }) => ({ id, body, user: { login } })),
    'pulls/create-review': addReview,
    'pulls/update-review-comment': ({ comment_id }, body) =>
      edit(
        hub.threads.flatMap(({ comments }) => comments),
        comment_id,
        body,
      ),
    'actions/list-jobs-for-workflow-run': () => ({ jobs: hub.jobs.map(({ log, ...job }, id) => ({ ...job, id })) }),
    'actions/download-job-logs-for-workflow-run': ({ job_id }) =>
      Promise.reject(refuse(302, '', { location: `${hub.url}/storage/${job_id}` })),
  };
}

function graphRoot(hub) {
  const comment = ({ id, body, login, updated_at }) => ({
    fullDatabaseId: `${id}`,
    body,
    updatedAt: updated_at,
    author: { __typename: login.endsWith('[bot]') ? 'Bot' : 'User', login: login.replace('[bot]', '') },
  });
  const thread = (each) => ({
    id: `thread-${hub.threads.indexOf(each)}`,
    line: each.line,
    startLine: each.start_line,
    isResolved: Boolean(each.resolvedBy),
    resolvedBy: each.resolvedBy && { login: each.resolvedBy },
    comments: ({ first, last }) => ({
      nodes: (first ? each.comments.slice(0, first) : each.comments.slice(-last)).map(comment),
    }),
  });
  const reviewThreads =
    (number) =>
    ({ after }) => {
      const [all, from] = [hub.threads.filter((each) => each.number === number), Number(after ?? 0)];
      return {
        nodes: all.slice(from, from + PAGE).map(thread),
        pageInfo: { hasNextPage: from + PAGE < all.length, endCursor: `${from + PAGE}` },
      };
    };
  return {
    viewer: { login: BOT },
    repository: () => ({ pullRequest: ({ number }) => ({ reviewThreads: reviewThreads(number) }) }),
    resolveReviewThread({ input }) {
      if (!hub.mayResolve)
        throw Object.assign(new Error('Resource not accessible by integration'), { type: 'FORBIDDEN' });
      hub.writes.push('resolveReviewThread');
      return { thread: thread(Object.assign(hub.threads[input.threadId.split('-')[1]], { resolvedBy: BOT })) };
    },
  };
}

/** `hub.before` and `hub.after` may throw `hub.refuse(…)` for an operation, before or after it is carried out. */
export async function startGitHub(place, onTestFinished) {
  let lastId = 0;
  const hub = {
    ...{ items: [], comments: [], reviews: [], threads: [], jobs: [], writes: [], breaches: [] },
    ...{ origin: createOrigin(place), writers: ['maintainer'], mayResolve: true, refuse },
    say: (body, login = BOT) => ({ id: ++lastId, body: body?.trim(), login, updated_at: new Date().toISOString() }),
    add: (list, { body, login, ...rest }) => list[list.push({ ...hub.say(body, login), ...rest }) - 1],
    open: (fields) =>
      hub.add(hub.items, { number: hub.items.length + 1, state: 'open', title: 'A title', body: '', ...fields }),
    headOf: ({ head, number }) => hub.origin.tip(head) || hub.origin.tip(`refs/pull/${number}/head`),
  };
  const operations = restOperations(hub);

  async function answer(request, url, body) {
    if (url.pathname === '/graphql') return [200, await runGraphql(body, graphRoot(hub))];
    const { id, values, status, checkAnswer } = checkRequest(request.method, url, body);
    if (body?.body?.length > 65_536) throw refuse(422, 'Body is too long');
    hub.before?.(id, body);
    const value = await operations[id](values, body);
    if (request.method !== 'GET') hub.writes.push(id);
    hub.after?.(id);
    checkAnswer(JSON.parse(JSON.stringify(value)));
    if (!Array.isArray(value)) return [status, value];
    const { page } = values;
    const link = page * PAGE < value.length ? { link: `<${url.pathname}?page=${page + 1}>; rel="next"` } : {};
    return [status, value.slice((page - 1) * PAGE, page * PAGE), link];
  }

  hub.url = await listen(onTestFinished, async (request, response) => {
    if (isForGit(request)) return serveGit(place)(request, response);
    const [url, sent, { authorization }] = [new URL(request.url, hub.url), await text(request), request.headers];
    const send = (status, value, headers) => response.writeHead(status, headers).end(JSON.stringify(value));
    if (url.pathname.startsWith('/storage/')) {
      if (authorization) hub.breaches.push('The token was sent on to the storage of logs.');
      return response.end(hub.jobs[url.pathname.split('/')[2]].log);
    }
    if (authorization !== `Bearer ${TOKEN}`) return send(403, { message: 'Resource not accessible by integration' });
    try {
      return send(...(await answer(request, url, sent ? JSON.parse(sent) : undefined)));
    } catch (error) {
      if (!error.status) hub.breaches.push(error.message);
      return send(error.status ?? 400, { message: error.message }, error.headers);
    }
  });
  onTestFinished(() => {
    if (hub.breaches.length > 0) throw new Error(hub.breaches.join('\n'));
  });
  hub.env = { GITHUB_API_URL: hub.url, GITHUB_SERVER_URL: hub.url, GITHUB_REPOSITORY: 'team/project' };
  return hub;
}
