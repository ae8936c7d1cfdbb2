import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { dropComments, findImports } from '../../src/project/imports.ts';
import { test } from '../support/place.ts';
import { commit, load, SOURCES } from './load.ts';

test('instructions come from the root down, each text once', async ({ place }) => {
  commit(place, {
    '../AGENTS.md': 'above',
    'AGENTS.md': '\ufeffroot\r\nrules\r\n',
    'CLAUDE.md': 'root\nrules',
    '.claude/CLAUDE.md': '<!-- a note\nto ourselves -->\nhidden',
    'é/claude.md': Buffer.from('\ufeffmiddle', 'utf16le'),
    'é/b/AGENTS.md': 'near',
    'é/b/c/AGENTS.md': 'below',
  });
  const expected =
    "The project's own instructions:\n\n# AGENTS.md\n\nroot\nrules\n\n# .claude/CLAUDE.md\n\nhidden\n\n" +
    '# é/claude.md\n\nmiddle\n\n# é/b/AGENTS.md\n\nnear';
  const prompt = async (flags) => (await load(place, { cwd: place.at('é/b'), ...flags })).prompt;
  expect(await prompt({})).toBe(expected);
  place.write('AGENTS.md', 'changed since');
  expect(await prompt({ instructionsFrom: 'main' })).toBe(expected);
  for (const flags of [{ instructionsFrom: 'none' }, { bare: 'true' }, { settingSources: 'user' }]) {
    expect(await prompt(flags)).toBe('');
  }
});

describe.for(SOURCES)('from %s', (instructionsFrom) => {
  test('no link or import leaves the repository, or reaches a secret or a denied file', async ({ place }) => {
    place.sh(`mkdir -p ../out/x a/b/AGENTS.md .claude; echo PRIVATE | tee ../outside .env ../out/x/SKILL.md >../out/r.md
    ln -s ../outside AGENTS.md; ln -s .git/config CLAUDE.md; ln -s ../rules a/AGENTS.md; ln -s ../../.env a/b/CLAUDE.md
    ln -s ../../out .claude/rules; ln -s ../../out .claude/skills; ln -s loop loop; ln -s denied/a.md link.md`);
    commit(place, {
      rules: `shared @../outside @${place.root}/outside @~/.gitconfig @.env @.git/config @loop @denied/a.md @link.md`,
      'denied/a.md': 'PRIVATE',
      '.claude/settings.json': '{ "permissions": { "deny": ["Read(./denied/**)"] } }',
    });
    const { prompt, files, warnings, skills } = await load(place, { cwd: place.at('a/b'), instructionsFrom });
    expect([files, skills]).toEqual([['a/AGENTS.md'], undefined]);
    expect(prompt).not.toContain('PRIVATE');
    expect(warnings).toContain('AGENTS.md was not loaded. It leads out of the repository.');
    expect(warnings).toContain('@link.md in a/AGENTS.md was not loaded. A rule denies reading it.');
  });

  test('imports count from their file, end at a cycle and go four deep', async ({ place }) => {
    const chain = [1, 2, 3, 4, 5].map((n) => [`docs/${n}.md`, `step ${n} @${n + 1}.md @../CLAUDE.md`]);
    commit(place, {
      'CLAUDE.md':
        'See @docs/1.md, (@my\\ notes.md#top) and @gone.md. Ask @alice or a@b.md.\n`@code.md`\n```\n@code.md\n```',
      'my notes.md': 'notes',
      'code.md': 'not imported',
      ...Object.fromEntries(chain),
    });
    const { files, warnings } = await load(place, { instructionsFrom });
    expect(files).toEqual(['CLAUDE.md', 'docs/1.md', 'docs/2.md', 'docs/3.md', 'docs/4.md', 'my notes.md']);
    expect(warnings).toEqual([
      '@5.md in docs/4.md was not loaded. Imports go 4 files deep at most.',
      '@gone.md in CLAUDE.md was not loaded. There is no such file.',
    ]);
  });

  test('a subfolder and a rule with paths wait for work there', async ({ place }) => {
    commit(place, {
      '.claude/rules/deep/always.md': 'always',
      '.claude/rules/ts.md': '---\npaths: **/*.{ts,tsx}, docs/**\n---\ntypes',
      'web/AGENTS.md': 'web',
      'node_modules/x/AGENTS.md': 'a stranger',
    });
    const { files, instructions } = await load(place, { instructionsFrom });
    const at = async (file) => (await instructions.at(place.at(file))).map(({ text }) => text);
    expect(files).toEqual(['.claude/rules/deep/always.md']);
    expect(await at('web/new/a.tsx')).toEqual(['web', 'types']);
    expect([await at('node_modules/x/a.js'), await at('../web/a.ts'), await at('a.js')]).toEqual([[], [], []]);
  });
});

test('an unknown commit and huge instructions are refused, and a huge import is a warning', async ({ place }) => {
  for (const instructionsFrom of ['nowhere', '--output=x']) {
    await expect(load(place, { instructionsFrom })).rejects.toThrow('is no commit');
  }
  commit(place, { 'CLAUDE.md': '@big.json', 'big.json': 'x'.repeat(300_000) });
  expect((await load(place, { instructionsFrom: 'HEAD' })).warnings[0]).toContain('big.json is over 256 KB');
  place.write('AGENTS.md', 'x'.repeat(300_000));
  await expect(load(place)).rejects.toThrow('over 256 KB');
});

test('nothing in a fence is imported or dropped', () => {
  const piece = fc.constantFrom('@a.md', '<!--', '-->', '```', '~~~', '`', '\n', ' ', 'word');
  const property = fc.property(fc.array(piece), (pieces) => {
    const fenced = `${'~'.repeat(200)}\n${pieces.join('')}\n${'~'.repeat(200)}`;
    expect(findImports(`${fenced}\n@after.md`)).toEqual(['after.md']);
    expect(dropComments(fenced)).toBe(fenced);
  });
  fc.assert(property, { seed: 21 });
});
