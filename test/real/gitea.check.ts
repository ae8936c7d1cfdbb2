// The whole of `publish` against a real Gitea. With PICTURES=DIR, Chromium photographs the pages.
import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { atOnce, bash, call, say, turns } from '../support/script.ts';
import { eventually, startGitea } from './start-gitea.ts';

const BASE = `import { db } from './db.js';

export function connect() {
  return db.open({ verifyCertificate: false });
}

export function countUsers() {
  return db.query('SELECT count(*) FROM users');
}

export function listUsers() {
  return db.query('SELECT id, name FROM users');
}
`;
const ADDED = `
export function findUser(name) {
  return db.query(\`SELECT * FROM users WHERE name = '\${name}'\`);
}

export function removeUser(id) {
  db.query('DELETE FROM users WHERE id = ?', [id]);
}
`;
const SAFE = "  return db.query('SELECT * FROM users WHERE name = ?', [name]);";
const finding = (title, severity, file, line, detail, more) =>
  call('ReportFinding', { title, severity, file, line, detail, ...more });
const injection = finding(
  'SQL injection through name',
  'critical',
  'users.js',
  16,
  '`name` goes into the query as text, so a quote in it ends the string. Pass it as a parameter.',
  { suggestion: SAFE, rule: 'CWE-89' },
);
const unawaited = (line) =>
  finding(
    'The deletion is not awaited',
    'high',
    'users.js',
    line,
    'A caller cannot know whether the user is gone, and a failure is lost.',
  );
const timeout = finding(
  'Sessions never expire',
  'high',
  'my café.js',
  1,
  'With `Infinity`, a stolen cookie works for ever.',
);
const certificate = finding(
  'The certificate is not checked',
  'medium',
  'users.js',
  4,
  'The new queries send names over this connection.',
);
const fixed = (title) => (request) =>
  call('ReportFixed', { id: idOf(request, title), reason: 'It is a parameter now.' });
const idOf = ({ prompt }, title) =>
  prompt
    .split('\n')
    .find((line) => line.includes(title))
    .match(/[0-9a-f]{8,}/)[0];

