import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { test } from '../support/place.ts';
import { uniqueSleep, until } from '../support/processes.ts';
import { atOnce, background, bash, call, report, say, stop, turns, waitOn } from '../support/script.ts';
import { countOf } from '../support/text.ts';

const ok = say('ok');
const impatient = { env: { BOLDCREATE_COMMAND_TIMEOUT: '0.3' } };
const repeat = (times) => `head -c ${times} /dev/zero | tr '\\0' %`;
/** Blocks until the test, or a later command, makes the file. */
const blockOn = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;
const logOf = (run, number) => `${run.workspace}/tasks/task-${number}.log`;

describe.concurrent('output', () => {
  test('is whole, cut or kept by its size and ending', async ({ place }) => {
    const calls = [
      bash(repeat(30_000)),
      bash(repeat(30_001)),
      bash(`echo first; ${repeat(50_000)}; echo last; exit 3`),
      bash('kill -9 $$'),
    ];
    const run = (await place.run(turns(atOnce(...calls), ok))).ends(0);
    const [whole, long, failed, killed] = run.results;
    expect(whole.text).toBe('%'.repeat(30_000));
    expect(countOf(long.text, '%')).toBe(2000);
    expect(long.text).toContain(logOf(run, 2));
    expect(failed).toMatchObject({
      isError: true,
      text: expect.stringMatching(/exit code 3\.\nfirst\n%.*%last\n.*task-3\.log/s),
    });
    expect(countOf(failed.text, '%')).toBe(10_000 - 'first\nlast\n'.length);
    expect(killed.text).toContain('SIGKILL');
    expect(fs.readdirSync(`${run.workspace}/tasks`)).toEqual(['task-2.log', 'task-3.log', 'task-4.log']);
    expect(run.result().tasks.map(({ log }) => log)).toEqual([null, logOf(run, 2), logOf(run, 3), logOf(run, 4)]);
  });

  test('keeps its order, through /dev/stderr too, and any bytes', async ({ place }) => {
    const command = "echo 1; echo 2 >&2; echo 3 >/dev/stderr; echo 4 | tee /dev/stdout; printf 'a\\0b\\377'";
    const run = await place.run(turns(bash(command), ok));
    expect(run.ends(0).results[0].text).toBe('1\n2\n3\n4\n4\na\ufffdb\ufffd');
  });

  test('of a child left behind keeps the log, and the command returns without it', async ({ place }) => {
    const calls = [
      bash(`{ ${blockOn('go')}; echo late; touch said; } & echo up`),
      bash(`touch go; ${blockOn('said')}`),
    ];
    const run = (await place.run(turns(...calls, ok))).ends(0);
    expect(run.results[0].text).toMatch(/^up\n.*left a process/s);
    expect(fs.readFileSync(logOf(run, 1), 'utf8')).toBe('up\nlate\n');
  });

  test('past the log limit fails its task', async ({ place }) => {
    const run = (await place.run(turns(bash('yes'), ok), { env: { BOLDCREATE_MAX_LOG_MB: '1' } })).ends(0);
    expect(run.results[0]).toMatchObject({ isError: true, text: expect.stringContaining('BOLDCREATE_MAX_LOG_MB') });
    expect(run.result().tasks[0].state).toBe('failed');
    expect(fs.statSync(logOf(run, 1)).size).toBe(2 ** 20);
  });
});

describe.concurrent('a command', () => {
  test('may be longer than an argument can be, and finds no stdin, terminal, editor or nag', async ({ place }) => {
    const calls = [
      bash(`echo ${'x'.repeat(300_000)} | wc -c`),
      bash('cat; echo end'),
      bash(': </dev/tty'),
      bash('git commit --allow-empty'),
      bash('npm config get update-notifier'),
    ];
    const { results } = (await place.run(turns(atOnce(...calls), ok), { env: { EDITOR: 'sleep 100' } })).ends(0);
    expect(results.map(({ text, isError }) => isError || text)).toEqual(['300001\n', 'end\n', true, true, 'false\n']);
  });

  test('moves to the background at its timeout, cannot be started twice, and can be waited for', async ({ place }) => {
    const build = bash(`echo so far; ${blockOn('go')}; echo built; exit 7`, { timeout_seconds: 1 });
    const run = (await place.run(turns(build, build, bash('touch go'), waitOn('task-1'), ok))).ends(0);
    const [moved, again, , ended] = run.results;
    expect(moved.text).toMatch(/task-1 \(pid \d+\).*so far.*task-1\.log/s);
    expect(again).toMatchObject({ isError: true, text: expect.stringContaining('task-1') });
    expect(ended.text).toMatch(/exit code 7\.\nso far\nbuilt/);
    expect(run.result().tasks[0]).toMatchObject({ state: 'failed', started_as: 'timed_out', exit_code: 7 });
  });

  test('that starts with sleep is stopped at its timeout, and is no loose end', async ({ place }) => {
    const sleep = uniqueSleep();
    const run = await place.run(
      turns(bash(sleep.command), () => say(`${sleep.count()} left`)),
      impatient,
    );
    expect(run.ends(0).stdout).toBe('0 left\n');
    expect(run.result().tasks[0].state).toBe('stopped');
  });

  test('is told of the ceiling on timeouts', async ({ place }) => {
    const script = turns(bash('true', { timeout_seconds: 1e12 }), ok);
    expect((await place.run(script)).ends(0).results[0].text).toContain('600 seconds');
    expect((await place.run(script, { env: { BOLDCREATE_COMMAND_TIMEOUT: '90d' } })).ends(0).results[0].text).toContain(
      '7776000 seconds',
    );
  });

  test('is waited for until its output matches, whatever the expression', async ({ place }) => {
    const server = background(`printf 'listening '; sleep 0.2; echo on 3001; echo ${'a'.repeat(60)}!; sleep 300`);
    const waits = ['^listening on \\d+$', '!', '(', '^(a+)+$'].map((until) => waitOn('task-1', { until }));
    const { results } = (await place.run(turns(server, ...waits, stop('task-1'), waitOn('task-9'), ok))).ends(0);
    expect(results[1].text).toMatch(/is running\. Its output matched.*listening on 3001/s);
    expect(results[3].text).toContain('regular expression');
    expect(results[4].text).toContain('takes too long');
    expect(results[5].text).toContain('was stopped');
    expect(results[6]).toMatchObject({ isError: true, text: expect.stringContaining('no task "task-9"') });
  });

  test('that is called wrongly says how to call it', async ({ place }) => {
    const calls = [
      call('Shell', {}),
      call('Bash', { cmd: 'x' }),
      { calls: [{ name: 'Bash', json: '{"command":"touch m' }] },
      bash('echo fine', { timeout_seconds: null }),
    ];
    const { results } = (await place.run(turns(atOnce(...calls), ok))).ends(0);
    expect(results.map(({ text }) => text)).toEqual([
      expect.stringContaining('Use: Bash, '),
      expect.stringMatching(/command is missing.*"required":\["command"\]/),
      expect.stringContaining('not valid JSON'),
      'fine\n',
    ]);
  });
});

