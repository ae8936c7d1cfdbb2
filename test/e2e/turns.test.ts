import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { atOnce, background, bash, call, helper, say, turns, waitOn } from '../support/script.ts';

const ok = say('ok');
const taskEvents = (run) => run.events().flatMap(({ type }) => /^task_(start|end)ed/.exec(type)?.[1] ?? []);

test.for(['ask', 'auto'])(
  'commands that only read overlap in %s mode, and a write stands between',
  async (mode, { place }) => {
    const calls = [bash('sleep 0.6; echo 1'), bash('sleep 0.3; echo 2'), bash('echo 3 >f'), bash('cat f')];
    const run = (await place.run(turns(atOnce(...calls), ok), { mode, args: ['--allowedTools', 'Edit'] })).ends(0);
    expect(run.results.map(({ text }) => text.trim())).toEqual(['1', '2', '(no output)', '3']);
    expect(taskEvents(run).join(' ')).toBe('start start end end start end start end');
  },
);

test('a read that follows a wait sees what the task did', async ({ place }) => {
  const after = atOnce(waitOn('task-1'), bash('cat f'), call('Read', { file_path: 'f' }));
  const run = await place.run(turns(background('sleep 0.5; echo built >f'), after, ok));
  expect(
    run
      .ends(0)
      .results.slice(2)
      .map(({ text }) => text),
  ).toEqual(['built\n', '1\tbuilt']);
});

test("Claude Code's timeouts are in milliseconds", async ({ place }) => {
  const wait = call('TaskOutput', { task_id: 'task-1', block: true, timeout: 30_000 });
  const run = await place.run(turns(bash('true; sleep 1; echo late', { timeout: '300' }), wait, ok));
  expect(
    run
      .ends(0)
      .results.map(({ text }) => text)
      .join(),
  ).toMatch(/Still running after 0.3 s.*late/s);
});

test('the model sees no codes, in a result or in the log, which keeps every byte', async ({ place }) => {
  const readLog = ({ results }) => call('Read', { file_path: /Log: (\S+)/.exec(results[0].text)[1] });
  const print = "printf '\\033[31m1%%\\r99%%\\033[0m\\n'";
  const run = (await place.run(turns(bash(`${print}; exit 3`), readLog, bash(print), ok))).ends(0);
  expect(run.results.map(({ text }) => text)).toEqual([expect.stringContaining('.\n99%\n'), '1\t99%', '99%\n']);
  expect(place.read(`${run.workspace}/tasks/task-2.log`)).toBe('\x1b[31m1%\r99%\x1b[0m\n');
});

test('a made-up folder, and a helper for the whole job, are answered with what to do', async ({ place }) => {
  place.write('config.json', '{}');
  const calls = atOnce(call('Read', { file_path: '../config.json' }), helper('do the job.'));
  const { results } = await place.run(turns(calls, ok), { mode: 'ask' });
  expect(results.map(({ text }) => text).join()).toMatch(/Did you mean config.json,.*Do it yourself/s);
});
