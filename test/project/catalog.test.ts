import fc from 'fast-check';
import { expect } from 'vitest';
import { shellWord } from '../../src/core/shell.ts';
import { parseDocument } from '../../src/project/front-matter.ts';
import { fillIn, splitArguments } from '../../src/project/skill-text.ts';
import { test } from '../support/place.ts';
import { commit, load, SOURCES } from './load.ts';

const skill = (description, more = '') => `---\ndescription: ${description}\n${more}---\nbody`;

test.for([
  ['description: Use when: the build fails, as in #12', 'Use when: the build fails, as in #12'],
  ['Description : "Quoted: yes"', 'Quoted: yes'],
  ['description: >-\n  folded\n  lines\nname: x', 'folded lines'],
  ['description: [beta] Does: this', '[beta] Does: this'],
  ['description: `code` first', '`code` first'],
  ['  name: x\n  description: indented', 'indented'],
  ['argument-hint: [a] [b]\n# a comment\n\ndescription: after', 'after'],
])('front matter as people write it: %j', async ([matter, description]) => {
  const document = await parseDocument(`\n--- \n${matter}\n---\nbody\n---\nmore`);
  expect([document.text('description'), document.body]).toEqual([description, 'body\n---\nmore']);
});

test.for([
  'tools: Read, Bash(git diff:*)',
  'tools: Read Bash(git diff:*) # why',
  'tools: [Read, "Bash(git diff:*)"]',
  'tools:\n- Read\n- Bash(git diff:*)',
])('a list as people write it: %j', async (matter) => {
  expect((await parseDocument(`---\n${matter}\n---`)).list('tools')).toEqual(['Read', 'Bash(git diff:*)']);
});

test.for(SOURCES)('skills, commands and helpers load, and a broken one is a warning (%s)', async (from, { place }) => {
  place.write('../home/.agents/skills/mine/SKILL.md', skill('from the home'));
  place.write('../home/.claude/skills/a/SKILL.md', skill('shadowed'));
  place.sh('mkdir .claude; ln -s ../.agents/skills .claude/skills');
  commit(place, {
    '.agents/skills/a/SKILL.md': `\ufeff${skill('first: of all').replaceAll('\n', '\r\n')}`,
    '.agents/skills/group/b/skill.md': skill('secret', 'disable-model-invocation: true\n'),
    '.agents/skills/open/SKILL.md': '---\nname: open\nbody',
    '.agents/skills/quote/SKILL.md': '---\nname: [oops\n---\nbody',
    '.agents/skills/flat.md': skill('in the wrong place'),
    '.claude/commands/git/pr.md': 'Open a request',
    '.claude/agents/README.md': '# Our helpers',
    '.claude/agents/r.md': '---\nname: reviewer\ndescription: Reviews\ntools: Read\nmodel: opus\n---\nBe strict.',
  });
  const { skills, helpers, warnings, passedOver } = await load(place, { instructionsFrom: from });
  expect(skills.all.map(({ name }) => name)).toEqual(['a', 'b', 'git:pr', 'mine']);
  expect(skills.listing().split('\n').slice(1)).toEqual(['- a: first: of all', '- mine: from the home']);
  expect(skills.find('PR').name).toBe('git:pr');
  expect(helpers).toMatchObject([{ name: 'reviewer', tools: ['Read'], prompt: 'Be strict.' }]);
  expect(warnings.sort()).toEqual([
    '.agents/skills/open/SKILL.md was not loaded. Its front matter has no closing ---.',
    '.agents/skills/quote/SKILL.md was not loaded. In its front matter, name lacks a closing ].',
  ]);
  expect(passedOver.join('\n')).toMatch(/~\/.claude\/skills\/a\/SKILL.md: The name a is taken/);
  expect(passedOver.join('\n')).toMatch(/flat.md: A skill is a folder/);
  expect(passedOver.join('\n')).toMatch(/model in .claude\/agents\/r.md/);
});

test('500 skills fit in a bounded listing that names them all', async ({ place }) => {
  const files = Array.from({ length: 500 }, (_, n) => [
    `.claude/skills/skill-${n}/SKILL.md`,
    skill(`${n} word`.repeat(99)),
  ]);
  commit(place, Object.fromEntries(files));
  const listing = (await load(place, { instructionsFrom: 'HEAD' })).skills.listing();
  expect(listing.match(/^- skill-/gm)).toHaveLength(500);
  expect(listing.length).toBeLessThan(21_000);
});

test("the checkout's deny rules count from their folder, and a file that may hide one must parse", async ({
  place,
}) => {
  const deny = ['Read(/private/**)', 'Edit(*.lock)', 'Bash(rm', 'WebSearch', 'WebFetch(domain:a.test)', 'Task(x)'];
  commit(place, {
    '.claude/settings.json': JSON.stringify({ Permissions: { Deny: deny, allow: ['Bash'] } }),
    'sub/a': '',
  });
  const { settings, warnings } = await load(place, { cwd: place.at('sub') });
  expect(settings.allowedTools).toBeUndefined();
  expect(settings.disallowedTools).toEqual([
    ...['Read(/private/**)', `Read(/${place.cwd}/private/**)`],
    ...['Edit(*.lock)', `Edit(/${place.cwd}/**/*.lock)`],
  ]);
  expect(warnings).toEqual([expect.stringContaining('"Bash(rm" in .claude/settings.json')]);
  expect((await load(place, { allowHost: '*.test' })).settings.disallowedTools).toContain('WebFetch(domain:a.test)');
  place.write('.claude/settings.json', '{ "permissions": { "deny": ["Read(a)" }');
  await expect(load(place)).rejects.toThrow('Its deny rules cannot be kept');
  expect((await load(place, { instructionsFrom: 'HEAD' })).settings.disallowedTools).toContain('Edit(*.lock)');
});

test('arguments are filled in as Claude Code does it', () => {
  const fill = (body, given) => fillIn(body, given, ['issue', 'branch', 'none'], { CLAUDE_SKILL_DIR: '/s' });
  expect(fill('$0|$ARGUMENTS[1]|$5|$branch|$none|$HOME|${CLAUDE_SKILL_DIR}', '12 "a b"')).toBe(
    '12|a b|$5|a b||$HOME|/s',
  );
  expect(fill('<$ARGUMENTS>', "don't $0 $& $ARGUMENTS")).toBe("<don't $0 $& $ARGUMENTS>");
  expect([fill('plain', 'x y'), fill('plain', '')]).toEqual(['plain\n\nARGUMENTS: x y', 'plain']);
  const roundTrip = fc.property(fc.array(fc.string()), (words) => {
    expect(splitArguments(words.map(shellWord).join(' '))).toEqual(words);
  });
  fc.assert(roundTrip, { seed: 21 });
});
