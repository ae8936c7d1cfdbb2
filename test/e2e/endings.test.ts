import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { describe, expect } from 'vitest';
import { junitIsRed, test } from '../support/place.ts';
import { uniqueSleep, until } from '../support/processes.ts';
import {
  atOnce,
  background,
  bash,
  helper,
  report,
  say,
  sequence,
  silence,
  turns,
  withHelpers,
} from '../support/script.ts';

const json = ['--output-format', 'json'];

describe.concurrent('a signal', () => {
  test.for([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
  ])('%s stops every task and leaves the reports', async ([signal, code], { place }) => {
    const sleep = uniqueSleep();
    const script = withHelpers(turns(atOnce(helper('PART-A'), bash(`echo so far; ${sleep.command}`))), {
      'PART-A': () => silence,
    });
    const during = async (child) => (await until(sleep.count)) && child.kill(signal);
    const run = (await place.run(script, { args: json, during })).ends(code);
    expect(JSON.parse(run.stdout).tasks.map(({ state }) => state)).toEqual(['stopped', 'stopped']);
    expect(run.events().findLast(({ type }) => type === 'tool_result').text).toContain('so far');
    expect(sleep.count()).toBe(0);
  });

  test('ends a run that still waits for its input', async ({ place }) => {
    const during = async (child) => {
      await new Promise((heard) => child.stderr.once('data', heard));
      child.kill('SIGTERM');
    };
    const run = await place.run(turns(say('no')), { args: [...json, '--stdin'], stdin: 'pipe', during });
    expect([run.code, JSON.parse(run.stdout).status]).toEqual([143, 'interrupted']);
  });
});

describe.concurrent('a pipe', () => {
  test.for(['--prompt-file', '--input-file', '--dotenv'])(
    'as %s that stays silent holds no ending',
    async (flag, { place }) => {
      place.sh('mkfifo pipe');
      const argv = ['-p', ...(flag === '--prompt-file' ? [] : ['job']), flag, 'pipe', ...json];
      const late = await place.run(turns(say('no')), { argv, args: ['--timeout', '0.8'] });
      expect([late.code, JSON.parse(late.stdout).status]).toEqual([4, 'incomplete']);
      const during = async (child) => {
        const writer = await fs.promises.open(place.at('pipe'), 'w');
        child.kill('SIGTERM');
        await once(child, 'exit').finally(() => writer.close());
      };
      const stopped = await place.run(turns(say('no')), { argv, during });
      expect([stopped.code, JSON.parse(stopped.stdout).status]).toEqual([143, 'interrupted']);
    },
  );

  test('is read whole, whether its writer comes late or has left', async ({ place }) => {
    const via = 'mkfifo f; (sleep 0.5; echo LATE >f) & "$@" --input-file f --prompt-file <(echo EARLY)';
    const run = (await place.run(turns(say('ok')), { argv: ['-p'], via })).ends(0);
    expect(run.told).toMatch(/EARLY.*LATE/);
  });
});

