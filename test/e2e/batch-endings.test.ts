import { describe, expect } from 'vitest';
import { batch, copiesLeft, resultOf, statusesOf, writeJobs } from '../support/batch.ts';
import { junitIsRed, test } from '../support/place.ts';
import { uniqueSleep, until } from '../support/processes.ts';
import { bash, say, silence, turns, withHelpers } from '../support/script.ts';

const ok = turns(say('ok'));
const CUT_SHORT = { done: 'success', busy: 'interrupted', preparing: 'interrupted', later: 'interrupted' };

/** Sends `signal` while one job is done, one runs a daemon that ignores TERM, one is in its setup and one waits. */
async function cutShort(place, signal) {
  const sleep = uniqueSleep();
  const daemon = `setsid env -i sh -c "trap '' TERM; exec ${sleep.command}" &`;
  writeJobs(
    place,
    '{ name: done, prompt: p }',
    '{ name: busy, prompt: BUSY }',
    `{ name: preparing, prompt: p, setup: "mkdir -p ro/x; chmod 500 ro; setsid ${sleep.command} & wait" }`,
    '{ name: later, prompt: p }',
  );
  const ran = await place.run(withHelpers(ok, { BUSY: turns(bash(`touch half; ${daemon} wait`)) }), {
    ...batch('out', '--concurrency', '2'),
    async during(child) {
      await until(() => sleep.count() === 2);
      child.kill(signal);
    },
  });
  return { ...ran, sleep };
}

describe.concurrent('a batch that is cut short', () => {
  test('passes a signal on, and all its jobs are reported', async ({ place }) => {
    const { code, sleep } = await cutShort(place, 'SIGINT');
    expect([code, sleep.count()]).toEqual([130, 0]);
    // On a busy machine the batch leaves the rest of the copies to its watchdog.
    await until(() => copiesLeft(place).length === 0);
    expect(statusesOf(resultOf(place, 'out'))).toEqual(CUT_SHORT);
    expect(resultOf(place, 'out/busy').exit_code).toBe(130);
    expect(place.read('../out/busy/changes.patch')).toContain('b/half');
    expect(junitIsRed(place.at('../out/junit.xml'))).toBe(true);
  });

  test('leaves no process and no copy after SIGKILL, and can be inspected', async ({ place }) => {
    const { sleep } = await cutShort(place, 'SIGKILL');
    await until(() => sleep.count() === 0 && copiesLeft(place).length === 0);
    expect(place.sh('git status --short --ignored; git worktree list | wc -l')).toBe('1\n');
    expect(place.read('../out/busy/changes.patch')).toContain('b/half');
    const read = await place.run(ok, { argv: ['inspect', '../out', '--check', '--output-format', 'json'] });
    expect([read.code, statusesOf(JSON.parse(read.stdout))]).toEqual([1, CUT_SHORT]);
  });

  test('goes on after one job is killed, and fetches its evidence', async ({ place }) => {
    writeJobs(place, '{ name: a, prompt: DIE }', '{ name: b, prompt: p }');
    const ran = await place.run(
      withHelpers(ok, { DIE: turns(bash('kill -KILL $PPID')) }),
      batch('out', '--concurrency', '1'),
    );
    expect([ran.code, statusesOf(resultOf(place, 'out'))]).toEqual([137, { a: 'interrupted', b: 'success' }]);
    expect(place.read('../out/a/transcript.jsonl')).toContain('kill -KILL');
  });

  test('holds its lock and its folder, where an earlier success does not linger', async ({ place }) => {
    writeJobs(place, '{ name: a, prompt: p }');
    await place.run(ok, batch('out'));
    await place.run(() => silence, {
      ...batch('out', '--lock', 'nightly'),
      async during(child, requests) {
        await until(() => requests.length);
        const others = await Promise.all([
          place.run(ok, batch('other', '--lock', 'nightly')),
          place.run(ok, batch('out')),
        ]);
        expect(others.map(({ code }) => code)).toEqual([75, 75]);
        expect(['../out/result.json', '../out/a/result.json'].filter(place.exists)).toEqual([]);
        child.kill('SIGTERM');
      },
    });
    expect(resultOf(place, 'out').exit_code).toBe(143);
  });
});
