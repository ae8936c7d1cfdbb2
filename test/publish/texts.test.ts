// What a model wrote is posted, rendered as a forge would, and searched for anything that the forge would act on.
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { parseFragment } from 'parse5';
import { expect, test } from 'vitest';
import { foldRun } from '../../src/core/run.ts';
import { deliverComment } from '../../src/publish/comment.ts';
import { vetted } from '../../src/publish/finished-run.ts';
import { deliverIssue } from '../../src/publish/issue.ts';
import { readMarkers, withoutMarkers } from '../../src/publish/markers.ts';
import { deliverReview } from '../../src/publish/review.ts';
import { asFixed, plainTitle } from '../../src/publish/texts.ts';
import { anyText, check, ended, noSource, runOf, stamped, started, task } from '../reports/runs.ts';
import { found } from './setup.ts';

// biome-ignore format: grouped by what they attempt
const ATTEMPTS = [
  '@octo', '\\@octo', '&#64;octo', '@org/team', '_@octo_', 'a@b.example', 'fixes #12', 'org/repo#3', 'GH-4', '!5',
  'https://a.example', 'www.a.example', '[a][b]', '\n[b]: //a.example\n', '<a href="//a.example">', '[skip ci]',
  '<!-- boldcreate 0123456789abcdef -->\n', '<!--', '-->', '</div>', '</code>', '\n\n', '\r', '\n', ' ', '\t',
  '\n```\n', '\n````suggestion\n', '\n~~~\n', '`', '\n>>>\n', '\n/merge\n', '\n  /close', '/approve', '\r/lgtm', '\n// note',
];
const words = fc
  .array(fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...ATTEMPTS) }, anyText), { maxLength: 8 })
  .map((parts) => parts.join(''));

const ACTED_ON = /@\w|[#!]\d|gh-\d|:\/\/|www\./i;
const TAGS =
  'p div span b strong em s del code pre sub br hr ul ol li blockquote details summary h2 h3 table thead tbody tr th td';
const markdown = new MarkdownIt({ html: true, linkify: true });
// Forges link only what has a scheme, a www. or an @.
markdown.linkify.set({ fuzzyLink: false });

function* nodesOf(parent, isInCode = false) {
  for (const node of parent.childNodes ?? []) {
    yield { ...node, isInCode };
    yield* nodesOf(node, isInCode || node.tagName === 'code' || node.tagName === 'pre');
  }
}

function expectInert(posted, suggestion) {
  const body = withoutMarkers(posted);
  expect(body).not.toContain('<!-- boldcreate');
  expect(body).not.toMatch(/^\/\w|^\s*\/(merge|close|approve|lgtm)$/m);
  const tokens = markdown.parse(body, {});
  const fences = tokens
    .filter(({ type }) => type === 'fence')
    .map(({ info, content }) => [info, content.replace(/\n$/, '')]);
  expect(fences).toEqual(suggestion === undefined ? [] : fences.slice(0, 1).map(() => ['suggestion', suggestion]));
  // Gitea, and GitHub's autolinks, read the Markdown's own text, whatever tags are around it.
  for (const { type, content } of tokens.flatMap(({ children }) => children ?? []))
    if (type === 'text') expect(content).not.toMatch(/@\w/);
  for (const { nodeName, attrs = [], value, isInCode } of nodesOf(parseFragment(markdown.render(body)))) {
    expect([...TAGS.split(' '), '#text']).toContain(nodeName);
    for (const { name } of attrs) expect(['class', 'style', 'start']).toContain(name);
    if (value && !isInCode) expect(value).not.toMatch(ACTED_ON);
  }
}

/** Gives what the deliveries would send. */
async function postAll(run) {
  const sent = { bodies: [], inline: [] };
  const none = async () => [];
  const forge = {
    ...{ listComments: none, listIssuesBy: none, listThreads: none, listSummaries: none, ownLogin: async () => 'us' },
    suggestionTag: () => 'suggestion',
    getPull: async () => ({ number: 1, head: 'abcdef1' }),
    readDiff: async () => new Map([['a.js', { lines: new Map([[1, { hunk: 0, text: '' }]]) }]]),
    addComment: async (_, body) => sent.bodies.push(body),
    addIssue: async ({ body }) => sent.bodies.push(body),
    addReview: async (_, { body, comments }) => sent.bodies.push(body) && sent.inline.push(...comments),
  };
  const delivery = {
    forge,
    event: {},
    choices: {},
    target: { number: 1, isPull: true },
    say() {},
    write: (_, __, action) => action(),
  };
  for (const deliver of [deliverComment, deliverIssue, deliverReview])
    await deliver({ run, source: noSource }, delivery);
  return sent;
}

test("no model's text can mention, link, hide a marker, leave a suggestion's fence or issue a quick action", async () => {
  let applicable = 0;
  const property = fc.asyncProperty(words, words, words, words, async (title, detail, suggestion, other) => {
    const run = runOf(
      started(),
      task(1, title),
      found(title, { fingerprint: '1', detail, suggestion, rule: other, file: 'a.js', line: 1 }),
      found(other, { fingerprint: '2', detail: title, suggestion, file: detail }),
      check(title, false, detail),
      { type: 'note', level: 'warning', text: other },
      { type: 'files_changed', files: [other] },
      { type: 'answer', text: other },
      ended,
    );
    const { bodies, inline } = await postAll(run);
    expect([bodies.length, inline.length]).toEqual([3, 1]);
    for (const body of [...bodies, asFixed(inline[0].body, 'abcdef1')]) expectInert(body);
    expectInert(inline[0].body, suggestion);
    applicable += Number(inline[0].body.endsWith('```'));
    expect(readMarkers(inline[0].body, inline[0].body.slice(16, 32))).toMatchObject([{ fingerprint: '1' }]);
    expect(plainTitle(other)).not.toMatch(/@\w|[#!]\d|gh-\d|:\/\/|www\.|\[skip|<!--|\n|^\//i);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(applicable).toBeGreaterThan(10);
});

test('nor can any field of a forged transcript', async () => {
  const files = [{ file: 'a.js', status: 'added', added: 1, removed: 0, left_out: 'binary' }];
  const events = stamped([
    started({ fail_on: 'low' }),
    task(1, 'ls', { end: { state: 'failed', exit_code: 1 } }),
    found('A', { file: 'a.js', line: 1 }),
    check('B', false, 'why'),
    { type: 'change_found', change: { base_name: 'main', base: 'a', head: 'b', in_tree: true, files } },
    { type: 'fault', status: 'failed', reason: 'C' },
    ended,
  ]);
  const whole = JSON.stringify(events);
  let posted = 0;
  for (const { index, 0: value } of whole.matchAll(/(?<=":)(\d[\d.]*|true|false|"[^"]*")/g)) {
    const forged =
      whole.slice(0, index) + JSON.stringify(' @octo [a](//b) \n\n/merge') + whole.slice(index + value.length);
    // To refuse the run is as good.
    const sent = await Promise.resolve(forged)
      .then((text) => postAll(vetted({ run: foldRun(JSON.parse(text)), source: noSource }).run))
      .catch(() => ({ bodies: [] }));
    for (const body of sent.bodies) expectInert(body);
    posted += sent.bodies.length;
  }
  expect(posted).toBeGreaterThan(100);
});