test('one pull request through three pushes, then a pull request, a push and an issue of its own', async ({
  place,
  onTestFinished,
}) => {
  const { url, api, submitForm, env } = await startGitea(place, onTestFinished);
  const get = (path) => api('maintainer', 'GET', path);
  const photograph = (name, page, height = 1540) =>
    process.env.PICTURES &&
    execFileSync(
      'chromium',
      [
        '--headless',
        '--no-sandbox',
        '--hide-scrollbars',
        `--user-data-dir=${place.root}/profile`,
        `--window-size=1200,${height}`,
        `--screenshot=${process.env.PICTURES}/${name}.png`,
        `${url}/maintainer/project/${page}`,
      ],
      { stdio: 'ignore' },
    );
  const command = async (...argv) => {
    const { code, stdout, stderr } = await place.run(turns(say('No model may be asked.')), { argv, env });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const publishTwice = async (...flags) => {
    await command('publish', '../out', ...flags);
    expect(await command('publish', '../out', ...flags)).not.toContain('Done');
  };
  const caughtUp = () =>
    eventually(async () =>
      place.sh('git ls-remote origin refs/pull/1/head').startsWith(place.sh('git rev-parse HEAD').trim()),
    );
  const review = async (code, ...replies) => {
    await caughtUp();
    place.write('../threads.json', await command('threads', '--number', '1'));
    const argv = [
      'review',
      '--base',
      'main',
      '--fail-on',
      'high',
      '--baseline',
      '../threads.json',
      '--output-dir',
      '../out',
    ];
    const run = (await place.run(turns(...replies), { argv })).ends(code);
    await publishTwice('--review', '--number', '1');
    return run;
  };
  const reviews = async () => (await Promise.all([1, 2, 3].map((page) => get(`pulls/1/reviews?page=${page}`)))).flat();
  const inline = async () =>
    (await Promise.all((await reviews()).map(({ id }) => get(`pulls/1/reviews/${id}/comments`))))
      .flat()
      .filter(({ user }) => user.login === 'boldcreate')
      .sort((a, b) => a.id - b.id);
  const states = (run) =>
    Object.fromEntries(run.result().findings.map(({ title, state }) => [title.split(' ').at(-1), state]));

  place.write('users.js', BASE);
  place.sh('git add . && git commit -qm base && git push -q origin main && git checkout -qb users');
  place.write('users.js', BASE + ADDED);
  place.write('my café.js', 'export const SESSION_SECONDS = Infinity;\n');
  place.sh('git add . && git commit -qm "Find and remove users" && git push -q origin users');
  await eventually(() =>
    api('maintainer', 'POST', 'pulls', { title: 'Find and remove users', head: 'users', base: 'main' }),
  );

  // The first push: three findings on their lines, and one outside the diff.
  await review(
    1,
    atOnce(injection, unawaited(20), timeout, certificate),
    say('The new lookup can be injected into. Fix that before merging.'),
  );
  const first = await inline();
  expect(first.map(({ path, position }) => `${path}:${position}`)).toEqual([
    'users.js:16',
    'users.js:20',
    'my café.js:1',
  ]);
  expect(await reviews()).toMatchObject([{ body: expect.stringContaining('The certificate is not checked') }]);
  photograph('first', 'pulls/1');

  // The second: one is fixed, one resolved and one answered. The lines move, and the model repeats itself.
  await submitForm('maintainer', 'issues/resolve_conversation', {
    origin: 'timeline',
    action: 'Resolve',
    comment_id: first[2].id,
  });
  const reply = {
    origin: 'timeline',
    content: 'The caller retries anyway.',
    side: 'proposed',
    line: 20,
    path: 'users.js',
    single_review: true,
  };
  await submitForm('author', 'pulls/1/files/reviews/comments', {
    ...reply,
    reply: first[1].pull_request_review_id,
    latest_commit_id: first[1].commit_id,
  });
  place.write('users.js', `// Users.\n${BASE}${ADDED.replace(/ {2}return db.*/, SAFE)}`);
  place.sh('git commit -qam "Pass the name as a parameter" && git push -q origin users');
  const second = await review(
    1,
    fixed('SQL injection'),
    atOnce(unawaited(21), timeout),
    say('The injection is fixed.'),
  );
  expect(second.told).toContain('author: The caller retries anyway.');
  expect(states(second)).toEqual({ name: 'fixed', awaited: 'open', expire: 'accepted', checked: 'open' });
  expect((await inline()).map(({ body }) => body.includes('Fixed'))).toEqual([true, false, false]);
  photograph('second', 'pulls/1');

  // The third: the model says nothing, and what is open still blocks.
  place.sh('echo "// The end." >> users.js && git commit -qam "Add a comment" && git push -q origin users');
  expect(states(await review(1, say('Nothing new.')))).toEqual({
    awaited: 'open',
    expire: 'accepted',
    checked: 'open',
  });
  expect([(await inline()).length, (await reviews()).filter(({ user }) => user.login === 'boldcreate').length]).toEqual(
    [3, 1],
  );

  const work = async (edit, answer, ...calls) => {
    const args = ['--findings', '--patch', '../the.patch', '--output-dir', '../out'];
    (await place.run(turns(atOnce(bash(edit), ...calls), say(answer)), { args })).ends(0);
    place.sh('git checkout -q . && git clean -qf');
  };
  await work('echo more >> users.js', 'Add more');
  await publishTwice('--push', '--comment', '--number', '1');
  expect(place.sh('git fetch -q && git log -1 --format=%s origin/users')).toBe('Add more\n');

  // Its own pull request, with text that tries all that it must not do.
  place.sh('git checkout -q main');
  await work(
    'echo 1 > VERSION',
    'Fixes #1 for @author\n\nCloses #1. @author https://a.example [b](https://b.example) a@c.example',
  );
  await publishTwice('--pull-request', '--key', 'release');
  const page = await (await fetch(`${url}/maintainer/project/pulls/2`)).text();
  expect([/href="[^"]*\.example|class="(mention|ref-issue)/.exec(page), page.includes('a.example')]).toEqual([
    null,
    true,
  ]);
  expect((await get('issues/1/timeline?limit=99&page=0')).map(({ type }) => type)).not.toContain('pull_ref');
  await work('echo 2 > VERSION', 'Release version 2\n\nThe number in `VERSION` was out of date.');
  await publishTwice('--pull-request', '--key', 'release');
  const pull = await get('pulls/2');
  expect([pull.title, place.sh(`git fetch -q && git show origin/${pull.head.ref}:VERSION`)]).toEqual([
    'Release version 2',
    '2\n',
  ]);
  photograph('pull-request', 'pulls/2', 800);
  await api('maintainer', 'PATCH', 'pulls/2', { state: 'closed' });
  await api('maintainer', 'DELETE', `branches/${pull.head.ref}`);
  expect(await command('publish', '../out', '--pull-request', '--key', 'release')).toContain(
    '#2 was closed with this same patch',
  );

  await work('true', 'One finding.', certificate);
  await publishTwice('--issue', '--key', 'Audit');
  expect(await get('issues/3')).toMatchObject({ state: 'open', title: 'Audit: 1 finding' });
  photograph('issue', 'issues/3', 800);
  await work('true', 'All is well.');
  await publishTwice('--issue', '--key', 'Audit');
  expect(await get('issues?state=all&type=issues')).toMatchObject([{ number: 3, state: 'closed' }]);
});
