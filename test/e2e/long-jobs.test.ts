import fs from 'node:fs';
import { describe, expect, onTestFinished } from 'vitest';
import { MODELS, variablesFor } from '../models/loopback.ts';
import { startStrictServer } from '../models/strict-server.ts';
import { test } from '../support/place.ts';
import { atOnce, bash, call, report, say, sequence } from '../support/script.ts';
import { isClosing, onItsOwn } from '../support/scripted-model.ts';

const lines = (step, count) => bash(`seq -f 'line %g of step ${step}' ${count}`);
const steps = (count) => Array.from({ length: count }, (_, step) => lines(step, 600));
const countOf = (run, type) => run.events().filter((event) => event.type === type).length;
const asksForSummary = ({ body }) => JSON.stringify(body.messages.at(-1)).includes('Write a summary');

describe('old results', () => {
  test('are cleared in one step, stay cleared on resume, and can be read back', async ({ place }) => {
    const run = (await place.run(sequence(...steps(28), say('done')))).ends(0);
    const cleared = run.results.filter(({ text }) => text.startsWith('[Old result cleared'));
    expect([countOf(run, 'results_cleared'), cleared.length]).toEqual([1, 14]);
    const file_path = /Read (\S+)/.exec(cleared[0].text)[1];
    const args = ['--resume', run.id];
    const resumed = await place.run(sequence(call('Read', { file_path }), say('done')), { args, mode: 'ask' });
    expect(resumed.ends(0).results.slice(0, -1)).toEqual(run.results);
    expect(resumed.results.at(-1).text).toContain('line 600 of step 0');
  });

  test('stay with --keep-history', async ({ place }) => {
    const run = await place.run(sequence(...steps(28), say('done')), { args: ['--keep-history'] });
    expect(run.ends(0).results[0].text).toContain('line 600 of step 0');
  });

  test.for(Object.values(MODELS))('take their signed reasoning with them: %s', async (model, { place }) => {
    const server = await startStrictServer(sequence(...steps(25), say('done')));
    onTestFinished(server.close);
    const run = await place.run(say, { env: variablesFor(server.url), args: ['--model', model] });
    expect([countOf(run.ends(0), 'results_cleared'), server.breaches]).toEqual([1, []]);
  });
});

describe('under a small window', () => {
  const finding = call('ReportFinding', { title: 'THE-FINDING', severity: 'low', detail: 'bad' });
  const opening = {
    text: 'THE-NOTE',
    ...atOnce(finding, bash('touch by-command'), call('Write', { file_path: 'by-tool', content: '' })),
  };

  function audit(place, summarise) {
    const work = sequence(opening, ...Array.from({ length: 10 }, (_, step) => lines(step, 1050)), say('done'));
    const script = (request) => ({
      inputTokens: request.raw.length >> 2,
      ...(asksForSummary(request) ? summarise() : work(request)),
    });
    return place.run(script, { args: ['--context-window', '16000', '--findings', '--output-dir', '../out'] });
  }

  test('the model writes summaries, and no result is cut before it is seen', async ({ place }) => {
    let count = 0;
    const run = (await audit(place, () => say(`SUMMARY-${++count}`))).ends(0);
    const last = run.requests.at(-1).raw;
    for (const word of ['THE-NOTE', 'THE-FINDING', 'by-command', 'by-tool', `SUMMARY-${count}`])
      expect(last).toContain(word);
    expect(count).toBeGreaterThan(2);
    expect(run.requests.filter(({ raw }) => raw.includes('cut to fit') || raw.length > 4 * 16_000)).toEqual([]);
    expect(run.result()).toMatchObject({ compactions: count, num_turns: 13 });
    expect(run.result().usage.output_tokens).toBe(10 * (13 + count));
    expect(fs.readFileSync(place.at('../out/summary.md'), 'utf8')).toContain(`compacted ${count} times`);
  });

  test('a summary outlasts later tries that fail, or that give less', async ({ place }) => {
    const summaries = sequence(say('THE-FIRST-SUMMARY of the work'), { status: 400 }, bash('touch ran'), say('ok'));
    const run = (await audit(place, summaries)).ends(0);
    expect(run.requests.at(-1).raw).toMatch(/THE-FIRST-SUMMARY.*THE-NOTE.*You called Bash/);
    expect(place.exists('ran')).toBe(false);
  });

  const numbered = (count) => Array.from({ length: count }, (_, at) => `this is line ${at + 1} of it\n`).join('');
  function inTinyWindow(place, work, args = []) {
    const script = (request) => ({
      inputTokens: request.raw.length >> 2,
      ...(asksForSummary(request) ? say('') : work(request)),
    });
    return place.run(onItsOwn(script), { args: ['--context-window', '7000', ...args] });
  }

  test('a Read that is cut names its file and where to go on, and allows no Write', async ({ place }) => {
    place.write('big.txt', numbered(1000));
    const write = call('Write', { file_path: 'big.txt', content: 'all that I saw' });
    const run = await inTinyWindow(
      place,
      sequence(call('Read', { file_path: 'big.txt' }), write, report(false), say('no')),
    );
    const [, last, next] = /line (\d+) of it\n\[This is cut.*big\.txt goes on: use offset (\d+)/.exec(
      run.requests[1].results[0].text,
    );
    expect(Number(next)).toBe(Number(last) + 1);
    expect(run.ends(5).told).toContain('you have read only a part');
    expect(place.read('big.txt')).toBe(numbered(1000));
  });

  test.for([
    ['is a loose end', false],
    ['is covered once the rest is read', true],
  ])('input whose Read was cut %s', async ([, readsOn], { place }) => {
    place.write('../in.txt', numbered(1000));
    let file_path = '';
    const work = (request) => {
      if (isClosing(request)) return say('no more');
      const offset = /use offset (\d+)/.exec(request.results.at(-1)?.text)?.[1];
      if (file_path && !(offset && readsOn)) return call('ReportOutcome', { done: true, reason: 'read', answer: 'a' });
      file_path ||= /All of it is in (\S+)/.exec(request.raw)[1];
      return call('Read', { file_path, offset });
    };
    const run = await inTinyWindow(place, work, ['--input-file', '../in.txt']);
    expect(run.ends(readsOn ? 0 : 4).stderr.includes('never shown')).toBe(!readsOn);
  });

  test('a dropped result is listed with its own call', async ({ place }) => {
    const first = atOnce(bash('echo one'), bash('echo two'));
    const run = await inTinyWindow(place, sequence(first, lines(1, 1200), report(true), say('done')));
    expect(run.ends(0).requests.at(-1).raw).toMatch(/echo one\\"}\\nResult: one.*echo two\\"}\\nResult: two/);
  });
});
