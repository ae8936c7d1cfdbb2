import fc from 'fast-check';
import { expect } from 'vitest';
import { createMask, MASK } from '../../src/text/mask.ts';
import { asOnTerminal, readAsOnTerminal } from '../../src/text/terminal.ts';
import { test } from '../support/place.ts';

test.each([
  ['\x1b[32m\x1b[1mPASS\x1b[0m\ta\r\n', 'PASS\ta\n'],
  ['at 1%\rat 50%\rat 100%\ndone', 'at 100%\ndone'],
  ['a long line\r\x1b[Kshort', 'short'],
  ['a long line\x1b[2K\x1b[1Gshort', 'short'],
  ['wait |\b/\b-\bok', 'wait ok'],
  ['kept\na: 1%\nb: 1%\n\x1b[2A\x1b[Ja: 9%\nb: 7%\n', 'kept\na: 9%\nb: 7%\n'],
  ['earlier\n\x1b[2J\x1b[Hlater', 'earlier\nlater'],
  ['\x1b]8;;http://a\x07link\x1b]8;;\x07 😀\b!', 'link !'],
])('%j shows as %j', (output, shown) => {
  expect(asOnTerminal(output)).toBe(shown);
});

test('no code is left in any output, and none makes it grow without bound', () => {
  const code = fc
    .tuple(fc.nat(1e9), fc.constantFrom(...'ABCDEFGJKm'))
    .map(([count, letter]) => `\x1b[${count}${letter}`);
  const pieces = fc.array(fc.oneof(code, fc.constantFrom('\r', '\n', '\b', '\x1b', '\x1b[K', '😀', 'text')));
  const property = fc.property(pieces, (each) => {
    const shown = asOnTerminal(each.join(''));
    expect([...shown].filter((character) => '\r\b\x1b'.includes(character))).toEqual([]);
    expect(shown.isWellFormed()).toBe(true);
    expect(shown.length).toBeLessThanOrEqual(205 * each.length);
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

test('sizes count what is left to see, and a secret that is half overwritten does not show', ({ place }) => {
  const secret = 'token-5f1c0a77e2b94d36';
  const excerpt = (log) => {
    place.write('log', log);
    return readAsOnTerminal(place.at('log'), { whole: 100, head: 20, tail: 20 }, createMask([secret]));
  };
  expect(excerpt(`${'\rfetching'.repeat(20_000)}\nend`)).toMatchObject({ text: 'fetching\nend', isWhole: true });
  expect(excerpt(`start\n${'\rfetching'.repeat(100_000)}\nend`).text).toBe('start\nfetching\n[… cut …]\nfetching\nend');
  expect(excerpt(`${secret}\rX`).text).toBe(`X${MASK.slice(1)}`);
});
