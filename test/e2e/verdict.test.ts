import { describe, expect } from 'vitest';
import { test } from '../support/place.ts';
import { atOnce, background, bash, call, report, say, sequence, turns } from '../support/script.ts';
import { isClosing, isSecondOpinion, onItsOwn } from '../support/scripted-model.ts';

const finish = (answer, done = true) => call('ReportOutcome', { done, reason: 'as said', answer });
const alone = (...replies) => onItsOwn(sequence(...replies));
const write = (file_path, content = 'new\n') => call('Write', { file_path, content });
const REPORT = 'Two packages are out of date. '.repeat(10).trim();

describe.concurrent('the outcome', () => {
  test('with an answer ends the run in one request, as claimed', async ({ place }) => {
    const run = (await place.run(alone(finish('all clear')))).ends(0);
    expect([run.stdout, run.requests.length]).toEqual(['all clear\n', 1]);
    expect(run.result()).toMatchObject({ assurance: 'claimed', changed_files: [] });
    expect(run.stderr).toContain('Claimed done, with no check. The agent says: as said');
  });

  test('is checked where --verify passed, and the changed files are named', async ({ place }) => {
    const run = await place.run(alone(write('a.txt'), finish('made')), { args: ['--verify', 'test -f a.txt'] });
    expect(run.ends(0).result()).toMatchObject({ assurance: 'checked', changed_files: ['a.txt'] });
  });

  test('is asked for once, with the facts, and a run without one is incomplete', async ({ place }) => {
    const run = await place.run(alone(bash('touch made; exit 3'), say('Shall I go on?'), say('Well?')));
    expect(run.ends(4).stdout).toBe('Shall I go on?\n');
    expect(run.requests.map(isClosing)).toEqual([false, false, true]);
    expect(run.told).toMatch(/Files changed: made\..*never passed: `touch made; exit 3`/);
    expect(run.told).not.toContain('loose end');
  });

  test('no longer holds once more work follows it', async ({ place }) => {
    (await place.run(alone(report(true), bash('true'), say('more'), say('')))).ends(4);
  });

  test('may be given at the limit of turns, where more work may not', async ({ place }) => {
    const args = ['--max-turns', '1'];
    (await place.run(alone(say('the answer'), report(true)), { args })).ends(0);
    (await place.run(alone(say('the answer'), bash('touch late')), { args })).ends(4);
    expect(place.exists('late')).toBe(false);
  });

  test('keeps a report that was written beside it', async ({ place }) => {
    const run = await place.run(alone({ ...report(true), text: REPORT }, say('Done.')));
    expect(run.ends(0).stdout).toBe(`${REPORT}\n`);
  });

  test('is a no also in quotes, and a failed check is then not sent back', async ({ place }) => {
    (await place.run(alone(finish('no scanner', 'False')))).ends(5);
    const run = await place.run(alone(finish('no scanner', false)), { args: ['--verify', 'false'] });
    expect(run.ends(1).requests).toHaveLength(1);
  });

  test("covers the agent's own refused call, but not one beside it", async ({ place }) => {
    const script = alone(write('a.txt'), call('Glob', { pattern: '*' }), finish('read it instead'));
    place.write('there.txt', '');
    expect((await place.run(script, { mode: 'ask' })).ends(0).requests).toHaveLength(3);
    (await place.run(alone(atOnce(write('a.txt'), finish('made')), say('made'), say('')), { mode: 'ask' })).ends(5);
  });

  test('writes no SARIF where the agent could not audit', async ({ place }) => {
    const args = ['--fail-on', 'high', '--sarif', '../out.sarif'];
    (await place.run(alone(bash('exit 127'), say('I could not audit'), report(false)), { args })).ends(5);
    expect(place.exists('../out.sarif')).toBe(false);
  });
});

describe.concurrent('a second opinion', () => {
  const afterFailure = (opinion) => alone(bash('echo broken; exit 1'), finish('It works.'), opinion);

  test('is asked afresh after failed work, and its no is blocked', async ({ place }) => {
    const run = (await place.run(afterFailure(report(false, 'the build broke')))).ends(5);
    const asked = run.requests.at(-1);
    expect([isSecondOpinion(asked), asked.turn, asked.tools]).toEqual([true, 0, ['ReportOutcome']]);
    expect(asked.prompt).toMatch(/do the job.*broken.*It works\./s);
    expect(run.result()).toMatchObject({ reason: expect.stringContaining('the build broke'), result: 'It works.' });
  });

  test('passes the run with a yes, and not with silence', async ({ place }) => {
    (await place.run(afterFailure(report(true)))).ends(0);
    (await place.run(afterFailure(say('Hard to say.')))).ends(4);
  });

  test('is asked after a failure in the background, and of a change that was claimed and not made', async ({
    place,
  }) => {
    const late = { ...say('It runs.'), delayMs: 2000 };
    const failed = await place.run(alone(background('sleep 0.5; exit 3'), late, finish('It ran.'), report(false)));
    expect(failed.ends(5).requests.at(-1).prompt).toContain('Its last step: `sleep 0.5; exit 3` failed');
    const bumped = (...work) =>
      place.run(alone(...work, finish('Bumped it.'), report(false)), { prompt: 'Bump the version' });
    (await bumped()).ends(5);
    (await bumped(write('version'))).ends(0);
    for (const answer of ['I could not audit.', 'I’m not able to.'])
      (await place.run(alone(finish(answer), report(false)))).ends(5);
  });

  test('is not asked where a check is set', async ({ place }) => {
    const run = await place.run(afterFailure(report(false)), { args: ['--verify', 'true'] });
    expect(run.ends(0).requests).toHaveLength(2);
  });

  test('is served by a replay, with the same verdict', async ({ place }) => {
    const { id } = (await place.run(afterFailure(report(false)))).ends(5);
    expect((await place.run(alone(say('unused')), { args: ['--replay', id] })).ends(5).requests).toHaveLength(0);
  });
});

