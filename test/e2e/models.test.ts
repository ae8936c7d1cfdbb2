import { describe, expect, onTestFinished } from 'vitest';
import { MODELS, variablesFor } from '../models/loopback.ts';
import { startStrictServer } from '../models/strict-server.ts';
import { test } from '../support/place.ts';
import { until } from '../support/processes.ts';
import { atOnce, background, bash, say, sequence, stop } from '../support/script.ts';

const SECRET = 'hunter2-7c1e94b0d2a85f36';
const TOO_LONG = { status: 400, error: { message: 'prompt is too long: 250000 tokens > 200000 maximum' } };

describe.each(Object.entries(MODELS))('%s', (_protocol, model) => {
  test('the history stays valid through a refusal, a stop, a cut, a mask, compaction and resume', async ({ place }) => {
    const server = await startStrictServer(
      sequence(
        { text: '\n', ...atOnce(bash('touch forbidden'), background('sleep 60')) },
        stop('task-1'),
        { calls: [{ name: 'Bash', json: '{"command":"touch cut' }], cut: true },
        { calls: [{ name: 'no such tool', json: '{"half":"\\ud83d"}' }] },
        { text: `The token is ${SECRET}.`, ...bash('seq 5000') },
        bash('seq 2 5000'),
        TOO_LONG,
        say('what was done so far'),
        bash('echo after-compaction'),
        bash('touch began; sleep 60'),
        say('resumed'),
      ),
    );
    onTestFinished(server.close);
    const env = { ...variablesFor(server.url), DEPLOY_TOKEN: SECRET };
    const args = ['--model', model, '--disallowedTools', 'Bash(touch forbidden)'];
    const during = (child) => until(() => place.exists('began')).then(() => child.kill('SIGKILL'));
    const killed = await place.run(say, { prompt: 'KEEP-THIS', env, args, during });
    const resumed = await place.run(say, { prompt: 'go on', env, args: [...args, '--resume', killed.id] });

    expect(server.breaches).toEqual([]);
    expect(resumed.ends(0).stdout).toBe('resumed\n');
    // Reasoning piles up, is dropped by the mask and by compaction, and survives the kill.
    expect(server.replayed).toEqual([0, 1, 2, 3, 4, 0, 1, 0, 0, 1, 2, 3]);
    expect(server.requests.at(-1).raw).toMatch(/KEEP-THIS.*after-compaction.*go on/);
    expect(server.requests.map(({ raw }) => raw).join()).not.toContain(SECRET);
    expect(resumed.events().map(({ type }) => type)).toEqual(expect.arrayContaining(['call_refused', 'compacted']));
    expect(place.exists('cut')).toBe(false);
  });
});

test('a reply that is cut before any text is asked for whole, not continued', async ({ place }) => {
  const run = await place.run(sequence({ cut: true }, say('whole')));
  expect(run.ends(0).requests[1].raw).toContain('give all of it');
});

test('nothing of a failed attempt is printed or run', async ({ place }) => {
  const run = await place.run(sequence({ text: 'lost', ...bash('touch ran'), fault: 'drop' }, say('whole')));
  expect([run.ends(0).stdout, place.exists('ran')]).toEqual(['whole\n', false]);
  expect(run.stderr).toContain('Retry 1');
});
