import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { open } from './open.ts';

const usual = { title: 'SQL injection in login', severity: 'high', detail: 'why', file: 'a.js', line: 2 };

async function report(place, ...reports) {
  const checks = await open(place, { findings: true });
  for (const each of reports) await checks.call({ ...usual, ...each });
  return [...checks.run.findings.values()];
}

// biome-ignore format: one case a row
test.for([
  ['the same words', {}, { title: 'Login: SQL injection.' }, 1],
  ['fewer words', {}, { title: 'SQL injection' }, 1],
  ['one rule, reworded', { rule: 'CWE-89' }, { rule: 'cwe-89', title: 'Unescaped query' }, 1],
  ['another problem of the same severity', {}, { title: 'Password is logged' }, 2],
  ['another title and severity', { title: 'a high risk' }, { title: 'a low risk', severity: 'low' }, 2],
  ['another package', { title: 'Prototype pollution in lodash' }, { title: 'Prototype pollution in minimist' }, 2],
  ['another advisory under one rule', { rule: 'audit', title: 'CVE-2020-1001' }, { rule: 'audit', title: 'CVE-2020-1002' }, 2],
  ['a longer name and no line', { title: 'lodash is old', line: undefined }, { title: 'lodash.merge is old', line: undefined }, 2],
  ['another letter', { title: 'Fault A' }, { title: 'Fault B' }, 2],
  ['another rule', { rule: 'a' }, { rule: 'b' }, 2],
  ['another line with the same text', {}, { line: 3 }, 2],
])('two reports with %s', async ([, first, second, count], { place }) => {
  place.write('a.js', 'one\nsame\nsame\n');
  expect(await report(place, first, second)).toHaveLength(count);
});

test('a merge keeps the graver severity and all that was said', async ({ place }) => {
  place.write('a.js', 'one\ntwo\n');
  const reports = ['low', 'critical', 'info'].map((severity) => ({ severity, detail: `seen as ${severity}` }));
  const [finding] = await report(place, ...reports, ...reports);
  expect([finding.severity, finding.detail.match(/seen as/g).length]).toEqual(['critical', 3]);
});

test('a fingerprint outlasts new wording, moved lines and indentation', async ({ place }) => {
  place.write('a.js', 'one\nquery(name)\n');
  const [before] = await report(place, {});
  place.write('a.js', 'one\r\nnew\r\n  query(name)\r\n');
  const [other, after] = await report(place, {}, { title: 'Unescaped input', detail: 'other words', line: 3 });
  expect(after.fingerprint).toBe(before.fingerprint);
  expect(other.fingerprint).not.toBe(before.fingerprint);
});

test('a finding whose place does not exist is kept without it, and a place is named from the root', async ({
  place,
}) => {
  place.sh('mkdir sub; seq 2 >sub/a.js; seq 2 >../outside; ln -s ../../outside sub/link; mkfifo sub/pipe');
  const openInSub = () => open(place, { findings: true, cwd: place.at('sub') });
  for (const file of ['nowhere', 'link', '../../outside', '.', 'pipe', '']) {
    const { call, run } = await openInSub();
    await call({ ...usual, file });
    expect([...run.findings.values()].map(({ file, line }) => [file, line])).toEqual([[undefined, undefined]]);
  }
  const pastTheEnd = await openInSub();
  expect(await pastTheEnd.call({ ...usual, line: 3 })).toContain('has 2 lines');
  expect([...pastTheEnd.run.findings.values()].map(({ file, line }) => [file, line])).toEqual([
    ['sub/a.js', undefined],
  ]);
  const checks = await openInSub();
  for (const file of ['./a.js', 'sub/a.js', place.at('sub/a.js')]) await checks.call({ ...usual, file });
  expect([...checks.run.findings.values()].map(({ file }) => file)).toEqual(['sub/a.js']);
});

const lodash = { title: 'Prototype pollution in lodash', rule: 'CWE-1321', line: undefined };

// biome-ignore format: one case a row
test.for([
  ['its advisory alone', { rule: 'cve-2020-1001' }, { title: 'CVE-2020-1001 in lodash' }, ['accepted']],
  ['another advisory', { rule: 'CVE-2020-1002' }, { title: 'CVE-2020-1001 in lodash' }, ['accepted', 'new']],
  ['its rule and line', { rule: 'CWE-89', file: './a.js', line: 2 }, { rule: 'CWE-89' }, ['accepted']],
  ['its rule on another line', { rule: 'CWE-89', file: 'a.js', line: 1 }, { rule: 'CWE-89' }, ['accepted', 'new']],
  ['a class of flaw alone', { rule: 'CWE-89' }, { rule: 'CWE-89' }, ['accepted', 'new']],
  ['another package under its rule', { ...usual, ...lodash }, { ...lodash, title: 'Prototype pollution in qs' }, ['accepted', 'new']],
  ['its title on a line that is gone', { ...usual, code: { line: 2, lines: ['gone'] } }, { line: 1 }, ['accepted']],
  ['it as fixed', { ...usual, state: 'fixed' }, {}, ['new']],
])('a baseline that has %s', async ([, entry, reported, states], { place }) => {
  place.write('a.js', 'one\ntwo\n');
  place.write('known.json', JSON.stringify({ findings: [entry] }));
  const checks = await open(place, { baseline: ['known.json'] });
  await checks.call({ ...usual, ...reported });
  expect([...checks.run.findings.values()].map(({ state }) => state)).toEqual(states);
});

test.for([
  ['[]', 'must hold { "findings"'],
  ['', 'must hold { "findings"'],
  ['{"findings": [{"title": "a"}, {"title": "b", "severity": "bad"}]}', 'bad severity in finding 2'],
  ['{"findings": [{"file": "a.js"}]}', 'needs a title or a rule'],
])('the baseline %j is refused', async ([text, message], { place }) => {
  place.write('known.json', text);
  await expect(open(place, { baseline: ['known.json'] })).rejects.toThrow(message);
});

test('a suggestion needs its exact lines, and a finding about a secret shows no code', async ({ place }) => {
  place.write('a.js', 'one\ntwo\n');
  const secret = { title: 'Hard-coded password', line: 1, suggestion: '  x\n' };
  const [past, hidden] = await report(place, { end_line: 3, suggestion: 'x' }, secret);
  expect([past.line, past.end_line, past.suggestion, past.code.lines]).toEqual([
    2,
    undefined,
    undefined,
    ['one', 'two'],
  ]);
  expect([hidden.suggestion, hidden.code]).toEqual(['  x', undefined]);
});
