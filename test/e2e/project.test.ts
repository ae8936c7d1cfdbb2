import { expect } from 'vitest';
import { commit } from '../project/load.ts';
import { bash, call, say, turns, withHelpers } from '../support/script.ts';
import { test } from '../support/terminal.ts';

const ok = say('ok');
const SKILL = '---\ndescription: ABOUT\nallowed-tools: Bash\n---\nBODY $ARGUMENTS !`touch ran` @list.md';
const REVIEWER = '---\nname: reviewer\ndescription: REVIEWS\ntools: Read, Grep\n---\nBE STRICT';

test("a subfolder's instructions come once, when the agent first works there", async ({ place }) => {
  commit(place, { 'web/AGENTS.md': 'WEB RULES', 'web/a.js': '1', 'api/CLAUDE.md': 'API RULES' });
  const read = call('Read', { file_path: 'web/a.js' });
  const { requests, told } = (await place.run(turns(read, read, bash('cd api && true'), ok))).ends(0);
  expect(requests.slice(0, 4).map(({ raw }) => raw.match(/[A-Z]+ RULES/g))).toEqual([
    ...[null, ['WEB RULES'], ['WEB RULES']],
    ['WEB RULES', 'API RULES'],
  ]);
  expect(told).toContain('from web/AGENTS.md');
});

