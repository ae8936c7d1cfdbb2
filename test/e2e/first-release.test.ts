// What 0.1.0 stored. That release made the fixtures, in the repository that `startShop` makes.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { batch, resultOf, writeJobs } from '../support/batch.ts';
import { test } from '../support/place.ts';
import { call, say, turns } from '../support/script.ts';

const fixture = (name) => path.join(import.meta.dirname, '../fixtures/format-1', name);
const GREEN = ['--allowedTools', 'Edit', '--verify', 'sh check.sh', '--fail-on', 'high'];
const done = () => call('ReportOutcome', { done: true, reason: 'nothing is left', answer: 'as before' });

function startShop(place) {
  for (const [file, text] of Object.entries({ 'a.txt': 'one\nmore\n', 'old.txt': 'old\n', 'check.sh': 'exit 1\n' })) {
    place.write(file, text);
  }
  place.sh('git add -A; git commit -qm start');
}

test.concurrent.for([
  ['green', 'success'],
  ['blocked', 'blocked'],
  ['batch', 'success'],
])('the stored %s opens as %s', async ([name, status], { place }) => {
  const run = await place.run(say, { argv: ['inspect', fixture(name), '--output-format', 'json'] });
  expect(JSON.parse(run.stdout).status).toBe(status);
});

test.concurrent('a green run replays green, though later rules would stop its Write, its check and a finding', async ({
  place,
}) => {
  startShop(place);
  const run = (await place.run(say, { mode: 'ask', args: [...GREEN, '--replay', fixture('green')] })).ends(0);
  expect([run.stdout, place.read('a.txt'), run.result().findings.length]).toEqual(['All is two.\n', 'two\n', 1]);
});

test.concurrent('a blocked run replays blocked, though later rules would allow its commands', async ({ place }) => {
  startShop(place);
  const args = ['--allowedTools', 'Edit', '--verify', 'sh -c true', '--replay', fixture('blocked')];
  const run = (await place.run(say, { mode: 'ask', args })).ends(5);
  expect([run.result().permission_denials.length, place.exists('old.txt')]).toEqual([3, true]);
});

test.concurrent('a compacted run is carried on from what its compaction left', async ({ place }) => {
  const run = (await place.run(done, { args: ['--resume', fixture('green')] })).ends(0);
  expect([run.stdout, run.told]).toEqual([
    'as before\n',
    expect.stringMatching(/You called ReportFinding.*All is two/),
  ]);
});

test.concurrent.for([
  ['gives way as our own', '', 'earlier-1.patch'],
  ['is kept beside the new one if the user has changed it', 'and more\n', '../../../../fix.kept-1.patch'],
])('a patch %s', async ([, added, keptAs], { place }) => {
  startShop(place);
  const patch = fs.readFileSync(fixture('green/fix.patch'), 'utf8') + added;
  const transcript = fs.readFileSync(fixture('green/transcript.jsonl'), 'utf8');
  place.write('../fix.patch', patch);
  place.write('../home/.boldcreate/workspaces/earlier/transcript.jsonl', transcript.replaceAll('/home/ci', place.root));
  const run = (await place.run(done, { args: ['--patch', '../fix.patch'] })).ends(0);
  expect([place.read(path.join(run.workspace, keptAs)), place.read('../fix.patch')]).toEqual([patch, '']);
});

test.concurrent("a batch's folder and its patch are in nobody's way, and its jobs run again only once", async ({
  place,
}) => {
  writeJobs(place, '{ name: add, prompt: add a file, patch: add.patch }');
  fs.cpSync(fixture('batch'), place.at('../out'), { recursive: true });
  fs.copyFileSync(fixture('batch/add/changes.patch'), place.at('add.patch'));
  const script = turns(call('Write', { file_path: 'm.txt', content: 'm\n' }), done);
  for (const skipped of [false, true]) {
    expect((await place.run(script, batch('out', '--skip-done'))).code).toBe(0);
    expect(resultOf(place, 'out').jobs).toMatchObject([{ skipped, changed: ['m.txt'] }]);
  }
  expect(place.sh('git status --short')).toBe('?? add.patch\n');
});
