import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { takeSnapshot } from '../../src/git/snapshot.ts';
import { createPlace } from '../support/place.ts';
import { gitIn } from '../support/spawn.ts';

// Byte strings: the last two are "é" in UTF-8 and in Latin-1.
const NAMES = ['a', 'b', 'with space', '-n', 'q"uo\\te', 'new\nline', 'tab\t', '*', ':x', '\xc3\xa9', '\xe9'];
const name = fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 2 }).map((steps) => steps.join('/'));
const text = fc.array(fc.constantFrom('one\n', 'two\r\n', 'end', ' \n', '-- x\n')).map((lines) => lines.join(''));
const content = fc.oneof(
  text,
  fc.uint8Array({ maxLength: 40 }).map((bytes) => `\0${Buffer.from(bytes).toString('latin1')}`),
);
const kind = fc.constantFrom('write', 'write', 'append', 'delete', 'rename', 'chmod', 'link', 'stage', 'commit');
const steps = fc.array(fc.record({ kind, name, content, pick: fc.nat() }), { minLength: 4, maxLength: 10 });

const at = (root, file) => Buffer.from(`${root}/${file}`, 'latin1');

function listTree(root, folder = '') {
  return fs
    .readdirSync(at(root, folder), 'latin1')
    .sort()
    .flatMap((each) => {
      const file = folder + each;
      const stats = fs.lstatSync(at(root, file));
      if (stats.isDirectory()) return each === '.git' ? [] : listTree(root, `${file}/`);
      if (stats.isSymbolicLink()) return { file, link: fs.readlinkSync(at(root, file), 'latin1') };
      return { file, isExecutable: Boolean(stats.mode & 0o100), content: fs.readFileSync(at(root, file), 'latin1') };
    });
}

function act({ cwd, sh }, { kind, name, content, pick }) {
  const files = listTree(cwd).filter((entry) => !entry.link || kind === 'delete');
  const old = files[pick % files.length]?.file;
  const makeRoom = () => {
    const folder = name.split('/').slice(0, -1)[0];
    if (folder && !fs.lstatSync(at(cwd, folder), { throwIfNoEntry: false })?.isDirectory()) {
      fs.rmSync(at(cwd, folder), { force: true });
      fs.mkdirSync(at(cwd, folder));
    }
    fs.rmSync(at(cwd, name), { recursive: true, force: true });
    return at(cwd, name);
  };
  if (kind === 'stage') sh('git add -A');
  else if (kind === 'commit') sh('git add -A; git commit -q --allow-empty -m step');
  else if (kind === 'link') fs.symlinkSync('nowhere', makeRoom());
  else if (kind === 'write' || !old) fs.writeFileSync(makeRoom(), content, 'latin1');
  else if (kind === 'append') fs.appendFileSync(at(cwd, old), content, 'latin1');
  else if (kind === 'delete') fs.unlinkSync(at(cwd, old));
  else if (kind === 'chmod') fs.chmodSync(at(cwd, old), fs.statSync(at(cwd, old)).mode ^ 0o111);
  else {
    fs.renameSync(at(cwd, old), `${cwd}/../moving`);
    fs.renameSync(`${cwd}/../moving`, makeRoom());
  }
}

test('git apply turns the starting tree into the final one, whatever was done', async () => {
  const property = fc.asyncProperty(steps, steps, steps, async (committed, dirty, run) => {
    const place = createPlace();
    try {
      for (const step of [...committed, { kind: 'commit' }, ...dirty]) act(place, step);
      place.sh('cp -a . ../copy');
      const snapshot = await takeSnapshot({
        git: gitIn(place),
        root: place.cwd,
        store: place.at('../store'),
        leavesOut: () => false,
      });
      for (const step of run) act(place, step);
      await (await snapshot.changes()).writePatch(place.at('../patch'));
      // A patch cannot speak of empty folders, and one of them may stand where a file is to go.
      place.sh('cd ../copy; find . -path "./.git*" -o -type d -empty -delete; git apply --allow-empty ../patch');
      expect(listTree(place.at('../copy'))).toEqual(listTree(place.cwd));
    } finally {
      place.remove();
    }
  });
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 20), endOnFailure: true });
}, 600_000);
