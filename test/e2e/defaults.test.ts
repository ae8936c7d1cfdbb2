// The limits that hold when a user sets none.
import { expect } from 'vitest';
import { loadSettings } from '../../src/settings/settings.ts';
import { test } from '../support/place.ts';
import { call } from '../support/script.ts';

const neverDone = ({ turn }) => call('Read', { file_path: `missing-${turn}` });

test.concurrent('a run ends after 500 turns', async ({ place }) => {
  const run = (await place.run(neverDone, { mode: null })).ends(4);
  expect(run.result()).toMatchObject({ subtype: 'error_max_turns', num_turns: 500 });
});

test.concurrent('a run ends once it has spent $25', async ({ place }) => {
  const run = (await place.run((request) => ({ ...neverDone(request), inputTokens: 150_000 }), { mode: null })).ends(4);
  const { subtype, total_cost_usd: usd, num_turns: turns } = run.result();
  expect(subtype).toBe('error_max_budget_usd');
  expect([usd >= 25, usd - usd / turns < 25]).toEqual([true, true]);
});

test('every other default is the one in the manual', async ({ place }) => {
  const minutes = (count) => count * 60_000;
  expect(await loadSettings({}, { cwd: place.cwd, env: place.cleanEnv })).toMatchObject({
    mode: 'ask',
    timeout: minutes(120),
    commandTimeout: minutes(2),
    backgroundWait: minutes(10),
    streamTimeout: minutes(5),
    verifyTimeout: minutes(30),
    verifyAttempts: 3,
    maxHelpers: 8,
    maxLogMb: 1024,
    backgroundAutoContinue: true,
    home: `${place.home}/.boldcreate`,
  });
});
