import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Repetition } from '../../src/agent/repetition.ts';

const add = (repetition, word) => repetition.add([{ name: 'Bash', arguments: `{"command":"${word}"}` }], ['same']);

test('any short cycle is stuck by its tenth round, whatever came before', () => {
  const words = (maxLength) => fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength });
  const property = fc.property(words(8), words(4), (before, cycle) => {
    const repetition = new Repetition();
    const turns = [...before, ...Array(10).fill(cycle).flat()];
    expect(() => turns.map((word) => add(repetition, word))).toThrow('stuck');
  });
  fc.assert(property, { seed: 1 });
});

test('work that moves on between repeats is never stuck', () => {
  const repetition = new Repetition();
  for (let step = 0; step < 100; step++)
    expect(add(repetition, `edit-${step}`) ?? add(repetition, 'test')).toBeUndefined();
});
