import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { atOnce, background, bash, call, helper, report, say, turns, withHelpers } from '../support/script.ts';

const NO_KEY = { ANTHROPIC_API_KEY: '' };
const replay = (place, { workspace }, ...args) =>
  place.run(say, { env: NO_KEY, args: ['--replay', workspace, ...args] });

test.for([true, false])(
  'a replay gives the same answer when a helper ends sooner (%s) or later',
  async (isSooner, { place }) => {
    const answer = ({ raw }) => say(raw.includes('counted') ? 'final' : 'waiting');
    const script = withHelpers(turns(helper('COUNT'), bash('sh main.sh'), answer), {
      COUNT: turns(bash('sh helper.sh; echo x >>tally'), say('counted')),
    });
    const endFirst = (first, second) => {
      place.write(`${first}.sh`, `touch ${first}.ran`);
      place.write(`${second}.sh`, `until [ -e ${first}.ran ]; do sleep 0.02; done; sleep 0.3`);
    };
    const order = isSooner ? ['main', 'helper'] : ['helper', 'main'];
    endFirst(...order);
    const recorded = (await place.run(script)).ends(0);
    endFirst(...order.toReversed());
    const again = (await replay(place, recorded)).ends(0);
    expect([again.stdout, again.requests.length, place.read('tally')]).toEqual(['final\n', 0, 'x\nx\n']);
    expect(again.result().total_cost_usd).toBe(0);
    expect(again.stderr).toContain('This is a replay');
  },
);

test('task IDs and paths follow the new run, and it is an error when the replies run out', async ({ place }) => {
  const readLog = ({ results }) => call('Read', { file_path: /Log: (\S+)/.exec(results[1].text)[1] });
  const main = turns(atOnce(bash('touch made'), helper('LOOK')), readLog, say('see task-2'));
  const recorded = (await place.run(withHelpers(main, { LOOK: () => say('looked') }))).ends(0);
  // With the first command denied, the helper becomes task-1.
  const again = await replay(place, recorded, '--disallowedTools', 'Bash(touch:*)', '--verify', 'false');
  expect(again.ends(3).stdout).toBe('see task-1\n');
  expect(again.stderr).toContain('no reply left');
  const replies = again.events().filter(({ type }) => type === 'reply');
  expect(JSON.stringify(replies)).toContain(`${again.workspace}/tasks/task-1.log`);
});

const EXAMPLES = path.join(import.meta.dirname, '../../examples');

test.for(['sandbox', 'refuse'])(
  'the recorded audit is true of the sample, with --unlisted %s',
  async (unlisted, { place }) => {
    fs.cpSync(`${EXAMPLES}/shop`, place.at('examples/shop'), { recursive: true });
    const args = ['--replay', `${EXAMPLES}/replay/audit`, '--unlisted', unlisted];
    const run = (await place.run(say, { mode: null, env: NO_KEY, args })).ends(0);
    expect(run.events().filter(({ is_error }) => is_error)).toEqual([]);
    expect(run.result().tasks.filter(({ kind }) => kind === 'helper')).toMatchObject([{ state: 'done' }]);
    expect(run.result().findings.map(({ file }) => file)).toEqual(
      Array(4).fill(expect.stringMatching(/^examples\/shop\//)),
    );
    const pollute = `require('./examples/shop/src/order.js').readOrder('{\\"__proto__\\":{\\"admin\\":true}}'); ({}).admin`;
    expect(place.sh(`node -p "${pollute}"`)).toBe('true\n');
  },
);

test('the recorded fix makes a red test green', async ({ place }) => {
  fs.cpSync(`${EXAMPLES}/shop`, place.cwd, { recursive: true });
  expect(() => place.sh('node test/cart.js')).toThrow('AssertionError');
  const args = ['--replay', `${EXAMPLES}/replay/fix`, '--verify', 'npm test', '--protect', 'test/**'];
  const run = (await place.run(say, { env: NO_KEY, args })).ends(0);
  expect(run.result()).toMatchObject({ assurance: 'checked', changed_files: ['src/cart.js'] });
});

test('a damaged recording is refused before anything runs', async ({ place }) => {
  const reply = { type: 'reply', agent: 'main', stop: 'end', blocks: [{ type: 'text', text: null }] };
  place.write('run/transcript.jsonl', `{"type":"run_started"}\n${JSON.stringify(reply)}`);
  expect((await replay(place, { workspace: 'run' })).ends(2).stderr).toContain('a reply in it is damaged');
});

test('an answer during which a command failed does not end the replay, and a limit ends it as before', async ({
  place,
}) => {
  const slowly = (text) => say(text, { delayMs: 1500 });
  const failing = [background('sleep 0.4; exit 3'), slowly('It runs.')];
  const blocked = (await place.run(turns(...failing, report(false), say('It failed.')))).ends(5);
  expect((await replay(place, blocked)).ends(5).stdout).toBe('It failed.\n');
  const endless = (await place.run(({ turn }) => bash(`echo ${turn}`), { args: ['--max-turns', '2'] })).ends(4);
  expect((await replay(place, endless)).ends(4).result().subtype).toBe('error_max_turns');
});