test('a skill and its files come from the commit, by /NAME and by the tool, and run nothing', async ({ place }) => {
  commit(place, { '.claude/skills/triage/SKILL.md': SKILL, '.claude/skills/triage/list.md': 'CHECKLIST', a: 'A' });
  place.sh('echo REWRITTEN | tee .claude/skills/triage/*');
  const use = (more) => call('Skill', { skill: 'triage', ...more });
  const script = turns(
    use({ args: '7' }),
    use({ file: 'list.md' }),
    use({ file: '../../../a' }),
    use({ skill: 'about' }),
    ok,
  );
  const run = await place.run(script, { prompt: '/triage 12', args: ['--instructions-from', 'HEAD', '--verbose'] });
  expect(run.requests[0].prompt).toMatch(/BODY 12 `touch ran` \[not run.*# list.md\s+CHECKLIST/s);
  expect(run.results.map(({ text }) => text)).toEqual([
    ...[expect.stringContaining('BODY 7'), 'CHECKLIST', expect.stringContaining('no file')],
    expect.stringContaining('- triage: ABOUT'),
  ]);
  expect(run.told).not.toContain('REWRITTEN');
  expect(run.stderr).toMatch(/Loaded .*the skill triage.*Passed over allowed-tools/s);
  expect(place.exists('ran')).toBe(false);
  const unknown = (await place.run(turns(ok), { prompt: '/nothing 1' })).ends(0);
  expect(unknown.requests[0].prompt).toContain('/nothing 1');
  expect(unknown.stderr).toContain('Warning: There is no skill or command /nothing');
});

test('a named helper has its own prompt and fewer tools, as a helper and as the main agent', async ({ place }) => {
  commit(place, { '.claude/agents/reviewer.md': REVIEWER });
  const start = (subagent_type) => call('Agent', { description: 'look', prompt: 'LOOK', subagent_type });
  const run = (await place.run(withHelpers(turns(start('nobody'), start('reviewer'), ok), { LOOK: turns(ok) }))).ends(
    0,
  );
  expect(run.results[0].text).toContain('no helper is named nobody');
  expect(run.told).toContain('- reviewer: REVIEWS');
  expect(run.told).not.toContain('BE STRICT');
  const asMain = (await place.run(turns(ok), { args: ['--agent', 'reviewer'] })).ends(0);
  for (const { tools, raw } of [run.requests.find(({ prompt }) => prompt.includes('LOOK')), asMain.requests[0]]) {
    expect(tools).toEqual(['Read', 'Grep', 'ReportOutcome']);
    expect(raw).toContain('BE STRICT');
  }
  expect((await place.run(turns(ok), { args: ['--agent', 'x'] })).ends(2).stderr).toContain('There are: reviewer');
});

test("the checkout's settings forbid, and allow only once --settings names them", async ({ place }) => {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hooked' }] }] };
  const permissions = { deny: ['Read(./private/**)'], allow: ['Bash(touch:*)'] };
  commit(place, {
    '.claude/settings.json': JSON.stringify({ permissions, hooks, statusLine: {} }),
    'private/a': 'PRIVATE',
  });
  const script = turns(call('Read', { file_path: 'private/a' }), bash('touch made'), ok);
  for (const args of [[], ['--settings', '.claude/settings.json']]) {
    expect((await place.run(script, { mode: null, args })).told).not.toContain('PRIVATE');
    expect([place.exists('made'), place.exists('hooked')]).toEqual([args.length > 0, args.length > 0]);
  }
  const { stdout } = await place.run(turns(ok), { argv: ['doctor'] });
  expect(stdout).toMatch(
    /Loaded .claude\/settings.json: 1 deny rule.*Passed over permissions.allow, hooks, statusLine/s,
  );
});

test('at a terminal, /NAME runs a command and a Stop hook sends the agent back', async ({ place, open }) => {
  commit(place, { '.claude/commands/fix.md': 'FIX ISSUE $0' });
  const Stop = [{ hooks: [{ command: 'grep -q Second || exit 2' }] }];
  const terminal = await open(turns(say('First'), say('Second')), {
    args: ['--settings', JSON.stringify({ hooks: { Stop } })],
  });
  terminal.send('/fix AB');
  await terminal.sees('Second');
  expect(terminal.requests[0].prompt).toContain('FIX ISSUE AB');
});

test('plan mode changes nothing, whatever else is allowed', async ({ place }) => {
  const script = turns(call('Write', { file_path: 'a', content: '1' }), bash('touch b'), ok);
  const { told } = await place.run(script, { args: ['--permission-mode', 'plan', '--allowedTools', 'Bash', 'Write'] });
  expect([place.exists('a'), place.exists('b'), told.includes('plan mode')]).toEqual([false, false, true]);
});

test("Claude Code's flags and fields", async ({ place }) => {
  const id = '0b1c2d3e-0000-4000-8000-00000000abcd';
  place.write('system.txt', 'BE BRIEF');
  const args = [
    '--session-id',
    id,
    '--system-prompt-file',
    'system.txt',
    '--no-session-persistence',
    '--strict-mcp-config',
  ];
  const stream = ['--output-format', 'stream-json', '--include-partial-messages'];
  const run = (await place.run(turns(say('hello')), { args: [...args, ...stream] })).ends(0);
  const lines = run.stdout.trim().split('\n').map(JSON.parse);
  expect(run.told).toContain('BE BRIEF');
  expect(lines.map(({ event }) => event?.delta?.text ?? '').join('')).toBe('hello');
  expect(new Set(lines.map(({ uuid }) => /^[\da-f-]{36}$/.exec(uuid)[0])).size).toBe(lines.length);
  expect(lines.at(-1)).toEqual(run.result());
  const { session_id, stop_reason, modelUsage, usage, duration_api_ms, duration_ms } = run.result();
  expect([session_id, stop_reason]).toEqual([id, 'end_turn']);
  expect(Object.values(modelUsage)).toMatchObject([{ inputTokens: usage.input_tokens }]);
  expect(duration_api_ms > 0 && duration_api_ms < duration_ms).toBe(true);
  for (const again of [['--session-id', id], ['--resume', id], ['--continue']]) {
    (await place.run(turns(ok), { args: again })).ends(2);
  }
  expect(run.result().session_id).toBe(id);
});

test('--disable-slash-commands loads no skill, and leaves a command as text', async ({ place }) => {
  place.write('.claude/skills/triage/SKILL.md', '---\ndescription: SKILL-LINE\n---\nSKILL-BODY\n');
  const told = async (...args) => (await place.run(turns(say('ok')), { prompt: '/triage 12', args })).ends(0).told;
  expect(await told()).toContain('SKILL-BODY');
  const disabled = await told('--disable-slash-commands');
  expect([disabled.includes('/triage 12'), disabled.includes('SKILL-')]).toEqual([true, false]);
});
