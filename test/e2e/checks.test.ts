import { expect } from 'vitest';
import { KEY, test } from '../support/place.ts';
import { uniqueSleep, until } from '../support/processes.ts';
import { background, bash, call, helper, say, silence, turns, withHelpers } from '../support/script.ts';

const ok = say('ok');
const SCHEMA = ['--json-schema', '{"type": "array", "items": {"type": "string", "format": "date"}}'];
const answer = (...value) => call('StructuredOutput', { value });

test.concurrent('a failed check goes back to the agent, with background commands stopped first', async ({ place }) => {
  const writer = 'while :; do touch busy; sleep 0.02; done';
  const verify = 'rm -f busy; sleep 0.1; test ! -e busy && test -f fixed || { echo $((6*7))-missing; exit 1; }';
  const script = turns(say('done'), bash('touch fixed'), background(writer), say('really done'));
  const run = (await place.run(script, { args: ['--verify', verify] })).ends(0);
  expect([run.stdout, run.told]).toEqual(['really done\n', expect.stringContaining('42-missing')]);
});

test.concurrent('a check that hangs is stopped, and the attempts run out', async ({ place }) => {
  const sleep = uniqueSleep();
  const args = ['--verify', sleep.command, '--verify-timeout', '0.2', '--verify-attempts', '2'];
  const run = (await place.run(turns(ok), { args })).ends(1);
  expect([run.requests.length, sleep.count(), run.result().reason]).toEqual([
    2,
    0,
    expect.stringContaining('--verify-timeout'),
  ]);
});

test.concurrent('file tools refuse a protected path, and a change by a command fails the run', async ({ place }) => {
  place.write('test/a', 'strict\n');
  const script = turns(call('Write', { file_path: 'test/b', content: '' }), bash('echo loose >test/a'), ok);
  const run = (await place.run(script, { args: ['--protect', 'test/**'] })).ends(1);
  expect([place.exists('test/b'), run.result().reason]).toEqual([false, expect.stringContaining('paths: test/a;')]);
});

test.concurrent('protected paths are said to pass once, however often they are looked at', async ({ place }) => {
  const run = (await place.run(turns(ok), { args: ['--verify', 'true', '--protect', '**'] })).ends(0);
  expect(run.stderr.match(/check passed .*: protected paths/g)).toHaveLength(1);
});

test.concurrent('outputs inside the tree are neither protected nor in the patch', async ({ place }) => {
  const args = ['--protect', '**', '--patch', 'out/p', '--output-dir', 'out', '--junit', 'j.xml', '--sarif', 's.json'];
  const env = { BOLDCREATE_HOME: place.at('.home') };
  const run = await place.run(turns(bash('seq 99999'), ok), {
    args: [...args, '--lock', 'x'],
    env,
    via: '"$@" >answer 2>log',
  });
  expect([run.code, place.read('out/p')], place.read('log')).toEqual([0, '']);
});

test.concurrent('an interrupted run still leaves its patch', async ({ place }) => {
  const during = (child, requests) => until(() => requests.length === 2).then(() => child.kill('SIGTERM'));
  (await place.run(turns(bash('echo half >a'), silence), { args: ['--patch', '../p'], during })).ends(143);
  expect(place.read('../p')).toContain('+half');
});

test.concurrent('a patch that holds the model key is withheld', async ({ place }) => {
  place.write('../key', KEY);
  (await place.run(turns(bash('cp ../key .'), ok), { args: ['--patch', '../p'] })).ends(1);
  expect(place.exists('../p')).toBe(false);
});

test.concurrent('a valid structured answer is the yes, and ends the run', async ({ place }) => {
  const script = turns(background(uniqueSleep().command), answer('soon'), answer('2024-01-31'), ok);
  const run = (await place.run(script, { args: SCHEMA })).ends(0);
  expect([JSON.parse(run.stdout), run.requests.length]).toEqual([['2024-01-31'], 3]);
});

test.concurrent('a value from before a failed check is no answer', async ({ place }) => {
  const script = turns(answer('2024-01-01'), bash('touch fixed'), say('prose'), answer('2024-02-02'));
  const run = (await place.run(script, { args: [...SCHEMA, '--verify', 'test -f fixed'] })).ends(0);
  expect(JSON.parse(run.stdout)).toEqual(['2024-02-02']);
});

test.concurrent("a helper's finding merges with the agent's, and fails the run", async ({ place }) => {
  place.write('a.js', 'one\n');
  const finding = (severity) =>
    call('ReportFinding', { title: 'Weak hash', severity, detail: 'MD5', file: 'a.js', line: 1 });
  const script = withHelpers(turns(finding('low'), helper('PART'), ok), { PART: turns(finding('high'), ok) });
  const run = (await place.run(script, { args: ['--fail-on', 'high'] })).ends(1);
  expect(run.result().findings).toMatchObject([{ severity: 'high', file: 'a.js' }]);
});
