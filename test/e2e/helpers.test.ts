import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { test } from '../support/place.ts';
import { uniqueSleep, until } from '../support/processes.ts';
import {
  atOnce,
  background,
  bash,
  helper,
  report,
  say,
  silence,
  stop,
  turns,
  waitOn,
  withHelpers,
} from '../support/script.ts';
import { countOf } from '../support/text.ts';

const states = (run) => run.result().tasks.flatMap(({ kind, state }) => (kind === 'helper' ? state : []));
const delegates = turns(helper('PART-A'), say('waiting'), say('the summary'));

describe.concurrent('a helper', () => {
  test('works in a conversation of its own, and the run waits for it', async ({ place }) => {
    const work = turns({ ...bash('echo $((6*7)) | tee made'), text: 'looking' }, say('all are MIT', { delayMs: 200 }));
    const run = (await place.run(withHelpers(delegates, { 'PART-A': work }), { prompt: 'MAIN-ONLY' })).ends(0);
    const own = run.requests.find(({ prompt }) => prompt === 'PART-A');
    expect(run.stdout).toBe('the summary\n');
    expect(countOf(run.told, 'all are MIT')).toBe(1);
    expect(own.raw).not.toContain('MAIN-ONLY');
    expect(own.tools).toEqual(run.requests[0].tools.filter((name) => name !== 'Agent'));
    expect(place.read('made')).toBe('42\n');
    expect(place.read(`${run.workspace}/tasks/task-1.log`)).toMatch(
      /PART-A\s+looking\n> Bash .*tee made.*\s+42\s+all are MIT/,
    );
  });

  test('that was waited for by hand is not told again', async ({ place }) => {
    const main = turns(helper('PART-A'), waitOn('task-1'), bash('true'), say('end'));
    const run = await place.run(withHelpers(main, { 'PART-A': turns(say('found-a', { delayMs: 800 })) }));
    expect(countOf(run.ends(0).told, 'found-a')).toBe(1);
  });

  test('passes its background commands to the main agent', async ({ place }) => {
    const work = turns(background('until [ -e go ]; do sleep 0.05; done; echo $((6*7))-late'), say('left it running'));
    const main = turns(helper('PART-A'), waitOn('task-1'), bash('touch go; sleep 0.5'), say('end'));
    expect(countOf((await place.run(withHelpers(main, { 'PART-A': work }))).ends(0).told, '42-late')).toBe(1);
  });

  test('that fails or gives up is incomplete, until the agent confirms', async ({ place }) => {
    const failed = await place.run(withHelpers(delegates, { 'PART-A': () => ({ status: 400 }) }));
    expect(states(failed.ends(4))).toEqual(['failed']);
    expect(failed.told).toContain('scripted 400');
    const givesUp = { 'PART-A': turns(report(false, 'no scanner'), say('sorry')) };
    expect((await place.run(withHelpers(delegates, givesUp))).ends(4).told).toContain('no scanner');
    const redone = turns(helper('PART-A'), waitOn('task-1'), say('redone'), report(true), say('yes'));
    expect((await place.run(withHelpers(redone, givesUp))).ends(0).stdout).toBe('redone\n');
  });

  test('can be stopped at work or in the queue, which is no fault', async ({ place }) => {
    const main = turns(
      atOnce(helper('PART-A'), helper('PART-B'), helper('PART-C'), stop('task-2'), stop('task-1')),
      say('end'),
    );
    const script = withHelpers(main, { 'PART-C': turns(say('c')), 'PART-': () => silence });
    const run = await place.run(script, { env: { BOLDCREATE_MAX_HELPERS: '1' } });
    expect(states(run.ends(0))).toEqual(['stopped', 'stopped', 'done']);
    expect(run.requests.map(({ prompt }) => prompt)).not.toContain('PART-B');
  });
});

describe.concurrent('many helpers', () => {
  test('queue behind the limit, and share one budget for their notices', async ({ place }) => {
    let [atWork, most, isOpen] = [0, 0, false];
    const work = async ({ prompt }) => {
      most = Math.max(most, ++atWork);
      await until(() => isOpen && most >= 3);
      await pause(20);
      atWork--;
      return say(`found-${prompt}.${'x'.repeat(20_000)}`);
    };
    const waiting = () => {
      setTimeout(() => (isOpen = true), 300);
      return say('waiting');
    };
    const main = turns(atOnce(...Array.from({ length: 12 }, (_, at) => helper(`PART-${at}`))), waiting, say('end'));
    const run = (await place.run(withHelpers(main, { 'PART-': work }), { env: { BOLDCREATE_MAX_HELPERS: '3' } })).ends(
      0,
    );
    expect(most).toBe(3);
    expect([countOf(run.told, 'found-PART-'), countOf(run.told, 'Its output is in')]).toEqual([4, 8]);
  });
});

describe.concurrent('the wait', () => {
  test('ends with a warning, a stop and the partial work, and no more helpers start', async ({ place }) => {
    const sleep = uniqueSleep();
    const slow = turns({ ...bash(sleep.command), text: 'half way' });
    const waiting = async () => (await until(sleep.count)) && say('waiting');
    const main = turns(helper('PART-A'), waiting, helper('PART-B'), () => say(`${sleep.count()} left`));
    const run = await place.run(withHelpers(main, { 'PART-A': slow }), { env: { BOLDCREATE_BACKGROUND_WAIT: '0.2' } });
    expect(run.ends(4).stdout).toBe('0 left\n');
    expect(run.stderr).toMatch(/BOLDCREATE_BACKGROUND_WAIT.*task-1/);
    expect(run.told).toContain('half way');
    expect(run.results[1].isError).toBe(true);
    expect(states(run)).toEqual(['stopped']);
  });

  test('counts TaskOutput, and may be 0', async ({ place }) => {
    const byHand = turns(helper('PART-A'), waitOn('task-1', { wait_seconds: 600 }), say('end'));
    (
      await place.run(withHelpers(byHand, { 'PART-A': () => silence }), { env: { BOLDCREATE_BACKGROUND_WAIT: '0.2' } })
    ).ends(4);
    (
      await place.run(withHelpers(delegates, { 'PART-A': () => silence }), { env: { BOLDCREATE_BACKGROUND_WAIT: '0' } })
    ).ends(4);
  });

  test('starts no turn where automatic continuation is off', async ({ place }) => {
    place.write(`${place.home}/.boldcreate/settings.json`, '{ "backgroundAutoContinue": false }');
    const main = turns(atOnce(helper('PART-A'), background('sleep 300')), say('started'), say('continued'));
    const run = await place.run(withHelpers(main, { 'PART-A': turns(say('found-a', { delayMs: 1000 })) }));
    expect(run.ends(0).stdout).toMatch(/^started\n\ntask-1 .* is done\.\nfound-a\n$/);
    expect(run.requests.filter(({ prompt }) => prompt === 'do the job')).toHaveLength(2);
  });
});
