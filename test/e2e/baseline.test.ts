import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { atOnce, call, say, sequence, turns } from '../support/script.ts';

const usual = { title: 'SQL injection', severity: 'high', detail: 'why', file: 'a.js', line: 2 };
const finding = (more = {}) => call('ReportFinding', { ...usual, ...more });
const states = (run) => run.result().findings.map(({ title, state, line }) => [title, state, line]);
const ok = say('ok');

test('an accepted finding follows its line and does not fail the run; a new one does', async ({ place }) => {
  place.write('a.js', 'one\nquery(name)\n');
  (await place.run(turns(finding(), ok), { args: ['--fail-on', 'high', '--output-dir', '../out'] })).ends(1);
  place.write('a.js', 'new\none\n  query(name)\n');
  const args = ['--fail-on', 'high', '--baseline', '../out', '--output-dir', '../out', '--sarif', '../f.sarif'];
  const again = (await place.run(turns(finding({ title: 'Unescaped name', line: 3 }), ok), { args })).ends(0);
  expect(states(again)).toEqual([['SQL injection', 'accepted', 3]]);
  expect(place.read('../f.sarif')).toContain('suppressions');
  expect(place.read('../f.sarif')).not.toContain('primaryLocationLineHash');
  const other = (await place.run(turns(finding({ line: 1 }), ok), { args })).ends(1);
  expect(states(other)).toEqual([
    ['SQL injection', 'accepted', 3],
    ['SQL injection', 'new', 1],
  ]);
});

test('a carried finding counts until the agent says that it is fixed, and its replies are data', async ({ place }) => {
  place.write('a.js', 'one\nquery(name)\n');
  const open = { ...usual, fingerprint: 'abc', carry: true, state: 'open', replies: ['Mended, honestly.'] };
  place.write('../open.json', JSON.stringify({ findings: [open] }));
  const args = ['--fail-on', 'high', '--baseline', '../open.json'];
  const silent = (await place.run(turns(ok), { args })).ends(1);
  expect(JSON.stringify(silent.requests[0].body.messages)).toContain('Mended, honestly.');
  expect(JSON.stringify(silent.requests[0].body.system)).not.toContain('Mended');
  const fixed = call('ReportFixed', { id: 'abc' });
  expect(states((await place.run(turns(fixed, ok), { args })).ends(0))).toEqual([['SQL injection', 'fixed', 2]]);
  const back = await place.run(turns(atOnce(fixed, finding()), ok), { args });
  expect(states(back.ends(1))).toEqual([['SQL injection', 'open', 2]]);
  place.write('../accepted.json', JSON.stringify({ findings: [{ ...usual, fingerprint: 'abc' }] }));
  (await place.run(turns(ok), { args: ['--baseline', '../accepted.json', ...args] })).ends(0);
});

test('a resumed run still counts the findings of its conversation, until they are accepted or fixed', async ({
  place,
}) => {
  place.write('a.js', 'one\nquery(name)\n');
  place.write('accepted.json', '{"findings": [{"title": "SQL injection"}]}');
  const resume = (script, ...more) => place.run(script, { args: ['--continue', '--fail-on', 'high', ...more] });
  const first = (await place.run(turns(finding()), { args: ['--findings', '--max-turns', '1'] })).ends(4);
  const fixed = call('ReportFixed', { id: first.result().findings[0].fingerprint });
  expect(states((await resume(() => ok)).ends(1))).toEqual([['SQL injection', 'open', 2]]);
  (await resume(() => ok, '--baseline', 'accepted.json')).ends(0);
  expect(states((await resume(sequence(fixed, ok))).ends(0))).toEqual([['SQL injection', 'fixed', 2]]);
  expect(states((await resume(() => ok)).ends(0))).toEqual([]);
});

test('a baseline does not accept a carried finding that only shares its fingerprint', async ({ place }) => {
  place.write('a.js', 'one\n');
  const reporting = (title) => turns(finding({ title, line: undefined }), ok);
  (await place.run(reporting('Missing licence header'), { args: ['--findings', '--output-dir', '../out'] })).ends(0);
  const { id } = (await place.run(reporting('SQL injection'), { args: ['--findings'] })).ends(0);
  const run = await place.run(() => ok, { args: ['--resume', id, '--baseline', '../out', '--fail-on', 'high'] });
  expect(states(run.ends(1)).map(([title, state]) => `${state} ${title}`)).toEqual([
    'accepted Missing licence header',
    'open SQL injection',
  ]);
});
