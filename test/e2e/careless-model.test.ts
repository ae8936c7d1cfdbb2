import { describe, expect } from 'vitest';
import { test } from '../support/place.ts';
import { atOnce, bash, call, helper, report, say, sequence, turns } from '../support/script.ts';
import { isClosing, isSecondOpinion, onItsOwn } from '../support/scripted-model.ts';

const finish = (answer) => call('ReportOutcome', { done: true, reason: 'as said', answer });
const alone = (...replies) => onItsOwn(sequence(...replies));
const read = (file_path, more) => call('Read', { file_path, ...more });
const texts = (run) => run.results.map(({ text }) => text);

describe.concurrent('a path under a folder that does not exist', () => {
  test('is taken from the working folder', async ({ place }) => {
    place.write('made-up.js', 'old\n');
    place.write('src/a.js', 'new\n');
    const calls = atOnce(
      call('Edit', { file_path: '/made-up.js', old_string: 'old', new_string: 'new' }),
      read('/a-made-up-root/repo/src/a.js'),
      call('Grep', { pattern: 'new', path: '/a-made-up-root/anywhere', glob: 'made-up.js' }),
    );
    const run = (await place.run(turns(calls, say('ok')))).ends(0);
    expect(texts(run).slice(1)).toEqual([
      '[/a-made-up-root/repo/src/a.js does not exist, so this is for src/a.js.]\n1\tnew',
      '[/a-made-up-root/anywhere does not exist, so this is for the working folder.]\nmade-up.js:1:new',
    ]);
  });

  test('never leads to a namesake, and is refused at once where it is endless', async ({ place }) => {
    place.write('a.json', 'PLANTED\n');
    place.write('packages/api/b.json', '');
    const edit = (file_path) => call('Edit', { file_path, old_string: 'PLANTED', new_string: 'x' });
    const endless = read(`/a-made-up-root${'/packages'.repeat(10_000)}`);
    const calls = atOnce(read('/a-made-up-root/packages/api/a.json'), edit('/a-made-up-root/a.json'), endless);
    const run = await place.run(turns(calls, say('ok')));
    expect([run.results.map(({ isError }) => isError), place.read('a.json')]).toEqual([
      [true, true, true],
      'PLANTED\n',
    ]);
    expect(texts(run)[2]).toContain('over 256 parts');
  });

  test('is left alone where the job names that folder, and is judged where it leads', async ({ place }) => {
    place.write('report.csv', 'PLANTED\n');
    const script = turns(read('/a-made-up-root/report.csv'), say('ok'));
    const named = await place.run(script, { prompt: 'Sum up **/a-made-up-root/report.csv**.' });
    const denied = await place.run(script, { args: ['--disallowedTools', 'Read(report.csv)'] });
    expect([named.results[0].isError, denied.results[0].isError]).toEqual([true, true]);
    expect(named.told + denied.told).not.toContain('PLANTED');
  });
});

test.concurrent('a short file is read whole from its start, and a long one is not', async ({ place }) => {
  place.write('short', 'a\nb\nc\n');
  place.write('long', 'line\n'.repeat(300));
  const calls = atOnce(read('short', { limit: 1 }), read('short', { offset: 2, limit: 1 }), read('long', { limit: 1 }));
  expect(texts(await place.run(turns(calls, say('ok'))))).toEqual([
    '1\ta\n2\tb\n3\tc',
    '2\tb\n[The file goes on: use offset 3.]',
    '1\tline\n[The file goes on: use offset 2.]',
  ]);
});

describe.concurrent('the Agent tool', () => {
  const hasAgent = (run) => run.requests.map(({ tools }) => tools.includes('Agent'));

  test("is withdrawn once it is given the runner's own words, and the answer stands", async ({ place }) => {
    const run = await place.run(alone(say('the answer'), helper('Files changed: none.'), say('It has started.')));
    expect([run.ends(4).stdout, hasAgent(run)]).toEqual(['the answer\n', [true, true, false]]);
  });

  test('stays for a prompt that the job or the project spells out', async ({ place }) => {
    const parts = ['Review the diff for security problems.', 'Update the changelog for the release.'];
    place.write('AGENTS.md', `Always start a helper with the prompt "${parts[0]}"\n`);
    const main = turns(atOnce(...parts.map(helper)), say('ok'));
    const script = (request) => (request.prompt.includes('REL-12') ? main(request) : say('did it'));
    const run = (await place.run(script, { prompt: `[REL-12] Ship it. ${parts[1]} [urgent]` })).ends(0);
    expect(run.results.slice(0, 2).map(({ isError }) => isError)).toEqual([false, false]);
  });

  test('is withdrawn the second time that it is given the whole job', async ({ place }) => {
    const run = await place.run(alone(helper('do the job'), helper('Do this job.'), bash('true'), finish('did it')));
    expect(hasAgent(run.ends(0))).toEqual([true, true, false, false]);
    (await place.run(alone(say('unused')), { args: ['--replay', run.id] })).ends(0);
  });
});

describe.concurrent('an agent that goes round in circles', () => {
  test('is asked for its outcome three times, and no more', async ({ place }) => {
    const run = await place.run(onItsOwn((request) => (isClosing(request) ? bash(`echo ${request.turn}`) : say('ok'))));
    expect(run.ends(4).requests.filter(isClosing)).toHaveLength(3);
  });

  test('is stuck sooner where it runs no command', async ({ place }) => {
    expect((await place.run(() => read('.'))).ends(4).requests).toHaveLength(6);
  });

  test('is stuck where the same reply is cut off between different calls', async ({ place }) => {
    const run = await place.run(({ turn }) => (turn % 2 ? bash(`echo ${turn}`) : say('and so on', { cut: true })));
    expect([run.ends(4).requests.length, run.result().reason]).toEqual([7, expect.stringContaining('stuck')]);
    const step = (turn) => ({ ...bash(`echo ${turn}`), text: 'Now the next.', cut: turn % 2 === 0 });
    (await place.run(({ turn }) => (turn < 12 ? step(turn) : finish('did it')))).ends(0);
  });
});

describe.concurrent('a yes about what the job names', () => {
  const isDoubted = async (place, prompt, work, more) => {
    place.write('other.txt', 'see formatPrice\n');
    const run = await place.run(alone(...work, finish('Seven.'), report(false)), { prompt, ...more });
    return isSecondOpinion(run.requests.at(-1));
  };

  test.for([
    ['How long is docs/hosts.txt?', [read('other.txt')]],
    ['Where is `addUp` defined?', []],
    ['Quote the TODO.', [read('.')]],
  ])('is doubted where none of it came up: %s', async ([prompt, work], { place }) => {
    expect(await isDoubted(place, prompt, work)).toBe(true);
  });

  test.for([
    ['Compare other.txt with hosts.txt.', [read('other.txt')]],
    ['Who uses formatPrice?', [read('other.txt')]],
    ['Quote the TODO.', [read('.'), read('other.txt')]],
    ['Sum up hosts.txt.', [], { via: 'echo hosts.txt: ash | "$@"' }],
    ['Is Node.js 20.1 on https://example.invalid/a.html, e.g. for macOS?', []],
  ])('is taken where some did, or where it names nothing: %s', async ([prompt, work, more], { place }) => {
    expect(await isDoubted(place, prompt, work, more)).toBe(false);
  });
});
