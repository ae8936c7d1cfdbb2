import fc from 'fast-check';
import { expect } from 'vitest';
import { diffLines } from '../../src/interactive/call-diff.ts';
import { createMask } from '../../src/text/mask.ts';
import { test } from '../support/place.ts';

const KEY = 'first-line-of-a-key\nsecond-line-of-a-key';
const mask = createMask([KEY, 'old-secret-value', 'new-secret-value']);

function diffOf(place, content, tool, input, mayRead = () => true) {
  if (content !== undefined) place.write('file', content);
  const request = { tool, input: { file_path: 'file', ...input }, access: { writes: 'file' } };
  return diffLines(request, { cwd: place.cwd, mask, mayRead })?.slice(1);
}

test('a new file is all additions, and is not made', ({ place }) => {
  expect(diffOf(place, undefined, 'Write', { content: 'a\u202e\n' })).toEqual(['@@ -0,0 +1,1 @@', '+ a<U+202E>']);
  expect(place.exists('file')).toBe(false);
});

test.for([
  ['LF', 'a\nb\na\n'],
  ['CRLF and a BOM', '\ufeffa\r\nb\r\na\r\n'],
  ['UTF-16', Buffer.from('\ufeffa\r\nb\r\na\r\n', 'utf16le')],
])('in a file with %s, every replacement shows', ([, content], { place }) => {
  const expected = ['@@ -1,3 +1,3 @@', '- a', '+ c', '  b', '- a', '+ c'];
  expect(diffOf(place, content, 'Edit', { old_string: 'a', new_string: 'c', replace_all: true })).toEqual(expected);
  expect(diffOf(place, content, 'Write', { content: 'c\nb\nc\n' })).toEqual(expected);
});

test('secrets stay masked, and a change to one is told', ({ place }) => {
  const lines = diffOf(place, `old-secret-value\n${KEY}\n1\n2\na\n`, 'Write', {
    content: `new-secret-value\n${KEY}\n1\n2\nb\n`,
  });
  expect(lines.join('\n')).not.toMatch(/line-of|value/);
  expect(lines.at(-1)).toBe('A masked secret is added, changed or removed.');
});

test('there is no diff where it would not be the whole truth', ({ place }) => {
  const edit = { old_string: 'a', new_string: 'b' };
  expect(diffOf(place, 'a\n', 'Edit', edit)).toBeDefined();
  expect(diffOf(place, 'a\n', 'Edit', edit, () => false)).toBeUndefined();
  expect(diffOf(place, 'a\n', 'Edit', { ...edit, replaceAll: true })).toBeUndefined();
  for (const content of ['x\n', 'a a\n', 'a\0', `a${'\n'.repeat(2 ** 20)}`])
    expect(diffOf(place, content, 'Edit', edit)).toBeUndefined();
});

test('whatever is written, each row is marked and holds no control', ({ place }) => {
  const isClean = (content) =>
    diffOf(place, 'old text\n', 'Write', { content }).every((row) => /^(@@|[-+ \\]) \P{Cc}*$/u.test(row));
  fc.assert(fc.property(fc.string({ unit: 'binary-ascii' }), isClean), { seed: 5, numRuns: 100 });
});
