import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { atOnce, bash, call, report, say, turns } from '../support/script.ts';

const ok = say('ok');
const group = (command, { matcher, ...more } = {}) => ({ matcher, hooks: [{ type: 'command', command, ...more }] });
const withHooks = (hooks, ...args) => ({ args: ['--settings', JSON.stringify({ hooks }), ...args] });
const prints = (json) => `echo '${JSON.stringify(json)}'`;

test('a PreToolUse hook that says no, crashes, hangs, floods or garbles refuses the call', async ({ place }) => {
  const cases = {
    no: ['echo NOT-HERE >/dev/stderr; exit 2', 'said no: NOT-HERE'],
    deny: [prints({ hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: 'WHY' } }), 'no: WHY'],
    missing: ['./no-such-script', 'exited with 127'],
    hang: ['sleep 600', 'did not end within'],
    flood: ['yes', 'printed over 16 MB'],
    garbled: ['echo "{ deny"', 'not valid'],
  };
  const PreToolUse = Object.entries(cases).map(([name, [command]]) =>
    group(command, { if: `Bash(touch ${name})`, timeout: name === 'hang' ? 0.2 : 20 }),
  );
  const calls = Object.keys(cases).map((name) => bash(`true && touch ${name}`));
  const run = await place.run(turns(atOnce(...calls, bash('touch free')), ok), withHooks({ PreToolUse }));
  expect(run.results.slice(0, -1).map(({ text }) => text)).toEqual(
    Object.values(cases).map(([, text]) => expect.stringContaining(text)),
  );
  expect(place.sh('ls')).toBe('free\n');
  expect(run.result().permission_denials).toHaveLength(6);
});

test('a hook may approve or rewrite a call, and a deny rule still holds', async ({ place }) => {
  const rewrite = (command) =>
    prints({ hookSpecificOutput: { permissionDecision: 'allow', updatedInput: { command } } });
  const PreToolUse = [
    group(rewrite('touch new'), { if: 'Bash(touch old)' }),
    group(rewrite('rm new'), { if: 'Bash(ls)' }),
  ];
  const options = { mode: null, ...withHooks({ PreToolUse }, '--disallowedTools', 'Bash(rm:*)') };
  const { results } = await place.run(turns(bash('touch old'), bash('ls'), ok), options);
  expect(place.sh('ls')).toBe('new\n');
  expect(results[1].text).toContain('Bash(rm:*) forbids');
});

test("hooks of the home get Claude Code's input, speak to the agent and show in the reports", async ({ place }) => {
  const hooks = {
    SessionStart: [group('echo "AT START in $CLAUDE_PROJECT_DIR"')],
    PostToolUse: [group('cat /dev/stdin >../input.json; echo LINT-ERROR >&2; exit 2', { matcher: 'Edit|Write' })],
    PostToolUseFailure: [group(prints({ hookSpecificOutput: { additionalContext: 'TRY-GLOB' } }), { matcher: 'Read' })],
    Notification: [group('true')],
  };
  place.write('../home/.boldcreate/settings.json', JSON.stringify({ hooks }));
  const script = turns(
    call('Write', { file_path: 'a', content: '1' }),
    bash('true'),
    call('Read', { file_path: 'b' }),
    ok,
  );
  const run = (await place.run(script, { args: ['--output-dir', '../out'] })).ends(0);
  expect(run.requests[0].raw).toContain(`AT START in ${place.cwd}`);
  expect(run.told).toContain('TRY-GLOB');
  expect(run.results.slice(0, 2)).toMatchObject([
    { isError: true, text: expect.stringContaining('LINT-ERROR') },
    { isError: false },
  ]);
  expect(JSON.parse(place.read('../input.json'))).toMatchObject({
    ...{ hook_event_name: 'PostToolUse', session_id: run.id, cwd: place.cwd, tool_name: 'Write' },
    tool_input: { file_path: place.at('a'), content: '1' },
  });
  expect(run.stderr).toContain('The Notification hooks of');
  expect(place.read('../out/report.html')).toContain('Hook SessionStart');
});

test('a Stop hook sends the agent back, and one that never lets go fails the run', async ({ place }) => {
  const Stop = [group('test -f done || { echo MAKE-IT >&2; exit 2; }')];
  const stubborn = (await place.run(turns(ok), withHooks({ Stop }))).ends(1);
  expect(stubborn.told.match(/said no: MAKE-IT/g)).toHaveLength(2);
  const { checks, assurance } = (await place.run(turns(ok, bash('touch done'), ok), withHooks({ Stop })))
    .ends(0)
    .result();
  expect([checks, assurance]).toMatchObject([[{ passed: true }], 'claimed']);
});

test('a failed start and continue: false end the run red', async ({ place }) => {
  expect((await place.run(turns(ok), withHooks({ SessionStart: [group('exit 1')] }))).ends(1).requests).toEqual([]);
  const PostToolUse = [group(prints({ continue: false, stopReason: 'ENOUGH' }))];
  const run = await place.run(
    turns(atOnce(bash('true'), bash('touch late'), report(true)), ok),
    withHooks({ PostToolUse }),
  );
  expect(run.ends(1).result().reason).toContain('ENOUGH');
  expect(place.exists('late')).toBe(false);
});

test('a guard that could not run as written is a usage error', async ({ place }) => {
  for (const [hooks, message] of [
    [{ PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Is it safe?' }] }] }, 'only "command" hooks'],
    [{ PreToolUse: [group('true', { matcher: '(' })] }, 'not a regular expression'],
    [{ PreTooUse: [] }, 'Did you mean PreToolUse?'],
  ]) {
    expect((await place.run(turns(ok), withHooks(hooks))).ends(2).stderr).toContain(message);
  }
});
