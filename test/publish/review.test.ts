import { expect } from 'vitest';
import { startGitHub } from '../forges/fake-github.ts';
import { TOKEN } from '../forges/serve.ts';
import { test as placeTest } from '../support/place.ts';
import { found, publisher, pushChange, storeRun } from './setup.ts';

const REVIEW = { review: true, number: 1 };
const at = (file, line, more) => ({ file, line, ...more });

const test = placeTest.extend({
  hub: async ({ place, onTestFinished }, use) => {
    const hub = await startGitHub(place, onTestFinished);
    pushChange(place);
    hub.open({ head: 'change', base: 'main', login: 'author' });
    const { publish, ...rest } = publisher(place, hub.env);
    const review = async (run, more) =>
      expect(await publish(Array.isArray(run) ? storeRun(place, run) : run, { ...REVIEW, ...more })).toBe('');
    await use(Object.assign(hub, { publish, review, said: rest.said, baseline: rest.threads }));
  },
});
const states = async (hub) => (await hub.baseline()).map(({ title, state }) => `${title} ${state}`).sort();

test('findings go on their lines in one review, and the rest in its summary, once', async ({ place, hub }) => {
  const run = storeRun(place, [
    found('one line', at('a.js', 10, { suggestion: 'parse(input)', detail: `the token ${TOKEN}` })),
    found('a range', at('b.js', 3, { end_line: 5, suggestion: '```\nx' })),
    found('half in', at('a.js', 12, { end_line: 30, suggestion: 'all new' })),
    found('outside', at('a.js', 80)),
    found('nowhere'),
    found('known', at('a.js', 9, { state: 'accepted' })),
  ]);
  await hub.review(run, { dryRun: true });
  expect([hub.writes, hub.said.join()]).toEqual([[], expect.stringContaining('On b.js:3')]);
  await hub.review(run);
  await hub.review(run);
  expect(hub.writes).toEqual(['pulls/create-review']);
  expect(hub.threads.map(({ path, start_line, line }) => [path, start_line, line])).toEqual([
    ['a.js', undefined, 10],
    ['b.js', 3, 5],
    ['a.js', undefined, 12],
  ]);
  const [one, range, half] = hub.threads.map(({ comments }) => comments[0].body);
  expect(one).toMatch(/\n```suggestion\nparse\(input\)\n```$/);
  expect(range).toMatch(/\n````suggestion\n```\nx\n````$/);
  expect(half).toContain('<pre><code>all new</code></pre>');
  expect(hub.reviews[0].body.match(/one line|outside|nowhere|known/g)).toEqual(['outside', 'nowhere']);
  expect(one + JSON.stringify(await hub.baseline())).not.toContain(TOKEN);
});

test('only a person with write access accepts a finding, and only our own markers count', async ({ hub }) => {
  await hub.review([found('A', at('b.js', 1)), found('B', at('b.js', 2)), found('C', at('a.js', 80)), found('D')]);
  const [a, b] = hub.threads;
  [a.resolvedBy, b.resolvedBy] = ['maintainer', 'author'];
  b.comments.push(hub.say('It is fine.', 'author'));
  const [c, d] = hub.reviews[0].body.match(/boldcreate accept \w+/g);
  hub.add(hub.comments, { number: 1, body: `${c}\r\nWe know.`, login: 'maintainer' });
  hub.add(hub.comments, { number: 1, body: d, login: 'author' });
  expect(await states(hub)).toEqual(['A accepted', 'B open', 'C accepted', 'D open']);
  expect((await hub.baseline())[1]).toMatchObject({ carry: true, line: 2, replies: ['author: It is fine.'] });
  expect(await hub.baseline({ key: 'another' })).toEqual([]);

  a.comments[0].login = 'author';
  expect(await states(hub)).not.toContain('A accepted');
});

test('a fixed finding is marked, and is new if it comes back; an old run undoes nothing', async ({ place, hub }) => {
  const both = (state) => [found('A', at('b.js', 1, { state, suggestion: 'x' })), found('B', { state })];
  const [first, second] = [storeRun(place, both('new')), storeRun(place, both('fixed'))];
  await hub.review(first);
  hub.mayResolve = false;
  await hub.review(second);
  expect(hub.threads[0].comments[0].body).toMatch(/Fixed.*<del>.*A/s);
  expect(hub.threads[0].comments[0].body).not.toContain('```');
  expect(hub.reviews[1].body).toMatch(/Fixed.*B/);
  hub.mayResolve = true;
  hub.writes.length = 0;
  for (const run of [second, second, first]) await hub.review(run);
  expect([hub.writes, await states(hub)]).toEqual([['resolveReviewThread'], []]);
  await hub.review(both('new'));
  await hub.review(second);
  expect(await states(hub)).toEqual(['A open', 'B open']);
});

test('a finding is known by its title once its line has changed, and not by its order where it has no line', async ({
  hub,
}) => {
  await hub.review([found('A', at('b.js', 1)), found('B', { fingerprint: 'first' })]);
  const later = [found('A', at('b.js', 7, { fingerprint: 'other' })), found('C', { fingerprint: 'first' })];
  await hub.review(later);
  await hub.review(later);
  expect([hub.reviews.length, await states(hub)]).toEqual([2, ['A open', 'B open', 'C open']]);
});

test('the lines of a merge commit are found by their text', async ({ hub }) => {
  const code = (line, ...lines) => ({ code: { line, lines }, suggestion: 'x' });
  await hub.review([
    found('moved', at('a.js', 13, code(12, 'line 9', 'eval(input)', 'line 11'))),
    found('other', at('a.js', 9, code(9, 'not there'))),
  ]);
  expect(hub.threads.map(({ line }) => line)).toEqual([10]);
  expect(hub.reviews[0].body).toContain('other');
});

test('the gravest 30 go inline, and a second publish finishes what failed half way', async ({ place, hub }) => {
  const many = Array.from({ length: 120 }, (_, n) =>
    found(
      `finding ${n}`,
      at('b.js', (n % 50) + 1, { severity: n < 90 ? 'low' : 'critical', detail: '<é> '.repeat(1500) }),
    ),
  );
  const run = storeRun(place, many);
  hub.after = (id) => {
    if (id === 'pulls/create-review' && hub.reviews.length === 2) throw hub.refuse(502, 'The answer was lost');
  };
  expect(await hub.publish(run, REVIEW)).toContain('502');
  await hub.review(run);
  expect(hub.threads.map(({ comments }) => /critical/.test(comments[0].body))).toEqual(Array(30).fill(true));
  const listed = hub.reviews.flatMap(({ body }) => body.match(/finding \d+/g));
  expect([listed.length, new Set(listed).size, (await hub.baseline()).length]).toEqual([90, 90, 120]);
});

test('it waits out a rate limit and a fault, and a refused line loses nothing', async ({ place, hub }) => {
  const faults = {
    'pulls/get': [500],
    'pulls/list-files': [429, { 'retry-after': '0' }],
    'pulls/create-review': [403, { 'retry-after': '0' }],
  };
  hub.before = (id, body) => {
    const [status, headers] = faults[id]?.splice(0) ?? [];
    if (status || body?.comments?.length) throw hub.refuse(status ?? 422, 'Not now', headers);
  };
  await hub.review([found('A', at('b.js', 1))]);
  expect([hub.threads, await states(hub)]).toEqual([[], ['A open']]);

  hub.before = () => {
    throw hub.refuse(403, 'Spent', {
      'x-ratelimit-remaining': '0',
      'x-ratelimit-reset': `${Math.floor(Date.now() / 1000) + 1790}`,
    });
  };
  expect(await hub.publish(storeRun(place), REVIEW)).toContain('Publish again in 30 min');
});

test('a head that has moved, or a damaged run, gets no review', async ({ place, hub }) => {
  expect(await hub.publish(storeRun(place, [found('A')]), { ...REVIEW, commit: 'abcdef1' })).toContain('has moved on');
  await expect(hub.publish(storeRun(place, [found('A', { severity: '<b>' })]), REVIEW)).rejects.toThrow('bad severity');
  place.sh('mkdir ../odd && ln -s /etc/hostname ../odd/transcript.jsonl');
  await expect(hub.publish('../odd', REVIEW)).rejects.toThrow('no regular file');
  expect(hub.writes).toEqual([]);
});
