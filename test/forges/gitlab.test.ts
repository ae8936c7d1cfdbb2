// Against a stand-in that was written from GitLab's manual.
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { found, publisher, pushChange, storeRun } from '../publish/setup.ts';
import { test } from '../support/place.ts';
import { createOrigin, isForGit, listen, serveGit, TOKEN } from './serve.ts';

async function startGitLab(place, onTestFinished) {
  const origin = createOrigin(place);
  pushChange(place);
  const author = { username: 'bot' };
  const lab = {
    origin,
    merge_requests: [{ iid: 1, author, state: 'opened', source_branch: 'change', target_branch: 'main' }],
    issues: [],
    discussions: [],
    notes: [],
    failAt: 0,
  };
  const show = (each) => {
    const [head_sha, base_sha] = [each.source_branch, 'main'].map((branch) => branch && origin.tip(branch));
    return { ...each, sha: head_sha, diff_refs: { head_sha, base_sha, start_sha: base_sha } };
  };
  const add = (list, fields) =>
    list[list.push({ id: list.length + 1, iid: list.length + 1, author, state: 'opened', ...fields }) - 1];
  const routes = {
    'GET /user': () => author,
    'GET /users': (_, query) => [{ id: query.get('username') === 'maintainer' ? 40 : 20 }],
    'GET /members/all/(\\d+)': ([level]) => ({ access_level: Number(level) }),
    'GET ': () => ({ default_branch: 'main' }),
    'GET /(issues|merge_requests)': ([kind], query) =>
      lab[kind].filter((each) => each.source_branch === (query.get('source_branch') ?? undefined)).map(show),
    'POST /(issues|merge_requests)': ([kind], _, body) => show(add(lab[kind], body)),
    'PUT /(issues|merge_requests)/(\\d+)': ([kind, iid], _, body) =>
      Object.assign(lab[kind][iid - 1], body, body.state_event === 'close' && { state: 'closed' }),
    'GET /merge_requests/1': () => show(lab.merge_requests[0]),
    'GET /merge_requests/1/diffs': () =>
      origin.changes('main', 'change').map(({ name, hunks }) => ({ new_path: name, old_path: name, diff: hunks })),
    'GET /merge_requests/1/(notes|discussions)': ([kind]) => lab[kind],
    'POST /merge_requests/1/notes': (_, __, body) => add(lab.notes, body),
    'PUT /merge_requests/1/notes/(\\d+)': ([id], _, body) => Object.assign(lab.notes[id - 1], body),
    'POST /merge_requests/1/discussions': (_, __, body) =>
      --lab.failAt !== 0 && add(lab.discussions, { notes: [add([], body)] }),
    'PUT /merge_requests/1/discussions/(\\d+)(?:/notes/1)?': ([id], _, body) =>
      Object.assign(lab.discussions[id - 1].notes[0], body),
  };
  const url = await listen(onTestFinished, async (request, response) => {
    if (isForGit(request)) return serveGit(place)(request, response);
    const { pathname, searchParams } = new URL(request.url, url);
    const [route, body] = [
      `${request.method} ${pathname.replace(/^\/api\/v4(\/projects\/9)?/, '')}`,
      JSON.parse((await text(request)) || '{}'),
    ];
    const pattern = Object.keys(routes).find((each) => new RegExp(`^${each}$`).test(route));
    const value =
      request.headers.authorization === `Bearer ${TOKEN}` &&
      routes[pattern]?.(new RegExp(pattern).exec(route).slice(1), searchParams, body);
    if (!Array.isArray(value)) return response.writeHead(value ? 200 : 500).end(JSON.stringify(value));
    const page = Number(searchParams.get('page'));
    return response
      .writeHead(200, { 'x-next-page': page * 7 < value.length ? page + 1 : '' })
      .end(JSON.stringify(value.slice(page * 7 - 7, page * 7)));
  });
  return Object.assign(lab, {
    env: {
      CI_API_V4_URL: `${url}/api/v4`,
      CI_PROJECT_ID: '9',
      CI_PROJECT_URL: `${url}/team/project`,
      CI_JOB_NAME: 'agent',
    },
  });
}

test('a review that fails half way is finished within its limit, and converges', async ({ place, onTestFinished }) => {
  const lab = await startGitLab(place, onTestFinished);
  const { publish, threads } = publisher(place, { ...lab.env, CI_MERGE_REQUEST_IID: '1' });
  const range = { file: 'a.js', line: 9, end_line: 10, suggestion: '// safe\nx', severity: 'critical' };
  const others = Array.from({ length: 35 }, (_, n) =>
    found(`n${n}`, { file: 'b.js', line: n + 1, suggestion: '/merge' }),
  );
  const run = storeRun(place, [found('range', range), ...others]);
  lab.failAt = 12;
  expect(await publish(run, { review: true })).toContain('500');
  expect([await publish(run, { review: true }), await publish(run, { review: true })]).toEqual(['', '']);
  expect([lab.discussions.length, lab.notes.length, (await threads()).length]).toEqual([30, 1, 36]);
  const [first, second, third] = lab.discussions.map(({ notes }) => notes[0]);
  expect(first.position).toMatchObject({
    new_path: 'a.js',
    new_line: 9,
    old_line: 9,
    head_sha: lab.origin.tip('change'),
  });
  expect(first.body).toContain('```suggestion:-0+1\n// safe\n');
  expect([second.position.old_line, /^\/merge/m.test(second.body)]).toEqual([undefined, false]);

  Object.assign(second, { resolved: true, resolved_by: { username: 'maintainer' } });
  Object.assign(third, { resolved: true, resolved_by: { username: 'reporter' } });
  expect(
    await publish(storeRun(place, [found('range', { ...range, state: 'fixed' })]), { review: true, comment: true }),
  ).toBe('');
  expect([first.resolved, first.body.includes('Fixed'), lab.notes.length]).toEqual([true, true, 2]);
  expect((await threads()).slice(0, 2).map(({ state }) => state)).toEqual(['accepted', 'open']);
});

test('a merge request and an issue are opened and kept up to date', async ({ place, onTestFinished }) => {
  const lab = await startGitLab(place, onTestFinished);
  const { publish } = publisher(place, lab.env);
  const flags = { pullRequest: true, issue: true };
  expect(await publish(storeRun(place, [found('A')], { edit: 'echo 1 > c', answer: 'One\n\n/merge' }), flags)).toBe('');
  expect([lab.issues[0].state, lab.merge_requests[1].description]).toEqual([
    'opened',
    expect.not.stringMatching(/^\//m),
  ]);
  expect(await publish(storeRun(place, [], { edit: 'echo 2 > c', answer: 'Two' }), flags)).toBe('');
  expect([lab.issues, lab.merge_requests]).toMatchObject([
    [{ state: 'closed' }],
    [{}, { title: 'Two', target_branch: 'main' }],
  ]);
  expect(lab.origin.git('show', `${lab.merge_requests[1].source_branch}:c`)).toBe('2');
});
