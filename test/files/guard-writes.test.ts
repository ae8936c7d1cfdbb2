import fs from 'node:fs';
import { expect } from 'vitest';
import { guardWrites } from '../../src/files/guard-writes.ts';
import { test } from '../support/place.ts';
import { gitIn } from '../support/spawn.ts';
import { toolsIn } from './tools.ts';

function agentsIn(place) {
  const deps = { settings: place, workspace: place.home, git: gitIn(place), emit() {}, mayRead: () => true };
  const { tools } = guardWrites(toolsIn(place).tools, deps);
  const { signal } = new AbortController();
  return ['main', 'task-1'].map((agent) => {
    const call = (name, input) =>
      tools
        .find(({ spec }) => spec.name === name)
        .prepare({ file_path: 'f', ...input })
        .run({ agent, signal })
        .then(
          ({ text }) => text,
          ({ message }) => message,
        );
    return {
      read: (range) => call('Read', range),
      write: (content) => call('Write', { content }),
      edit: (old_string, new_string) => call('Edit', { old_string, new_string }),
    };
  });
}

test('a Write needs all of a file that was read in part, as it is now', async ({ place }) => {
  const [main] = agentsIn(place);
  place.write('f', `a\nb\n${'c'.repeat(1000)}\n`);
  await main.read({ limit: 1 });
  expect(await main.write('x')).toContain('only a part');
  await main.read({ offset: 2 });
  place.write('f', 'a\nB\nc\n');
  expect(await main.write('x')).toContain('has changed');
  await main.read();
  await main.edit('a', 'A');
  place.sh('touch f');
  expect(await main.write('x')).toContain('Replaced');
  expect(await main.write('y')).toContain('Replaced');
});

test("no Write undoes another agent's change, even at the same moment", async ({ place }) => {
  const [main, helper] = agentsIn(place);
  const [first, second] = await Promise.all([main.write('one\ntwo\n'), helper.write('other')]);
  expect([first, second]).toEqual([expect.stringContaining('Created'), expect.stringContaining('another agent')]);
  await helper.edit('two', '2');
  expect(await helper.write('other')).toContain('not replaced');
  expect(await main.write('other')).toContain('has changed');
  expect(place.read('f')).toBe('one\n2\n');
});

test.for([
  ['untracked', 'echo work >f', ['work\n']],
  ['changed', 'echo old >f; git add f; echo work >f', ['work\n']],
  ['outside git', 'rm -r .git; echo work >f', ['work\n']],
  ['in the index', 'echo work >f; git add f', []],
])('only what git could not restore is kept: %s', async ([, before, kept], { place }) => {
  const [main] = agentsIn(place);
  place.sh(before);
  await main.write('one');
  await main.write('two');
  const folder = `${place.home}/replaced`;
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  expect(names.map((name) => place.read(`${folder}/${name}`))).toEqual(kept);
});
