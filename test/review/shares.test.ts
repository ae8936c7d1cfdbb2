import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FileLines } from '../../src/checks/file-lines.ts';
import { divide } from '../../src/review/shares.ts';

const text = fc.string({ unit: fc.constantFrom('a', '\n', '\n@@', '😀', ' '), maxLength: 400, size: 'max' });

test('shares hold every character of every file once, in order and within their size', () => {
  const property = fc.property(fc.array(text), fc.integer({ min: 4, max: 200 }), (texts, size) => {
    const shares = divide(
      texts.map((each, index) => ({ index, heading: 'h', text: each })),
      size,
    );
    const byFile = texts.map((_, at) => shares.flat().filter(({ index }) => index === at));
    expect(byFile.map((pieces) => pieces.length > 0 && pieces.map((each) => each.text).join(''))).toEqual(texts);
    expect(shares.flat().every((each) => each.text.isWellFormed())).toBe(true);
    for (const share of shares) expect([...share.map((each) => each.text).join('')].length).toBeLessThanOrEqual(size);
  });
  fc.assert(property, { seed: 1 });
});

test('the lines of a text, asked for in any order, are those that splitting it gives', () => {
  const property = fc.property(text, fc.array(fc.integer({ min: 1, max: 200 })), (whole, asked) => {
    const [lines, plain] = [new FileLines(whole), whole.replace(/\n$/, '').split('\n')];
    for (const line of asked) {
      expect(lines.slice(line, line + 2)).toEqual(plain.slice(line - 1, line + 2));
      const same = plain.slice(0, line).filter((each) => each.trim() === plain[line - 1]?.trim());
      if (line <= plain.length) expect(lines.anchor(line)).toBe(`${same.length} ${plain[line - 1].trim()}`);
    }
  });
  fc.assert(property, { seed: 1 });
});
