import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { batch, copiesLeft, resultOf, statusesOf, writeJobs } from '../support/batch.ts';
import { junitIsRed, KEY, test } from '../support/place.ts';
import { until } from '../support/processes.ts';
import { bash, call, say, turns, withHelpers } from '../support/script.ts';

const ok = turns(say('ok'));
const does = (command) => turns(bash(command), ({ results }) => say(results[0].text));

describe.concurrent('batch', () => {
  test('a job starts from the tree as it is, and never sees what the last one did', async ({ place }) => {
    place.sh('mkdir app; echo 1 >app/kept; echo 1 >app/gone; echo made >.gitignore');
    writeJobs(
      place,
      '{ name: a, prompt: FIRST, setup: [echo 1 >made, echo 1 >by-setup] }',
      '{ name: b, prompt: SECOND }',
    );
    place.sh('echo dirty >app/kept; echo new >app/untracked; rm app/gone');
    const state = 'git status --short; git for-each-ref; git count-objects';
    const before = place.sh(state);
    const look = 'ls; cat kept; git log --format=%s; git branch; git status --short';
    const script = withHelpers(does(`${look}; echo b >>kept`), {
      FIRST: does('test -f made && git checkout -qb side && echo a >>kept && rm untracked && git commit -qam side'),
    });
    const argv = ['batch', '../jobs.yml', '--output-dir', '../../out', '--concurrency', '1'];
    const ran = await place.run(script, { argv, via: 'cd app; "$@"' });
    expect(ran.code, ran.stderr).toBe(0);
    const { jobs, overlaps } = resultOf(place, 'out');
    expect(jobs[1].result.trim()).toBe('kept\nuntracked\ndirty\njobs\n* main\n D gone\n M kept\n?? untracked');
    expect(jobs.map(({ changed }) => changed)).toEqual([['app/kept', 'app/untracked'], ['app/kept']]);
    expect(overlaps).toEqual([{ file: 'app/kept', jobs: ['a', 'b'] }]);
    expect(ran.stderr).toContain('app/kept is in the patches of a, b');
    expect([place.sh(state), copiesLeft(place)]).toEqual([before, []]);
    expect(place.sh('git apply ../out/b/changes.patch; cat app/kept')).toBe('dirty\nb\n');
  });

  test('setup has no model key, its output is masked and kept, and its failure fails the job', async ({ place }) => {
    writeJobs(place, '{ name: a, prompt: p, setup: "env; echo no luck; exit 3" }');
    const ran = await place.run(ok, { ...batch('out'), env: { NPM_TOKEN: 'npm-0123456789abcdef' } });
    expect([ran.code, ran.requests.length]).toEqual([1, 0]);
    const log = place.read('../out/a/setup.log');
    expect(log).toContain('NPM_TOKEN=[masked-secret]');
    expect(log).not.toMatch(new RegExp(`ANTHROPIC_API_KEY|${KEY}`));
    expect(resultOf(place, 'out').jobs[0].reason).toMatch(/failed with exit 3.*no luck$/);
    expect(junitIsRed(place.at('../out/junit.xml'))).toBe(true);
  });

  test("secrets that stay behind in the user's folder are masked, and a command is no job", async ({ place }) => {
    place.sh('echo .env >.gitignore; echo DB_PASSWORD=0123456789abcdef >.env');
    const peek = `cat ${place.cwd}/.env`;
    writeJobs(place, `{ name: a, prompt: p, setup: ${peek} }`);
    const ran = await place.run(does(`${peek}; env | grep -c TICKET`), batch('out'));
    expect(ran.results[0].text).toMatch(/^DB_PASSWORD=\[masked-secret]\n0/);
    expect(place.read('../out/a/setup.log')).toContain('DB_PASSWORD=[masked-secret]');
  });

  test('flags reach the job, an odd item stays text, and the worst job decides', async ({ place }) => {
    const odd = `p/it's $(touch x) <b>`;
    place.write(`${odd}/file`, '1');
    writeJobs(
      place,
      `{ name: odd, each: p/*, prompt: "see {{item}}", verify: ["ls {{item}}/file '{{item}}' && test ! -e x"] }`,
      '{ name: audit, prompt: AUDIT, fail-on: high, sarif: ../audit.sarif }',
      '{ name: slow, prompt: LOOP, max-turns: 1, verbose: true }',
    );
    const finding = call('ReportFinding', { title: 'old <i>lib</i>', severity: 'high', detail: 'd' });
    const script = withHelpers(ok, { AUDIT: turns(finding, say('found')), LOOP: turns(bash('true')) });
    const ran = await place.run(script, batch('out', '--output-format', 'json'));
    expect(statusesOf(JSON.parse(ran.stdout))).toEqual({
      [`odd:${odd}`]: 'success',
      audit: 'failed',
      slow: 'incomplete',
    });
    expect(ran.code).toBe(1);
    expect(place.read('../audit.sarif')).toContain('old <i>lib</i>');
    for (const report of ['report.html', 'summary.md']) {
      expect(place.read(`../out/${report}`)).toContain('old &lt;i&gt;lib');
      expect(place.read(`../out/${report}`)).not.toContain('x) <b>');
    }
  });

  test('jobs at work together hold one budget', async ({ place }) => {
    writeJobs(place, '{ name: j, each: [1, 2, 3, 4, 5, 6], prompt: "{{item}}" }');
    // A reply costs $0.0003, so this shard's half pays for ten.
    const args = ['--concurrency', '2', '--max-budget-usd', '0.006', '--shard', '1/2'];
    const ran = await place.run(({ turn }) => call('Glob', { pattern: `${turn}*` }), batch('out', ...args));
    expect(ran.code).toBe(4);
    expect([10, 11, 12]).toContain(ran.requests.length);
    expect(resultOf(place, 'out').jobs.map(({ subtype }) => subtype)).toEqual(Array(3).fill('error_max_budget_usd'));
    expect(resultOf(place, 'out').jobs[2].session_id).toBeNull();
  });

  test.for([
    [{ status: 401 }, 1],
    [{ status: 404 }, 1],
    [{ status: 400, error: { message: 'Your credit balance is too low' } }, 1],
    [{ status: 400 }, 4],
    [{ status: 503, headers: { 'retry-after': '999' } }, 3],
  ])('after the fault %j, %i of four jobs have run', async ([fault, count], { place }) => {
    writeJobs(place, '{ name: j, each: [1, 2, 3, 4], prompt: p }');
    const ran = await place.run(() => fault, batch('out', '--concurrency', '1'));
    expect([ran.code, ran.requests.length, resultOf(place, 'out').jobs.length]).toEqual([3, count, 4]);
  });

  test('--skip-done goes by prompt, flags and tree, with the output in the repository', async ({ place }) => {
    const write = (more) =>
      place.write('jobs.yml', `jobs: [{ name: a, prompt: A, junit: a.xml }, { name: b, ${more} }]`);
    const prompts = async () => {
      const ran = await place.run(ok, { argv: ['batch', 'jobs.yml', '--output-dir', 'out', '--skip-done'] });
      expect(ran.code, ran.stderr).toBe(0);
      return ran.requests.map(({ prompt }) => prompt).sort();
    };
    write('prompt: B');
    expect([await prompts(), await prompts()]).toEqual([['A', 'B'], []]);
    write('prompt: B, effort: low');
    expect(await prompts()).toEqual(['B']);
    place.write('new', '1');
    expect(await prompts()).toEqual(['A', 'B']);
  });

  test('outside git and without --output-dir, jobs work in place and report to the home', async ({ place }) => {
    writeJobs(place, '{ name: a, prompt: p, each: "*.yml" }');
    fs.rmSync(place.at('.git'), { recursive: true });
    const first = await place.run(does('touch made'), { argv: ['batch', 'jobs.yml'] });
    expect([first.code, place.exists('made')]).toEqual([0, true]);
    expect(place.exists(`${first.stderr.trim().split(' · ').at(-1)}/a-jobs.yml/report.html`)).toBe(true);
    const again = await place.run(ok, { argv: ['batch', 'jobs.yml', '--skip-done', '--quiet'] });
    expect([again.code, again.requests.length, again.stdout + again.stderr]).toEqual([0, 0, '']);
  });

  test('a batch in the home is the latest run, and clean deletes it once it is over', async ({ place }) => {
    writeJobs(place, '{ name: a, prompt: p }');
    const clean = () => place.run(ok, { argv: ['clean', '--older-than', '0.001'] });
    const stored = () => fs.readdirSync(`${place.home}/.boldcreate/batches`);
    const script = does(`touch ${place.root}/started; until [ -e ${place.root}/go ]; do sleep 0.05; done`);
    const during = async () => {
      await until(() => place.exists('../started'));
      await clean().finally(() => place.write('../go', ''));
    };
    const ran = await place.run(script, { argv: ['batch', 'jobs.yml'], during });
    expect(ran.code, ran.stderr).toBe(0);
    const shown = await place.run(ok, { argv: ['inspect', '--output-format', 'json'] });
    expect([statusesOf(JSON.parse(shown.stdout)), stored().length]).toEqual([{ a: 'success' }, 1]);
    expect(place.exists(`${place.home}/.boldcreate/batches/${stored()[0]}/a/job.json`)).toBe(true);
    expect([(await clean()).code, stored()]).toEqual([0, []]);
  });

  test('a run to resume that does not exist is a mistake in the file', async ({ place }) => {
    writeJobs(place, '{ name: a, prompt: p }', '{ name: b, prompt: p, resume: nothing }');
    expect((await place.run(ok, batch('out'))).ends(2).stderr).toContain('line 4: There is no run "nothing"');
  });

  test('the command line wins over the file', async ({ place }) => {
    writeJobs(place, '{ name: a, prompt: p, dangerously-skip-permissions: true }');
    const ran = await place.run(does('touch made'), batch('out', '--mode', 'ask'));
    expect(ran.code).toBe(5);
  });

  test('a sandboxed job has its history, and its setup is confined too', async ({ place }) => {
    writeJobs(place, `{ name: a, prompt: p, sandbox: true, setup: "touch ${place.cwd}/out; touch in" }`);
    const ran = await place.run(does('git log --format=%s; ls'), batch('out'));
    expect(resultOf(place, 'out').jobs[0].result.trim(), ran.stderr).toBe('jobs\nin\njobs.yml');
    expect(place.exists('out')).toBe(false);
  });

  test('a mistake in any job is exit 2 before the first one starts', async ({ place }) => {
    writeJobs(place, '{ name: a, prompt: p }', '{ name: b, prompt: p, model: nobody/knows }');
    const ran = await place.run(ok, batch('out', '--junit', '../junit.xml'));
    expect(ran.ends(2).stderr).toContain('jobs.yml, line 4: --model "nobody/knows"');
    expect([junitIsRed(place.at('../junit.xml')), copiesLeft(place)]).toEqual([true, []]);
  });

  test('a folder that git ignores is refused, and inspect tells of a batch that did not start', async ({ place }) => {
    writeJobs(place, '{ name: a, prompt: p }');
    await place.run(ok, batch('out'));
    place.sh('mkdir work; cp jobs.yml work; echo work >.gitignore');
    const ran = await place.run(ok, { ...batch('../out'), via: 'cd work; "$@"' });
    expect(ran.ends(2).stderr).toContain("a job's copy would lack it");
    const read = await place.run(ok, { argv: ['inspect', '../out', '--check'] });
    expect([read.code, read.stdout]).toEqual([1, expect.stringContaining('did not start')]);
  });

  test('inspect merges shards and runs, and a missing or repeated shard is red', async ({ place }) => {
    writeJobs(place, '{ name: j, each: [a, b], prompt: "{{item}}" }');
    const shards = await Promise.all(
      [1, 2, 3].map((n) => place.run(does('touch f'), batch(`s${n}`, '--shard', `${n}/3`))),
    );
    expect(shards.map(({ code }) => code)).toEqual([0, 0, 0]);
    const inspect = (...args) => place.run(ok, { argv: ['inspect', '--check', ...args], via: 'cd ..; "$@"' });
    const [all, short, twice, runs] = await Promise.all([
      inspect('s1', 's2', 's3', '--output-dir', 'all'),
      inspect('s1', 'lost', 's3', '--output-dir', 'short'),
      inspect('s1', 's2', 's3', 's1'),
      inspect('s1/j-a', 's2/j-b', '--output-format', 'json'),
    ]);
    expect([all.code, short.code, twice.code, runs.code]).toEqual([0, 1, 1, 0]);
    expect(all.stdout).toContain('f is in the patches of j:a, j:b');
    expect(place.read('../all/j-b/changes.patch')).toContain('b/f');
    expect(['all', 'short'].map((out) => junitIsRed(place.at(`../${out}/junit.xml`)))).toEqual([false, true]);
    expect((await inspect('short')).stdout).toContain('Shard 2/3 is missing');
    expect(twice.stdout).toContain('Shard 1/3 is there more than once');
    expect(statusesOf(JSON.parse(runs.stdout))).toEqual({ 'j-a': 'success', 'j-b': 'success' });
  });
});
