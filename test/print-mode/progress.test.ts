import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { applyEvent, emptyRun, unstartedRun } from '../../src/core/run.ts';
import { createProgress } from '../../src/print-mode/progress.ts';
import { anyText, check, confirmed, ended, finding, LIVE, refused, stamped, started, task } from '../reports/runs.ts';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

function follow({ isTTY = false, ...options }, ...bodies) {
  let text = '';
  const write = (more) => {
    text += more;
  };
  vi.stubGlobal('process', {
    ...process,
    stderr: { isTTY, columns: 40, writable: true, writableLength: 0, on() {}, write },
  });
  const progress = createProgress({ env: {}, ...options });
  const events = stamped(bodies);
  const run = bodies.length
    ? emptyRun(events[0].at)
    : unstartedRun({ status: 'usage_error', reason: 'Give a prompt.' });
  for (const event of events) {
    applyEvent(run, event);
    progress.onEvent(event, run);
  }
  const finish = () => progress.finish(run) ?? text;
  return { soFar: () => text, finish };
}

const failing = task(1, 'make', {
  started_as: 'foreground',
  end: { state: 'failed', exit_code: 2 },
  output: 'no rule',
});

test('a plain log tells each step, the rule to add, the reason and last the figures', () => {
  expect(follow({}, started(), failing, refused('npm ci'), ended).finish().split('\n')).toEqual([
    ' 0:00 BoldCreate 1.0.0 · anthropic/the-model · auto mode',
    ' 0:00 $ make (task-1)',
    ' 0:00 ✗ task-1 failed with exit 2 after 0.1s: make',
    '      │ no rule',
    ` 0:00 ! Refused "$ npm ci": it needs approval; allow it with --allowedTools 'Bash(npm ci:*)'`,
    expect.stringContaining('The job is not confirmed done'),
    '✗ blocked · 0.6s · 110 tokens · $0.10 · 1 refusal · /the/workspace',
    '',
  ]);
});

test('a confirmed loose end still shows, and a run that never started gets only its message', () => {
  expect(follow({}, started(), refused('a'), confirmed, ended).finish()).toMatch(
    /although a call to Bash.*\n.*\n✓ success/,
  );
  expect(follow({ quiet: true }).finish()).toBe('boldcreate: Give a prompt.\n');
});

test('--quiet says nothing on success, and what is needed otherwise', () => {
  const warning = { type: 'note', level: 'warning', text: 'mind this' };
  const env = { GITHUB_ACTIONS: 'true' };
  expect(follow({ quiet: true, env }, started(), failing, warning, finding('a', 'low'), ended).finish()).toBe('');
  expect(follow({ quiet: true }, started(), failing, warning, check('a', false), ended).finish()).toMatch(
    /^mind this\nThe check "a" failed.\n✗ failed · .*\n$/,
  );
});

test('a log is never silent for 30 s', () => {
  vi.useFakeTimers({ now: stamped([ended])[0].at });
  const { soFar, finish } = follow({}, started(), task(1, 'sleep 99', { end: null }));
  for (const count of [1, 2]) {
    vi.advanceTimersByTime(29_000);
    expect(soFar().match(/Running sleep 99 \(task-1, \d+s\) · 1 turn .*\n/g)).toHaveLength(count);
  }
  finish();
  expect(vi.getTimerCount()).toBe(0);
});

test('nor is it silent before the run has started', () => {
  vi.useFakeTimers();
  const { soFar } = follow({});
  vi.advanceTimersByTime(29_000);
  expect(soFar()).toBe('Still starting.\n');
});

test('a terminal gets one status line that fits and is cleared, in colour unless NO_COLOR is set', () => {
  vi.useFakeTimers({ now: stamped([ended])[0].at });
  const { soFar, finish } = follow({ isTTY: true, env: { NO_COLOR: '1' } }, started(), task(1, 'x', { end: null }));
  vi.advanceTimersByTime(300);
  expect(soFar().split('\n').at(-1).split('\r\x1b[K')).toEqual([
    expect.stringMatching(/^⠋.{30,38}$/),
    expect.stringMatching(/^⠙/),
  ]);
  expect(finish()).toContain('\r\x1b[KThe run was killed');
  expect(follow({ isTTY: true }, started(), ended).finish()).toContain('\x1b[32m✓ success');
});

test('GitHub and GitLab fold output, and GitHub gets annotations', () => {
  const events = [
    started({ fail_on: 'high' }),
    failing,
    finding('a, b', 'high', { file: 'a.js', line: 2, detail: '5%\nmore' }),
    ended,
  ];
  const github = follow({ env: { GITHUB_ACTIONS: 'true' } }, ...events).finish();
  expect(github).toMatch(/\n::group:: 0:00 ✗ task-1 .*\n +│ no rule\n::endgroup::\n/);
  expect(github).toContain('\n::error title=BoldCreate%3A Failed::1 finding is');
  expect(github).toContain('\n::error file=a.js,line=2,title=high%3A a%2C b::5%25%0Amore\n');
  const gitlab = follow({ env: { GITLAB_CI: 'true' } }, ...events)
    .finish()
    .replaceAll('\x1b[0K', '~');
  expect(gitlab).toMatch(
    /\n~section_start:\d+:(\w+)\[collapsed=true\]\r~.*task-1.*\n.*no rule\n~section_end:\d+:\1\r~\n/,
  );
});

test('no text of a model or a command is live on stderr', () => {
  const property = fc.property(anyText, fc.boolean(), (text, quiet) => {
    const told = [task(1, text, { output: text }), refused(text), check(text, false, text), finding(text, 'low')];
    const said = [
      { type: 'note', level: 'warning', text },
      { type: 'fault', status: 'failed', reason: text },
    ];
    expect(follow({ verbose: true, quiet }, started(), ...told, ...said, ended).finish()).not.toMatch(LIVE);
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});
