import fc from 'fast-check';
import { lines } from './setup.ts';

/** Seeded scripts over the files of `furnish`. `more` are further simple commands. GRAMMAR_RUNS asks for more scripts. */
export function generateScripts(count, more = []) {
  const mostly = (usual, odd) =>
    fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...usual) }, { weight: 1, arbitrary: fc.constantFrom(...odd) });
  const word = mostly(
    ['a.txt', '"b.txt"', 'sub', '*.txt', '.', 'sub/../a.txt', '../a.txt', 'c.txt'],
    lines(String.raw`..  ¦  links/*  ¦  links/dir/  ¦  .*  ¦  {a,../a}.txt  ¦  .\./a.txt  ¦  $'\x2e./a.txt'  ¦  *  ¦  -om  ¦  .[.]/a.txt
      $(touch m)  ¦  "$PWD/../a.txt"  ¦  $f  ¦  "$f"  ¦  ~/../a.txt  ¦  links/dir/../a.txt  ¦  -delete  ¦  --output=m  ¦  #
      .?/a.txt  ¦  [.][.]/a.txt  ¦  link?/[f]ile  ¦  {,../}a.txt  ¦  "$(echo ../*)"  ¦  "$(echo '../*')"  ¦  $(echo '../*')`),
  );
  const program = mostly(
    ['cat', 'ls', 'cd', 'head -n 1', 'grep -r T', 'sort', 'echo', 'find', 'sed -n p', 'uniq'],
    [
      'grep -R T',
      'touch',
      'tee',
      'diff -rN sub',
      'sed -i p',
      'git diff a.txt',
      'false',
      'cd sub',
      'cd flags',
      'timeout 5 cat',
    ],
  );
  const redirect = mostly(['', '', '2>&1', '2>/dev/null'], ['>m', '>>a.txt', '<../a.txt', '<>m', '&>m', '<links/file']);
  const plain = fc.tuple(program, fc.array(word, { maxLength: 2 }), redirect).map((parts) => parts.flat().join(' '));
  const simple = more.length > 0 ? fc.oneof(plain, fc.constantFrom(...more)) : plain;
  const shape = fc.constantFrom(
    ...['A', 'A; B', 'A && B', 'A || B', 'A | B', 'A\nB', '(A); B', '{ A; }; B', '! A && B', 'cd sub && A; B'],
    ...['cd sub || A; B', 'if A; then B; fi', 'for f in a.txt ../a.txt; do A; done', 'false && cd sub; A'],
  );
  const script = fc
    .tuple(shape, simple, simple)
    .map(([text, A, B]) => text.replace(/[AB]/g, (name) => ({ A, B })[name]));
  return [...new Set(fc.sample(script, { seed: 7, numRuns: Number(process.env.GRAMMAR_RUNS ?? count) }))];
}