describe.concurrent('a shell that was started ahead of its command', () => {
  const warmUp = atOnce(bash('true'), bash('true'), bash('true'));
  const spareOf = (pid) =>
    until(() => spawnSync('pgrep', ['-P', pid, '-f', 'command-'], { encoding: 'utf8' }).stdout.trim());

  /** Runs `command` once a spare shell waits, and `meddle` has had its way. */
  async function runAhead(place, command, meddle = () => {}) {
    let spare = '';
    const next = async ({ results }) => {
      spare = await spareOf(results.at(-1).text.trim());
      await meddle(Number(spare));
      return bash(command);
    };
    const { results } = (await place.run(turns(warmUp, bash('echo $PPID'), next, ok))).ends(0);
    return { spare, ...results.at(-1) };
  }

  test('is as fresh as any other', async ({ place }) => {
    const { spare, text, isError } = await runAhead(
      place,
      'cat; echo $$ $OLDPWD >/dev/stderr; true && grep x /dev/null',
    );
    expect([text.split('\n')[0], isError]).toEqual([spare, false]);
  });

  test('is not used once it was killed, or its folder was replaced', async ({ place }) => {
    const kill = (pid) => process.kill(pid, 'SIGKILL') && until(() => !fs.existsSync(`/proc/${pid}`));
    expect((await runAhead(place, 'echo fine', kill)).text).toBe('fine\n');
    const replace = () => place.sh('cd ..; mv repo old; mkdir repo; echo new >repo/file');
    expect((await runAhead(place, 'cat file', replace)).text).toBe('new\n');
  });
});

describe.concurrent('loose ends', () => {
  const build = bash(`true; ${blockOn('go')}`);

  test('a server is none, and is stopped at exit', async ({ place }) => {
    const run = await place.run(turns(background('sleep 300'), say('the answer')));
    expect(run.ends(0).stdout).toBe('the answer\n');
    expect(run.result().tasks[0].state).toBe('stopped');
  });

  test('a timed-out command is incomplete, even once stopped, or after an early yes', async ({ place }) => {
    for (const script of [turns(build, ok), turns(build, ok, stop('task-1'), ok), turns(build, report(true), ok)]) {
      expect((await place.run(script, impatient)).ends(4).result().reason).toContain('task-1');
    }
  });

  test('a yes to the closing message confirms it', async ({ place }) => {
    const run = await place.run(turns(build, say('the answer'), report(true), say('yes')), impatient);
    expect(run.ends(0).stdout).toBe('the answer\n');
    expect(place.read(`${run.workspace}/junit.xml`)).toContain('<skipped');
  });

  test('running it again to its end settles it', async ({ place }) => {
    const again = bash(build.calls[0].input.command, { timeout_seconds: 30 });
    const run = await place.run(
      turns(build, stop('task-1'), bash('touch go', { timeout_seconds: 30 }), again, ok),
      impatient,
    );
    expect(run.ends(0).requests).toHaveLength(5);
  });

  test('a command that fails while the answer is written is told, and the new answer counts', async ({ place }) => {
    const early = async () => {
      place.write('go', '');
      return say('it will pass', { delayMs: 1000 });
    };
    const run = await place.run(
      turns(background(`${blockOn('go')}; echo $((6*7))-broken; exit 1`), early, say('it failed')),
    );
    expect(run.ends(0).stdout).toBe('it failed\n');
    expect(countOf(run.told, '42-broken')).toBe(1);
    expect(run.told).toContain('your whole answer with ReportOutcome');
  });
});
