import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { batch, copiesLeft, resultOf, statusesOf, writeJobs } from '../support/batch.ts';
import { test } from '../support/place.ts';
import { bash, call, say, turns } from '../support/script.ts';

const ok = say('ok');
const badKey = () => ({ status: 401 });

test('earlier results give way only to those of a job that got to its end', async ({ place }) => {
  writeJobs(place, '{ name: a, prompt: A }', '{ name: b, prompt: B }');
  await place.run(turns(bash('echo paid >f'), ok), batch('out'));
  writeJobs(place, '{ name: a, prompt: A }');
  for (const _ of [1, 2]) expect((await place.run(badKey, batch('out'))).code).toBe(3);
  const patches = () => place.sh('cd ../out; grep -rl --include=*.patch +paid . | sort');
  expect(patches()).toBe('./a/previous-1/changes.patch\n./b/previous-1/changes.patch\n');
  await place.run(turns(bash('echo paid again >f'), ok), batch('out'));
  expect(patches()).toBe('./a/changes.patch\n./b/previous-1/changes.patch\n');
});

test("the ignored files that a job wrote are exported, masked, less caches and setup's", async ({ place }) => {
  place.write('.gitignore', '*.log\nout/\nnode_modules\n');
  writeJobs(place, '{ name: a, prompt: A, setup: "echo s >setup.log; sleep 0.3" }');
  const work = `mkdir out node_modules; echo $MY_TOKEN found >audit.log; echo x >node_modules/x; ln -s /etc/passwd out/link`;
  await place.run(turns(bash(work), call('Write', { file_path: 'out/r.md', content: 'r' }), ok), {
    ...batch('out'),
    env: { MY_TOKEN: 'a81f3c9e77b24d05' },
  });
  await place.run(turns(ok), { argv: ['inspect', '../out', '--output-dir', '../merged'] });
  for (const out of ['out', 'merged']) {
    expect(place.sh(`cd ../${out}/a/ignored-files; find . ! -type d | sort`)).toBe('./audit.log\n./out/r.md\n');
  }
  expect(place.read('../out/a/ignored-files/audit.log')).toBe('[masked-secret] found\n');
  const { duration_ms, jobs } = resultOf(place, 'out');
  expect(duration_ms).toBeGreaterThan(jobs[0].duration_ms + 300);
});

test('a job that leaves no patch leaves its copy', async ({ place }) => {
  writeJobs(place, '{ name: a, prompt: A }');
  const run = await place.run(turns(bash('echo work >f; kill -KILL $PPID'), ok), batch('out'));
  expect(place.read(`${/is kept in (\S+)/.exec(run.stderr)[1]}/f`)).toBe('work\n');
});

test('--skip-done runs a job again after any of its inputs has changed, but not after a new key', async ({ place }) => {
  place.sh('mkdir ../docs; echo 1 >../docs/a; echo A=1 >../ci.env');
  writeJobs(place, '{ name: a, prompt: A, add-dir: ../docs, dotenv: ../ci.env }');
  const runsAfter = async (change) => {
    place.sh(change);
    return (await place.run(turns(ok), batch('out', '--skip-done'))).requests.length > 0;
  };
  for (const change of [':', 'git commit -qm x --allow-empty', 'echo 2 >../docs/a', 'echo A=2 >../ci.env']) {
    expect(await runsAfter(change), change).toBe(true);
  }
  expect(await runsAfter('touch ../docs/a; echo OPENAI_API_KEY=another >>../ci.env')).toBe(false);
});

test('shards merge only where they had the same inputs', async ({ place }) => {
  writeJobs(place, '{ name: a, each: [x, y], prompt: "do {{item}}" }');
  const shard = (n) => place.run(turns(ok), batch(`out-${n}`, '--shard', `${n}/2`, '--junit', `shard-${n}.xml`));
  const merge = () => place.run(turns(ok), { argv: ['inspect', '../out-1', '../out-2', '--check'] });
  await shard(1);
  await shard(2);
  expect((await merge()).code).toBe(0);
  place.sh('git commit -qm x --allow-empty');
  await shard(2);
  expect(await merge()).toMatchObject({ code: 1, stdout: expect.stringContaining('different inputs') });
});

test('the copies of a stopped container go with the next clean, and those of a live batch stay', async ({ place }) => {
  writeJobs(place, '{ name: a, prompt: A }');
  place.write(`${place.home}/.boldcreate/batches/boldcreate-copies-old/original/f`, 'x');
  const clean = () => place.sh(`${path.join(import.meta.dirname, '../../bin/boldcreate.js')} clean --older-than 1d`);
  clean();
  expect(copiesLeft(place)).toEqual([]);
  const whileLive = () => say(`${clean()} ${copiesLeft(place).length} left`);
  await place.run(turns(whileLive), batch('out'));
  expect(resultOf(place, 'out').jobs[0].result).toContain('1 left');
});

test('where the disk holds one copy, the jobs take turns', async ({ place, skip }) => {
  const home = path.join(place.root, 'small');
  fs.mkdirSync(home);
  const mount = `mount -t tmpfs -o size=12m none ${home}`;
  skip(place.sh(`unshare -rm ${mount} 2>&1 || echo refused`) !== '', 'this machine allows no private mount');
  place.sh('head -c 4M /dev/zero >large');
  writeJobs(place, '{ name: a, each: [x, y, z], prompt: "do {{item}}" }');
  const via = `unshare -rm bash -c '${mount}; "$@"' - "$@"`;
  const run = await place.run(turns(ok), { ...batch('out'), via, env: { BOLDCREATE_HOME: home } });
  expect(Object.values(statusesOf(resultOf(place, 'out')))).toEqual(['success', 'success', 'success']);
  expect(run.stderr).toContain('no room for another copy');
});

test("a job keeps to the project's local deny rules and instructions, which git ignores", async ({ place }) => {
  place.write('.gitignore', '.claude/\n*.local.md\n');
  place.write('.claude/settings.local.json', '{"permissions": {"deny": ["Bash(touch:*)"]}}');
  place.write('CLAUDE.local.md', 'LOCAL-RULE');
  writeJobs(place, '{ name: a, prompt: A }');
  const run = await place.run(turns(bash('touch made'), ok), batch('out'));
  expect([run.results[0].isError, run.told]).toEqual([true, expect.stringContaining('LOCAL-RULE')]);
  expect([place.read('../out/a/changes.patch'), place.exists('../out/a/ignored-files')]).toEqual(['', false]);
});
