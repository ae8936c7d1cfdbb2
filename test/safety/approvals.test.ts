import { expect } from 'vitest';
import { LIST_IN_BRIEF } from '../../src/safety/briefing.ts';
import { LIST } from '../../src/safety/commands/list.ts';
import { MASK } from '../../src/text/mask.ts';
import { test } from '../support/place.ts';
import { approvalsOf, furnish } from './setup.ts';

test('a malformed rule is an error, and a rule for a missing tool a warning', async ({ place }) => {
  for (const rule of ['Bash(npm', 'Bash()', 'Bash(a)b', 'Agent(x)']) {
    await expect(approvalsOf(place, { disallowedTools: [rule] })).rejects.toThrow(rule);
  }
  const { warnings } = await approvalsOf(place, { allowedTools: ['WebFetch(domain:x), mcp__db', ''] });
  expect(warnings).toEqual([expect.stringContaining('WebFetch')]);
});

test('Edit covers the folder, but not where links lead, .git, protected files or masks', async ({ place }) => {
  furnish(place);
  place.sh('ln -s ../outside/new dangling');
  const approvals = await approvalsOf(place, { allowedTools: ['Edit'] });
  const write = (writes, content = '') => approvals.judge('Write', { writes, content });
  expect((await write('new/file')).kind).toBe('allow');
  expect(await write('locked.txt')).toMatchObject({ cause: 'protected' });
  expect(await write('a.txt', MASK)).toMatchObject({ cause: 'mask' });
  for (const file of ['links/file', 'dangling', '.git/hooks/pre-commit', '../odd [a] (b), c ']) {
    const verdict = await write(file);
    expect(verdict.kind, file).toBe('ask');
    approvals.allow(verdict.rule);
    expect((await write(file)).kind, verdict.rule).toBe('allow');
  }
});

test.for(['secrets/**', './secrets', 'secrets/', '/secrets/*', '.k*', '**/.key'])(
  'Read(%s) hides a dotfile',
  async (pattern, { place }) => {
    const { mayRead } = await approvalsOf(place, { disallowedTools: [`Read(${pattern})`] });
    expect(['secrets/.key', 'secrets2/a'].map(place.at).map(mayRead)).toEqual([false, true]);
  },
);

test('an MCP tool needs a rule for itself or its server', async ({ place }) => {
  const kinds = [];
  for (const rule of ['mcp__d', 'mcp__db', 'mcp__db__*', 'mcp__db__query']) {
    const approvals = await approvalsOf(place, { allowedTools: [rule] });
    kinds.push((await approvals.judge('mcp__db__query', { external: true })).kind);
  }
  expect(kinds).toEqual(['ask', 'allow', 'allow', 'allow']);
});

test.for(['mcp__My.DB', 'mcp__my_db', 'mcp__my.db__*'])('%s denies the tools of My.DB', async (rule, { place }) => {
  const approvals = await approvalsOf(place, { mode: 'auto', disallowedTools: [rule] });
  expect((await approvals.judge('mcp__My_DB__query', { external: true })).kind).toBe('deny');
});

test('the briefing is short, and names only what is listed', async ({ place }) => {
  const approvals = await approvalsOf(place, { allowedTools: Array(99).fill('Bash(make:*)') });
  expect(approvals.briefing().length).toBeLessThan(900);
  const known = new Set([...LIST.keys()].flatMap((name) => name.split(' ')));
  const words = LIST_IN_BRIEF.replace(/\(.*?\)/g, '').split(/[ ;/]+/);
  expect(words.filter((word) => !known.has(word))).toEqual([]);
});
