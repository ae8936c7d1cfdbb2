import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { toolsIn } from './tools.ts';

test.for([
  [{ '-i': 'true', glob: 'a.*' }, 'a.js:2:Needle'],
  [{ '-i': true, '-C': 1, '-n': true, type: 'js' }, 'a.js-1-before\na.js:2:Needle\na.js-3-after'],
  [{ pattern: 'Needle', context: '1', '-B': 0 }, 'a.js:2:Needle\na.js-3-after'],
  [{ '-i': true, output_mode: 'FILES_WITH_MATCHES' }, 'a.js\nb.py'],
  [{ '-i': true, output_mode: 'count' }, 'a.js:1\nb.py:3'],
  [{ offset: 1, head_limit: 1 }, 'b.py:2:needle 2\n[There are more. Narrow the pattern or the path to see them.]'],
  [{ offset: 1, head_limit: 0 }, 'b.py:2:needle 2\nb.py:3:needle 3'],
  [{ pattern: 'before.*Needle', multiline: true }, 'a.js:1:before\na.js:2:Needle'],
])("Grep takes Claude Code's arguments: %j", async ([input, expected], { place }) => {
  place.write('a.js', 'before\r\nNeedle\r\nafter\r\n');
  place.write('b.py', 'needle 1\nneedle 2\nneedle 3\n');
  place.write('hidden.js', 'needle\n');
  const { call } = toolsIn(place, { mayRead: (file) => !file.endsWith('hidden.js') });
  expect(await call('Grep', { pattern: 'needle', ...input })).toBe(expected);
});