test('a signal while the reports are written is told in them', async ({ place }) => {
  // A full pipe holds the writing of JUnit until it is read.
  place.sh('mkfifo junit');
  const reader = fs.openSync(place.at('junit'), fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
  fs.writeSync(reader, Buffer.alloc(2 ** 20));
  const during = async (child) => {
    await until(() => place.exists('out/transcript.jsonl'));
    child.kill('SIGTERM');
    await until(() => /^ShdPnd:\s+0+$/m.test(fs.readFileSync(`/proc/${child.pid}/status`, 'utf8')));
    const drain = new net.Socket({ fd: reader }).resume();
    await once(child, 'exit').finally(() => drain.destroy());
  };
  const run = await place.run(turns(say('done')), { args: ['--junit', 'junit', '--output-dir', 'out'], during });
  expect([run.ends(143).stdout, JSON.parse(place.read('out/result.json')).status]).toEqual(['done\n', 'interrupted']);
});

test('background commands leave the run the descriptors that it needs', async ({ place }) => {
  const sleep = uniqueSleep();
  const many = Array.from({ length: 40 }, (_, at) => background(`${sleep.command} # ${at}`));
  const options = { via: 'ulimit -n 128; "$@"', args: ['--quiet'] };
  const run = (await place.run(turns(atOnce(...many), say('done')), options)).ends(0);
  expect([run.results[11].text, run.results[39].text]).toEqual([
    expect.stringContaining('Started'),
    expect.stringContaining('ulimit -n'),
  ]);
  expect([run.stderr, sleep.count()]).toEqual(['', 0]);
});

test('a run that is still going cannot be resumed', async ({ place }) => {
  const during = async (child, requests) => {
    await until(() => requests.length);
    const second = await place.run(turns(say('no')), { args: ['--continue'] });
    child.kill('SIGTERM');
    expect(second.ends(2).stderr).toContain('still going');
  };
  (await place.run(() => silence, { during })).ends(143);
});

describe.concurrent('stdout', () => {
  const long = turns(say('x'.repeat(400_000)));

  test('is whole for a slow reader, and the run survives one that leaves', async ({ place }) => {
    expect((await place.run(long, { via: '"$@" | (sleep 1; wc -c)' })).ends(0).stdout).toBe('400001\n');
    (await place.run(long, { args: ['--output-format', 'stream-json'], via: '"$@" 2>&1 | true' })).ends(0);
  });

  test('that nobody reads does not hold the exit past the deadline, and is no success', async ({ place }) => {
    const run = await place.run(long, { args: ['--timeout', '4s'], via: 'mkfifo f; "$@" 1<>f' });
    expect(run.ends(4).stderr).toMatch(/could not be printed.*\n✗ incomplete · [^\n]*\n$/s);
  });

  test('on a full disk is an internal error', async ({ place }) => {
    const run = await place.run(turns(say('ok')), { via: '"$@" >/dev/full' });
    expect([run.code, run.result().reason]).toEqual([70, expect.stringContaining('disk is full')]);
  });
});

describe.concurrent('the deadline', () => {
  test('stops the work and gives one last turn, whose calls are not run', async ({ place }) => {
    const sleep = uniqueSleep();
    const script = turns(bash(`trap '' TERM; ${sleep.command}`), { ...bash('touch ran'), text: 'got half way' });
    const run = (await place.run(script, { args: ['--timeout', '6s'] })).ends(4);
    expect([run.stdout, sleep.count(), place.exists('ran')]).toEqual(['got half way\n', 0, false]);
  });

  test('cuts off a patch that would outlast it', async ({ place }) => {
    // Once the job is done, git takes 1.5 s to start: within the grace after a signal, but past this limit.
    const git = place.sh('command -v git').trim();
    place.write(
      '../bin/git',
      `#!/bin/sh\n[ -e ${place.at('slow')} ] && rm ${place.at('slow')} && sleep 1.5\nexec ${git} "$@"\n`,
    );
    fs.chmodSync(place.at('../bin/git'), 0o755);
    const options = {
      args: ['--timeout', '4s', '--patch', '../p'],
      env: { PATH: `${place.root}/bin:${process.env.PATH}` },
    };
    const run = (await place.run(turns(bash('touch slow'), silence), options)).ends(4);
    expect([run.stderr, place.exists('../p')]).toEqual([expect.stringContaining('patch could not be written'), false]);
  });

  test('is kept when the model says nothing', async ({ place }) => {
    const { reason } = (await place.run(() => silence, { args: ['--timeout', '3s'] })).ends(4).result();
    expect(reason).toContain('--timeout');
  });
});

describe.concurrent('the model', () => {
  test('may say that it could not do the job, and take that back', async ({ place }) => {
    const run = await place.run(turns(report(false, 'no network'), say('cannot')));
    expect([run.ends(5).stdout, run.result().reason]).toEqual(['cannot\n', expect.stringContaining('no network')]);
    (await place.run(turns(report(false), report(true), say('found a way')))).ends(0);
  });

  test('keeps its answer if it spends its last turn on the closing message', async ({ place }) => {
    const script = turns(bash('touch a'), say('whole'), report(true));
    expect((await place.run(script, { mode: 'ask', args: ['--max-turns', '3'] })).ends(0).stdout).toBe('whole\n');
  });

  test('continues a cut answer three times, and its cut calls never run', async ({ place }) => {
    const cut = { cut: true };
    const whole = await place.run(sequence({ ...bash('touch ran'), ...cut }, say('one ', cut), say('two')));
    expect([whole.ends(0).stdout, place.exists('ran')]).toEqual(['one two\n', false]);
    expect((await place.run(() => say('on ', cut))).ends(4).stdout).toBe('on on on on \n');
  });

  test('is asked twice more for an empty answer', async ({ place }) => {
    expect((await place.run(sequence(say(''), say(' \n'), say('here')))).ends(0).stdout).toBe('here\n');
    expect((await place.run(() => say(''))).ends(3).requests).toHaveLength(3);
  });

  test.for([
    [['--max-turns', '3'], 'error_max_turns', 3],
    [['--max-budget-usd', '0.001'], 'error_max_budget_usd', 4],
    [['--max-total-tokens', '200'], 'error_during_execution', 2],
  ])('stops at %j', async ([args, subtype, requests], { place }) => {
    const run = (await place.run(turns(bash('true')), { args })).ends(4);
    expect([run.result().subtype, run.requests.length]).toEqual([subtype, requests]);
    expect(run.result().reason).toContain(args[0]);
  });
});

test.skipIf(process.getuid?.() !== 0)('a full disk ends the run with a valid result', async ({ place }) => {
  const via = `mkdir ../small; exec unshare -m sh -c 'mount -t tmpfs -o size=64k none ../small && exec "$@"' - "$@"`;
  const options = { via, args: [...json, '--junit', 'junit.xml'], env: { BOLDCREATE_HOME: `${place.root}/small` } };
  const run = await place.run(turns(bash('yes'), say('fine')), options);
  expect(JSON.parse(run.stdout)).toMatchObject({
    status: 'internal_error',
    reason: expect.stringContaining('disk is full'),
  });
  expect([run.code, junitIsRed(place.at('junit.xml'))]).toEqual([70, true]);
});

test('an error that cannot even be reported is not exit 0', async ({ place }) => {
  // The wrong value has a token's shape, so masking the message needs the rules that this copy lacks.
  const token = ['ghp', 'x7Kq'.repeat(9)].join('_');
  const via = `cp -r "\${1%/*}"/../{bin,dist,package.json} .. && rm ../dist/token-rules.cjs && ../bin/boldcreate.js -p hi --timeout ${token}`;
  const run = await place.run(() => report(true), { via });
  expect([run.code, run.stderr]).toEqual([70, expect.stringContaining('Internal error')]);
});
