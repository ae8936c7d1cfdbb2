import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createSampler, createWordFinder } from '../../src/text/find-words.ts';
import { createMask, MASK } from '../../src/text/mask.ts';

test('exactly the characters that belong to no secret show, wherever the text is cut', () => {
  const textOf = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('A', 'B', '.'), minLength, maxLength, size: 'max' });
  const cuts = fc.tuple(fc.nat(40), fc.nat(40)).map((pair) => pair.sort((a, b) => a - b));
  const property = fc.property(
    fc.array(textOf(2, 4), { maxLength: 4 }),
    textOf(40, 40),
    cuts,
    (secrets, text, [start, end]) => {
      const isSecret = (at) =>
        secrets.some((secret) => [...secret].some((_, back) => back <= at && text.startsWith(secret, at - back)));
      const plain = [...text].filter((_, at) => at >= start && at < end && !isSecret(at)).join('');
      const mask = createMask(secrets);
      expect(mask.hide(text, start, end).replaceAll(MASK, '')).toBe(plain);
      // Much text is searched in another way.
      const words = [...new Set(secrets)].map((secret) => [secret, secret]);
      const placesBy = (find) => {
        const places = [];
        find(text, (...place) => places.push(place.join()));
        return places.sort();
      };
      expect(placesBy(createSampler(words, 0))).toEqual(placesBy(createWordFinder(words)));
    },
  );
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test('a secret of any length is masked whole', () => {
  const secret = Array.from({ length: 30_000 }, (_, at) => at).join('');
  expect(createMask([secret, 'another secret']).hide(`a ${secret} b`)).toBe(`a ${MASK} b`);
});

test('codes and control characters inside a secret do not hide it, wherever the text is cut', () => {
  const secret = 'ABCDEFGHIJKL';
  const code = fc.constantFrom('', '', '\x1b[01;31m\x1b[k', '\x1b(0', '\x1b]8;;x\x07', '\0', '\b');
  const property = fc.property(fc.array(code, { minLength: 12, maxLength: 12 }), fc.nat(150), (codes, cut) => {
    const text = `<${[...secret].map((letter, at) => codes[at] + letter).join('')}>`;
    const mask = createMask([secret]);
    expect(mask.hide(text)).toBe(`<${codes[0]}${MASK}>`);
    expect(mask.hide(text, 0, cut) + mask.hide(text, cut)).not.toMatch(/[A-L]/);
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});
