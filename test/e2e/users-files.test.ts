import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { batch, writeJobs } from '../support/batch.ts';
import { test } from '../support/place.ts';
import { atOnce, background, bash, call, say, turns, waitOn } from '../support/script.ts';

const ok = say('ok');
const PYTEST = '<?xml version="1.0"?><testsuites name="pytest tests"/>';

test('an output flag that names a file of another kind is exit 2, and the file stays', async ({ place }) => {
  place.write('app.js', 'work\n');
  for (const flag of ['--patch', '--junit', '--sarif', '--code-quality']) {
    expect((await place.run(turns(ok), { args: [flag, 'app.js'] })).ends(2).stderr).toContain(`${flag} would replace`);
  }
  expect(place.read('app.js')).toBe('work\n');
});

test("another program's output is readable during the run and kept after it, and ours is replaced", async ({
  place,
}) => {
  place.write('junit.xml', PYTEST);
  place.sh('echo 1 >a; git add a; git diff --cached >fix.patch');
  const theirs = place.read('fix.patch');
  const args = ['--junit', 'junit.xml', '--patch', 'fix.patch', '--sarif', 'f.sarif', '--code-quality', 'q.json'];
  const finding = call('ReportFinding', { title: 'old', severity: 'low', detail: 'x' });
  const first = await place.run(turns(bash('cat junit.xml; echo 2 >a; echo mine >f.sarif'), finding, ok), { args });
  expect(first.ends(0).results[0].text).toContain('pytest');
  const ours = place.read('fix.patch');
  const second = (await place.run(() => ({ status: 401 }), { args })).ends(3);
  const kept = ['f.kept-1.sarif', 'fix.kept-1.patch', 'junit.kept-1.xml'];
  expect(fs.readdirSync(place.cwd).filter((name) => name.includes('kept'))).toEqual(kept);
  expect(kept.map(place.read)).toEqual(['mine\n', theirs, PYTEST]);
  expect([place.read('fix.patch'), place.read(`${second.workspace}/earlier-1.patch`)]).toEqual(['', ours]);
});

test("a killed run's drafts are gone from the next export", async ({ place }) => {
  const drafts = ['out/.boldcreate-999999999-a1.tmp', 'out/tasks/.boldcreate-b2.tmp'];
  const live = `out/.boldcreate-${process.pid}-c3.tmp`;
  for (const file of [...drafts, live]) place.write(file, 'half');
  (await place.run(turns(ok), { args: ['--output-dir', 'out'] })).ends(0);
  expect([...drafts, live].map(place.exists)).toEqual([false, false, true]);
});

test('a log that fills the disk gives way to the evidence', async ({ place, skip }) => {
  const home = path.join(place.root, 'small');
  fs.mkdirSync(home);
  const mount = `mount -t tmpfs -o size=2m none ${home}`;
  skip(place.sh(`unshare -rm ${mount} 2>&1 || echo refused`) !== '', 'this machine allows no private mount');
  const via = `unshare -rm bash -c '${mount}; "$@"; code=$?; cp -r ${home}/. ../copy; exit $code' - "$@"`;
  const options = { via, env: { BOLDCREATE_HOME: home }, args: ['--output-dir', `${home}/out`] };
  expect((await place.run(turns(bash('yes'), ok), options)).code).toBe(70);
  expect(JSON.parse(place.read('../copy/out/result.json')).reason).toContain('disk is full');
  expect(place.read('../copy/out/tasks/task-1.log')).toContain('bytes given up');
  expect(place.sh('ls ../copy/workspaces/*')).toMatch(/junit.xml\s+result.json/);
});

test("a job's patch is written even where that outlasts its time limit", async ({ place }) => {
  const git = place.sh('command -v git').trim();
  place.write('../bin/git', `#!/bin/sh\ncase "$*" in *--full-index*) sleep 6; esac\nexec ${git} "$@"\n`);
  place.sh('chmod +x ../bin/git');
  writeJobs(place, '{ name: a, prompt: A, timeout: 4 }');
  const env = { PATH: `${place.root}/bin:${process.env.PATH}` };
  expect((await place.run(turns(bash('echo work >a; sleep 99'), ok), { env, ...batch('out') })).code).toBe(4);
  expect(place.read('../out/a/changes.patch')).toContain('+work');
});

test('packed input in UTF-16 is kept as text that Grep can search', async ({ place }) => {
  place.write(
    '../log.gz',
    gzipSync(Buffer.from(`\ufeff${'ça va\r\n'.repeat(20_000)}ÉCHEC\r\n${'é\r\n'.repeat(50_000)}`, 'utf16le')),
  );
  const grep = ({ raw }) => call('Grep', { pattern: 'ÉCHEC', path: /\S+input-1\.txt/.exec(raw)[0] });
  const run = (await place.run(turns(grep, ok), { args: ['--input-file', '../log.gz'] })).ends(0);
  expect(run.results[0].text).toContain('20001:ÉCHEC');
  expect(run.told).toContain('ça va');
});

test('files in Windows-1252 are read, and the guess is told', async ({ place }) => {
  const saved = (text) => Buffer.from(text, 'latin1');
  place.write('AGENTS.md', saved('Don\x92t touch vendor'));
  place.write('../prompt.txt', saved('r\xe9pare'));
  const run = (await place.run(turns(ok), { argv: ['-p', '--prompt-file', '../prompt.txt'] })).ends(0);
  expect(run.told).toMatch(/Don’t touch vendor.*répare|répare.*Don’t touch vendor/s);
  expect(run.stderr.match(/read as Windows-1252/g)).toHaveLength(2);
});

test('what the agent may not read is kept packed', async ({ place }) => {
  place.write('private.txt', 'PRIVATE');
  const write = call('Write', { file_path: 'private.txt', content: 'new' });
  const run = await place.run(turns(write, ok), { args: ['--disallowedTools', 'Read(private.txt)'] });
  expect(String(gunzipSync(fs.readFileSync(`${run.workspace}/replaced/1-private.txt.gz`)))).toBe('PRIVATE');
});

test('--protect copies no large file that it does not protect', async ({ place }) => {
  place.sh('mkdir test; echo 1 >test/a; head -c 9M /dev/urandom >data.bin');
  const run = (await place.run(turns(bash('echo 2 >test/a'), ok), { args: ['--protect', 'test/**'] })).ends(1);
  expect(Number.parseInt(place.sh(`du -sk ${run.workspace}`), 10)).toBeLessThan(1000);
  (await place.run(turns(ok), { args: ['--continue', '--patch', '../p'] })).ends(0);
  expect(place.read('../p').match(/^diff .*/gm)).toEqual(['diff --git a/test/a b/test/a']);
});

test('slow until patterns are refused side by side', async ({ place }) => {
  const slow = Array.from({ length: 8 }, () => waitOn('task-1', { until: '^(a+)+$' }));
  const script = turns(background(`echo ${'a'.repeat(50)}b; sleep 99`), atOnce(...slow), ok);
  const { results } = await place.run(script, { args: ['--timeout', '8'] });
  expect(results.filter(({ text }) => text.includes('too long to match'))).toHaveLength(8);
});

test("an earlier export's patch is no part of a resumed run's patch", async ({ place }) => {
  const args = ['--output-dir', 'out', '--patch', '../p'];
  (await place.run(turns(bash('touch made'), say('ok')), { args })).ends(0);
  const resumed = (await place.run(() => say('ok'), { args: [...args, '--continue'] })).ends(0);
  expect(resumed.result().changed_files).toEqual(['made']);
});
