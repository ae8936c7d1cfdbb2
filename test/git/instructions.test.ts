import { expect } from 'vitest';
import { readInstructions } from '../../src/git/instructions.ts';
import { test } from '../support/place.ts';
import { gitIn } from '../support/spawn.ts';

const COMMIT = 'git add -A; git commit -qm more';

const read = async (place, settings) =>
  (await readInstructions(settings, gitIn(place))).replace(/^The project's own instructions:\s+/, '');

test('instructions come from the root down, AGENTS.md before CLAUDE.md', async ({ place }) => {
  place.write('../AGENTS.md', 'above');
  place.write('AGENTS.md', '\ufeffroot\r\nrules\r\n');
  place.write('CLAUDE.md', 'passed over');
  place.write('é/claude.md', Buffer.from('\ufeffmiddle', 'utf16le'));
  place.write('é/b/AGENTS.md', 'near');
  place.write('é/b/c/AGENTS.md', 'below');
  place.sh(COMMIT);
  const expected = '# AGENTS.md\n\nroot\nrules\n\n# é/claude.md\n\nmiddle\n\n# é/b/AGENTS.md\n\nnear';
  const cwd = place.at('é/b');
  expect(await read(place, { cwd })).toBe(expected);
  place.write('AGENTS.md', 'changed since');
  expect(await read(place, { cwd, instructionsFrom: 'main' })).toBe(expected);
  expect(await read(place, { cwd, instructionsFrom: 'none' })).toBe('');
  expect(await read(place, { cwd, bare: true })).toBe('');
});

test.for([undefined, 'HEAD'])(
  'a link is followed only within the repository (%s)',
  async (instructionsFrom, { place }) => {
    place.sh(`echo private >../outside; echo shared >rules; mkdir -p a/b/AGENTS.md; echo private >.env
    ln -s ../outside AGENTS.md; ln -s .git/config CLAUDE.md; ln -s ../rules a/AGENTS.md; echo .env >.gitignore
    ln -s ../../.env a/b/CLAUDE.md; ${COMMIT}`);
    expect(await read(place, { cwd: place.at('a/b'), instructionsFrom })).toBe('# a/AGENTS.md\n\nshared');
  },
);

test('an unknown commit and a huge file are refused', async ({ place }) => {
  for (const instructionsFrom of ['nowhere', '--output=x']) {
    await expect(read(place, { cwd: place.cwd, instructionsFrom })).rejects.toThrow('is no commit');
  }
  place.write('AGENTS.md', 'x'.repeat(300_000));
  await expect(read(place, { cwd: place.cwd })).rejects.toThrow('over 256 KB');
});
