import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileGlobs } from '../../src/text/glob.ts';
import { escapeGlob, hasWildcard, unescapeGlob } from '../../src/text/glob-syntax.ts';

test.for([
  ['**/(admin)/**', 'web/(admin)/page.tsx', 'web/admin/page.tsx'],
  ['*(1).txt', 'notes (1).txt', '1.txt'],
  ['app/(.)photo/*', 'app/(.)photo/a', 'app/xphoto/a'],
  ['web/[lang]/*', 'web/[lang]/a', 'web/lang/a'],
  ['web/[lang]/*', 'web/l/a', 'web/x/a'],
  ['**/[...slug]/**', 'a/[...slug]/b', 'a/slug/b'],
  ['**/[[...slug]].ts', 'a/[[...slug]].ts', 'a/s].ts'],
  ['[user-id]/+page.*', '[user-id]/+page.ts', 'u/+page.ts'],
  ['[id]+[x]', '[id]+[x]', 'iix'],
  ['v[0-9].[!a]', 'v1.b', 'v1.a'],
  ['[[:digit:]]x', '1x', 'ax'],
  ['*.@(js|ts)', 'a.ts', 'a.py'],
  ['{(a),[b]}/*', '[b]/x', 'a/x'],
  ['{{name}}/*', '{{name}}/x', 'name/x'],
  ['$a/"b"*', '$a/"b"', '$a/b'],
])('%s matches %s and not %s', ([glob, yes, no]) => {
  expect([yes, no].map(compileGlobs([glob]))).toEqual([true, false]);
});

test('a wildcard takes dotfiles unless told otherwise', () => {
  expect(compileGlobs(['*'])('.env')).toBe(true);
  expect(compileGlobs(['*'], { skipsDotfiles: true })('.env')).toBe(false);
});

const nameOf = (signs) =>
  fc.string({ unit: fc.constantFrom(...signs), minLength: 1, maxLength: 8 }).filter((name) => !/^\.+$/.test(name));

test('a name with any brackets and parentheses matches itself, at any depth', () => {
  const property = fc.property(nameOf('az-.[]()+@!$^ é'), (name) =>
    compileGlobs([`**/${name}/*.ts`])(`a/${name}/b.ts`),
  );
  fc.assert(property, { seed: 15, numRuns: 3000 });
});

test('an escaped name matches itself alone', () => {
  const name = nameOf('a.*?{},|[]()+@!');
  const property = fc.property(name, name, (one, other) => {
    const glob = escapeGlob(one);
    expect([hasWildcard(glob), unescapeGlob(glob)]).toEqual([false, one]);
    expect([one, other].map((each) => compileGlobs([`*/${glob}`])(`a/${each}`))).toEqual([true, one === other]);
  });
  fc.assert(property, { seed: 15, numRuns: 1000 });
});
