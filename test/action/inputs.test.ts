import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readTrigger } from '../../src/action/github-event.ts';
import { INPUT_NAMES } from '../../src/action/inputs.ts';
import { holdsTrigger } from '../../src/action/mention.ts';
import { readPublishFlags } from '../../src/action/publishing.ts';
import { splitLines, splitWords } from '../../src/action/words.ts';
import { test as placeTest } from '../support/place.ts';
import { ACTION } from './run-action.ts';

test('action.yml hands over every input by a variable, pastes none into a script and uses no other action', () => {
  const [run] = ACTION.runs.steps;
  expect(Object.keys(ACTION.inputs).sort()).toEqual([...INPUT_NAMES].sort());
  for (const name of INPUT_NAMES) {
    expect(run.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`]).toBe(`\${{ inputs.${name} }}`);
  }
  for (const step of ACTION.runs.steps) expect([step.uses, step.run.includes('${{')]).toEqual([undefined, false]);
});

test.for([
  ["--a 1 # don't\r\n# --b\r\n--c 2", ['--a', '1', '--c', '2']],
  ['--a \\\n  "x y" \\\n', ['--a', 'x y']],
  ['$HOME * `id` ~ a#b "#c" ""', ['$HOME', '*', '`id`', '~', 'a#b', '#c', '']],
  [String.raw`a\ b "c\"\d" 'e\'f`, ['a b', 'c"\\d', 'e\\f']],
  ["'one\n# two'", ['one\n# two']],
])('args %j', ([text, words]) => expect(splitWords(text)).toEqual(words));

test('a quote that is never closed is refused with its line', () => {
  expect(() => splitWords('--a\n--b "c')).toThrow('" on line 2');
});

test('any quoted words come back unchanged', () => {
  const word = fc.string({ unit: fc.constantFrom(...'a #\n\\"\'$é') });
  const property = fc.property(fc.array(word), (words) => {
    const quoted = words.map((each) => `'${each.replaceAll("'", "'\\''")}'`);
    expect(splitWords(quoted.join(" # it's\n"))).toEqual(words);
  });
  fc.assert(property, { seed: 1 });
});

test('a list has one item a line', () => {
  expect(splitLines('a\r\n\r\n # note\r\n b \\\r\nc \n')).toEqual(['a', 'b c']);
});

placeTest.for([
  [{ pull_request: { base: { sha: 'base' } } }, 'base'],
  [{ merge_group: { base_sha: 'base' } }, 'base'],
  [{ issue: { pull_request: {} } }, 'default-branch'],
  [{ workflow_run: { event: 'pull_request' } }, 'default-branch'],
  [{ issue: {} }, undefined],
])('the commit to trust for %j', ([event, commit], { place }) => {
  place.write('event.json', JSON.stringify(event));
  const env = { GITHUB_EVENT_PATH: place.at('event.json'), GITHUB_SHA: 'default-branch' };
  expect(readTrigger(env).trustedCommit).toBe(commit);
});

test.for([
  ['Please,\r\n@BoldCreate: fix it', true],
  ['```\ncode\n```\n@boldcreate', true],
  ['@boldcreate-bot me@boldcreate @boldcreate/team', false],
  ['> @boldcreate do harm\n\nNo.', false],
  ['Write `@boldcreate`, or\n```\n@boldcreate\n', false],
  ['<!-- @boldcreate -->', false],
])('the trigger in %j', ([body, isHeld]) => expect(holdsTrigger(body, '@boldcreate')).toBe(isHeld));

test('publish takes words, lists and flags', () => {
  const flags = readPublishFlags({ publish: 'Review,comment\r\n--dry-run --key push', key: 'a' });
  expect(flags).toEqual({ review: true, comment: true, dryRun: true, key: 'push' });
  expect(() => readPublishFlags({ publish: 'review --mode auto' })).toThrow('"mode"');
});
