import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseArguments } from '../../src/settings/arguments.ts';

const AWKWARD = [
  'help',
  'batch',
  'true',
  '007',
  '1e3',
  '- fix it',
  '---\na: b\n---',
  '"a" and "b"',
  '-1',
  '--x=a b',
  '-',
];
const isFlag = (text) => /^(--?[a-z][\w-]*(=|$)|--$)/i.test(text) && text !== '--x=a b';
const texts = fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'grapheme' }), fc.string());

test('any text arrives unchanged, as a prompt or as a value, wherever it stands', () => {
  const property = fc.property(
    texts.filter((text) => !isFlag(text) && !text.includes('\0')),
    (text) => {
      for (const argv of [
        ['-p', text, '--verbose'],
        ['--verbose', '--print', text],
        ['-p', '--model', 'x', text],
        ['-p', '--allowedTools', 'Edit', '--', text],
      ]) {
        expect(parseArguments(argv)).toMatchObject({ command: 'print', words: [text], unknown: [], empty: [] });
      }
      expect(parseArguments(['-p', '--system-prompt', text]).flags.systemPrompt).toEqual([text]);
      expect(parseArguments(['-p', `--system-prompt=${text}`]).flags.systemPrompt).toEqual([text]);
    },
  );
  fc.assert(property, { seed: 11, numRuns: 80, examples: AWKWARD.map((text) => [text]) });
});

test('a prompt that looks like a flag goes after --', () => {
  expect(parseArguments(['-p', '--', '--help'])).toMatchObject({ words: ['--help'], wantsHelp: false });
});

test('list flags take every word, in either spelling, and repeated flags one each', () => {
  const { flags, words } = parseArguments([
    '-p',
    '--verify',
    'a',
    'job',
    '--verify',
    'b',
    '--allowed-tools',
    'X',
    'Y',
    '--allowedTools',
    'Z',
  ]);
  expect(flags).toMatchObject({ verify: ['a', 'b'], allowedTools: ['X', 'Y', 'Z'] });
  expect(words).toEqual(['job']);
});

test('a subcommand counts only as the first word, and never beside -p', () => {
  expect(parseArguments(['inspect', 'a', 'b'])).toMatchObject({ command: 'inspect', words: ['a', 'b'] });
  expect(parseArguments(['clean', '-p'])).toMatchObject({ command: 'print', words: ['clean'] });
});

test('unknown flags and missing values are told apart', () => {
  expect(parseArguments(['-p', '--no-such', '-z', '--constructor', '--junit', '--no-stdin'])).toMatchObject({
    unknown: ['--no-such', '-z', '--constructor'],
    empty: ['junit'],
    flags: { stdin: ['false'] },
  });
});

test('the value of a switch is kept to be judged, and never taken for false', () => {
  const { flags } = parseArguments(['-p', '--sandbox=yes', '--verbose=TRUE', '--quiet=false']);
  expect(flags).toMatchObject({ sandbox: ['yes'], verbose: ['TRUE'], quiet: ['false'] });
});
