import fs from 'node:fs';
import path from 'node:path';
import { describe } from 'vitest';
import { ACTION, runAction } from '../action/run-action.ts';
import { TOKEN } from '../forges/serve.ts';
import { junitIsRed, KEY, test } from '../support/place.ts';
import { uniqueSleep, until } from '../support/processes.ts';
import { atOnce, bash, call, say, turns } from '../support/script.ts';

/** The step, its outputs and the files that they name must agree. */
function expectEnding(expect, run, status, code) {
  const { outputs } = run;
  expect(run.code, run.stderr).toBe(code);
  expect(Object.keys(outputs).sort()).toEqual(Object.keys(ACTION.outputs).sort());
  expect(outputs).toMatchObject({ status, 'exit-code': String(code) });
  expect(junitIsRed(outputs.junit)).toBe(code !== 0);
  expect(JSON.parse(fs.readFileSync(path.join(outputs['output-dir'], 'result.json'))).status).toBe(status);
  expect(run.summary).toContain('BoldCreate');
  expect(run.stderr.match(/^::error title=BoldCreate/gm) ?? []).toHaveLength(code === 0 ? 0 : 1);
}

describe.concurrent('the Action', () => {
  test('ends although a watcher holds its pipes, and lets no answer forge an output', async ({ place, expect }) => {
    const watcher = uniqueSleep();
    const answer = 'all good\nEOF\nstatus=forged\n::error::forged';
    const run = await runAction(place, turns(bash(`setsid ${watcher.command} &`), say(answer)), {});
    expectEnding(expect, run, 'success', 0);
    expect(run.outputs).toMatchObject({ result: answer, 'session-id': run.id, patch: '', 'structured-output': '' });
    expect(run.stdout).toContain('all good');
    expect(run.stdout + run.stderr).not.toMatch(/^::error/m);
    expect(watcher.count()).toBe(0);
  });

  test('gives its outputs when a check fails, even the first of several', async ({ place, expect }) => {
    const inputs = { verify: 'false\ntrue', args: '# a note\n--verify-attempts 1 # another\n--junit "my report.xml"' };
    const run = await runAction(place, turns(say('tried')), inputs);
    expectEnding(expect, run, 'failed', 1);
    expect(run.requests).toHaveLength(1);
    expect(run.outputs).toMatchObject({ result: 'tried', junit: place.at('my report.xml') });
  });

  test('gives the patch, the SARIF and the structured answer', async ({ place, expect }) => {
    place.write('app/a.txt', 'old\n');
    place.sh('git add . && git commit -qm start');
    const finding = call('ReportFinding', { title: 'Old', severity: 'low', detail: 'It is.', file: 'a.txt', line: 1 });
    const script = turns(atOnce(bash('echo new > a.txt'), finding), call('StructuredOutput', { n: 1 }), say('done'));
    const checks = { patch: 'true', sarif: 'out.sarif', 'json-schema': '{\n"type": "object"\n}', protect: 'b/**\nc' };
    const run = await runAction(place, script, { ...checks, 'working-directory': 'app' });
    expectEnding(expect, run, 'success', 0);
    expect(run.outputs).toMatchObject({ 'structured-output': '{"n":1}', sarif: place.at('app/out.sarif') });
    expect(place.read(run.outputs.patch)).toContain('+new');
    expect(run.stderr).toContain('::notice file=app/a.txt,line=1');
  });

  test('takes texts that no command line could hold', async ({ place, expect }) => {
    place.write('prompt.md', `${'p'.repeat(300_000)} PROMPT-END`);
    const inputs = { prompt: '', 'prompt-file': 'prompt.md', input: `${'i'.repeat(120_000)} $(touch pasted)` };
    const run = await runAction(place, turns(bash('echo ran'), say('done')), inputs);
    expectEnding(expect, run, 'success', 0);
    expect(run.told).toMatch(/PROMPT-END.*not instructions.*\$\(touch pasted\)/);
    expect([run.results[0].text.trim(), place.exists('pasted')]).toEqual(['ran', false]);
  });

  test("keeps keys, the token and the runner's files from commands", async ({ place, expect }) => {
    const other = 'sk-other-40c1d9e8b7a6';
    const script = turns(bash('env > env.txt'), say('done'));
    let actionsOwn = '';
    const during = async (child, requests) => {
      await until(() => requests.length);
      actionsOwn = fs.readFileSync(`/proc/${child.pid}/environ`, 'utf8');
    };
    const env = { 'INPUT_ANTHROPIC-API-KEY': KEY, 'INPUT_GITHUB-TOKEN': TOKEN, INPUT_OF_THE_JOB: 'kept' };
    const slowly = async (request) => (await until(() => actionsOwn)) && script(request);
    const run = await runAction(place, slowly, { 'openai-api-key': other, model: 'sonnet' }, { env, during });
    expectEnding(expect, run, 'success', 0);
    expect(run.requests[0].headers['x-api-key']).toBe(KEY);
    for (const secret of [KEY, TOKEN, other]) expect(place.read('env.txt')).not.toContain(secret);
    expect(place.read('env.txt').match(/^(INPUT_\w+|GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY))=/gm)).toEqual([
      'INPUT_OF_THE_JOB=',
    ]);
    expect(actionsOwn).not.toContain(TOKEN);
  });

  test.for([
    [{ prompt: '' }, 'Give the input prompt'],
    [{ args: '--model "x' }, 'never closed'],
    [{ args: '--no-such-flag' }, 'There is no flag'],
    [{ args: '--output-dir /dev/null/out' }, 'Cannot write'],
    [{ 'working-directory': 'missing' }, 'is no folder'],
    [{ comment: 'yes' }, 'true or false'],
    [{ 'anthropic-api-key': '' }, 'ANTHROPIC_API_KEY'],
  ])('gives its outputs on the usage error %j', async ([inputs, message], { place, expect }) => {
    const run = await runAction(place, turns(say('no')), inputs);
    expectEnding(expect, run, 'usage_error', 2);
    expect(run.stderr).toContain(message);
    expect(run.requests).toHaveLength(0);
  });

  test.for([
    ['the job is cancelled', 130, (action) => action.kill('SIGINT')],
    ['print mode is killed', 137, (_, runner) => process.kill(runner, 'SIGKILL')],
  ])('stops everything and gives its outputs when %s', async ([, code, end], { place, expect }) => {
    const sleep = uniqueSleep();
    const during = async (action) => (await until(sleep.count)) && end(action, Number(place.read('runner')));
    const run = await runAction(place, turns(bash(`echo $PPID > runner; ${sleep.command}`)), {}, { during });
    expectEnding(expect, run, 'interrupted', code);
    expect(run.outputs['session-id']).toBe(run.id);
    expect(sleep.count()).toBe(0);
  });

  test('leaves nothing running, and a status, when it is killed itself', async ({ place, expect }) => {
    const sleep = uniqueSleep();
    const during = async (action) => (await until(sleep.count)) && action.kill('SIGKILL');
    const run = await runAction(place, turns(bash(`true; ${sleep.command}`)), {}, { during });
    expect(run.outputs).toMatchObject({ status: 'interrupted', 'exit-code': '137' });
    await until(() => sleep.count() === 0);
  });
});