describe.concurrent('what a yes cannot hide', () => {
  test('a finding that was rejected and not made again', async ({ place }) => {
    const finding = (severity) => call('ReportFinding', { title: 'SQL injection', detail: 'in the query', severity });
    const args = ['--findings'];
    (await place.run(alone(finding('awful'), finish('one problem'), report(true)), { args })).ends(4);
    const again = await place.run(alone(finding('awful'), finding('HIGH'), finish('one problem')), { args });
    expect(again.ends(0).result().findings).toMatchObject([{ severity: 'high' }]);
  });

  test('input that was never shown or searched, until the agent is told', async ({ place }) => {
    const via = 'seq 1 200000 | "$@"';
    const unread = await place.run(alone(finish('fine'), say('')), { via });
    expect(unread.ends(4).told).toContain('never shown or searched');
    const search = ({ prompt }) => call('Grep', { pattern: '^199999$', path: /are in (\S+)/.exec(prompt)[1] });
    expect((await place.run(alone(search, finish('fine')), { via })).ends(0).requests).toHaveLength(2);
    (await place.run(alone(finish('fine')), { via, args: ['--tools', ''] })).ends(2);
  });

  test('an edit that the patch cannot hold', async ({ place }) => {
    place.write('.gitignore', 'dist/\n');
    const run = await place.run(alone(write('dist/a.js'), finish('fixed'), say('')), { args: ['--patch', '../p'] });
    expect(run.ends(4).result().reason).toContain('dist/a.js');
  });

  test('an empty pipe is told, and is no error', async ({ place }) => {
    const run = (await place.run(alone(finish('fine')), { via: 'true | "$@"' })).ends(0);
    expect(run.told).toContain('Stdin was empty');
    expect(run.stderr).toContain('Stdin is empty');
  });
});

describe.concurrent('an agent that repeats itself', () => {
  test('is told at the third time, and is stuck at the tenth', async ({ place }) => {
    const run = (await place.run(turns(bash('echo same')))).ends(4);
    expect(run.requests.findIndex(({ raw }) => raw.includes('the same calls'))).toBe(3);
    expect([run.requests.length, run.result().reason]).toEqual([10, expect.stringContaining('stuck')]);
  });

  test('is stuck in a cycle too, but not while its results change', async ({ place }) => {
    expect((await place.run(({ turn }) => bash(`echo ${turn % 2}`))).ends(4).requests).toHaveLength(20);
    (await place.run(({ turn }) => (turn < 12 ? bash('echo >>n; wc -l n') : finish('counted')))).ends(0);
  });
});

describe.concurrent('--expect', () => {
  const args = ['--expect', 'the greeting is polite'];
  const judged = (main, judge) =>
    onItsOwn((request) => (request.prompt.includes('expectation to judge') ? judge : main)(request));

  test('is judged from the diff with tools that only read, and a failure goes back', async ({ place }) => {
    const main = turns(write('hi.txt', 'oi\n'), finish('greeted'), bash('echo please >hi.txt'), finish('again'));
    const judge = ({ prompt }) => report(prompt.includes('+please'), 'it lacks a please');
    const run = (await place.run(judged(main, judge), { args })).ends(0);
    expect(run.told).toContain('it lacks a please');
    expect(run.requests.at(-1).tools.toSorted()).toEqual(['Glob', 'Grep', 'Read', 'ReportOutcome']);
    expect(run.result()).toMatchObject({ assurance: 'checked', result: 'again' });
  });

  test('is judged by --expect-model, while the agent keeps its own', async ({ place }) => {
    const script = judged(turns(finish('greeted')), turns(report(true)));
    const models = ['--model', 'claude-sonnet-5-5', '--expect-model', 'claude-haiku-5-5'];
    const run = (await place.run(script, { args: [...args, ...models] })).ends(0);
    expect(run.requests.map(({ body }) => body.model)).toEqual(['claude-sonnet-5-5', 'claude-haiku-5-5']);
  });

  test('shows the judge no diff that holds a denied file', async ({ place }) => {
    place.write('private/notes', 'PLANTED\n');
    place.write('format.sh', 'echo more >>private/notes');
    const script = judged(turns(bash('sh format.sh'), finish('formatted')), turns(report(true)));
    const run = (await place.run(script, { args: [...args, '--disallowedTools', 'Read(private/**)'] })).ends(0);
    expect(run.requests.at(-1).prompt).toContain('private/notes');
    expect(run.requests.at(-1).prompt).not.toContain('PLANTED');
  });

  test('fails without a verdict, also outside a repository', async ({ place }) => {
    place.sh('rm -rf .git');
    const script = judged(turns(finish('greeted')), turns(say('Looks fine.')));
    const run = await place.run(script, { args: [...args, '--verify-attempts', '1'] });
    expect(run.ends(1).result().reason).toContain('no verdict');
  });

  test('is not judged while a command fails', async ({ place }) => {
    const script = judged(turns(finish('greeted')), turns(report(true)));
    const run = await place.run(script, { args: [...args, '--verify', 'false', '--verify-attempts', '1'] });
    expect(run.ends(1).requests).toHaveLength(1);
  });
});
