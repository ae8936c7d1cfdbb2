import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { toolsIn } from './tools.ts';

const mayRead = (file) => !file.includes('private');
const SOURCE = 'import x from "x";\n\nfunction total(items) {\n  return items.reduce(addUp, 0);\n}\n';

test('Read of a folder lists what may be read, in pages', async ({ place }) => {
  place.sh('mkdir src; touch a b private');
  const { call } = toolsIn(place, { mayRead });
  expect(await call('Read', { file_path: '.' })).toContain(
    '[A folder with 3 names:]\na\nb\nsrc/\n[These are only names.',
  );
  expect(await call('Read', { file_path: '.', offset: 2, limit: 1 })).toMatch(/\nb\n.*offset 3/);
});

test('a slip in a path is answered with the right one, unless that may not be read', async ({ place }) => {
  place.sh('mkdir src; touch src/licences.csv private.txt');
  const read = (file_path) => toolsIn(place, { mayRead }).call('Read', { file_path });
  await expect(read('src/licenses.csv')).rejects.toThrow('Did you mean src/licences.csv?');
  await expect(read('/elsewhere/src/licences.csv')).rejects.toThrow('Did you mean src/licences.csv?');
  await expect(read('privat.txt')).rejects.toThrow('does not exist. Use Glob');
});

test('a failed Edit shows the nearest match, if there is one and it may be read', async ({ place }) => {
  const failure = (file_path, old_string) => {
    place.write(file_path, SOURCE);
    return toolsIn(place, { mayRead })
      .call('Edit', { file_path, old_string, new_string: '' })
      .catch(({ message }) => message);
  };
  const slip = 'function total(list) {\n    return list.reduce(addUp, 0);';
  expect(await failure('a.js', slip)).toMatch(
    /is:\n3\tfunction total\(items\) \{\n4\t {2}return items.reduce\(addUp, 0\);$/,
  );
  expect(await failure('a.js', 'something else entirely')).not.toContain('nearest');
  expect(await failure('private.js', slip)).not.toContain('nearest');
});
