import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { BIN, test } from '../support/place.ts';
import { bash, say, turns } from '../support/script.ts';

const FOLDER = `boldcreate-code-${process.getuid()}`;

/** A copy of the command, with a temporary folder of its own. */
function install(place) {
  place.sh(`mkdir ../app ../tmp && cp -r ${path.join(BIN, '../..')}/{bin,dist,package.json} ../app`);
  const folder = place.at(`../tmp/${FOLDER}`);
  const stored = () => fs.readdirSync(folder).map((name) => path.join(folder, name));
  const help = (variables = '') => place.sh(`TMPDIR=${place.root}/tmp ${variables} ../app/bin/boldcreate.js --help`);
  return { folder, stored, help, inodes: () => stored().map((file) => fs.statSync(file).ino) };
}

test('the first start stores bytecode, and the next takes it as it is', ({ place }) => {
  const { help, inodes } = install(place);
  const text = help();
  const first = inodes();
  expect(first.length).toBeGreaterThan(1);
  expect(help()).toBe(text);
  expect(inodes()).toEqual(first);
});

test('a bundle that changed, though not in length, is compiled again', ({ place }) => {
  const { help } = install(place);
  expect(help()).toContain('Usage');
  place.sh('sed -i s/Usage/Usaje/g ../app/dist/cli.cjs ../app/dist/cli/help.cjs');
  expect(help()).toContain('Usaje');
});

test('damaged bytecode is passed over and replaced', ({ place }) => {
  const { help, stored } = install(place);
  const text = help();
  const damaged = stored().map((file) => [file, fs.readFileSync(file).fill(0xff, 200)]);
  for (const [file, bytes] of damaged) fs.writeFileSync(file, bytes);
  expect(help()).toBe(text);
  for (const [file, bytes] of damaged) expect(fs.readFileSync(file).equals(bytes)).toBe(false);
});

test('nothing is kept in a folder that others may write to, or where caching is turned off', ({ place }) => {
  const { help, folder, stored } = install(place);
  help('NODE_DISABLE_COMPILE_CACHE=1');
  expect(fs.existsSync(folder)).toBe(false);
  place.sh(`mkdir -m 777 ${folder}`);
  expect(help()).toContain('Usage');
  expect(stored()).toEqual([]);
});

test('a sandboxed command cannot write to the cache, even where it lies in the working folder', async ({ place }) => {
  const script = turns(bash(`touch mine ${FOLDER}/mine; true`), say('done'));
  await place.run(script, { args: ['--sandbox'], env: { TMPDIR: place.cwd } });
  expect([place.exists('mine'), place.exists(FOLDER), place.exists(`${FOLDER}/mine`)]).toEqual([true, true, false]);
});
