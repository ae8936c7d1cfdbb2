import { expect } from 'vitest';
import { KEY, test } from '../support/place.ts';
import { say } from '../support/script.ts';

const argv = ['doctor'];

test('doctor asks the model once, and passes a sound set-up', async ({ place }) => {
  const { code, stdout, requests } = await place.run(() => say('ok'), { argv });
  expect(stdout).toMatch(/^ok +key +ANTHROPIC_API_KEY.*\nok +model .*\nok +shell .*\nok +home .*\n(ok|note) +sandbox /);
  expect([code, requests.length]).toEqual([0, 1]);
});

test('doctor does not wait out a fault, and shows no key', async ({ place }) => {
  const { code, stdout, requests } = await place.run(() => ({ status: 503, error: { message: KEY } }), { argv });
  expect(stdout).toMatch(/FAIL +model .*HTTP 503/);
  expect(stdout).not.toContain(KEY);
  expect([code, requests.length]).toEqual([1, 1]);
});

test('doctor reports every fault with its fix', async ({ place }) => {
  place.write('file', '');
  const { code, stdout } = await place.run(say, { argv, env: { ANTHROPIC_API_KEY: '', BOLDCREATE_HOME: 'file/home' } });
  expect(stdout).toMatch(/FAIL +key .*--model local.*ok +shell.*FAIL +home .*Set BOLDCREATE_HOME/s);
  expect(code).toBe(1);
});

test("doctor and a run's first line both say that a checkout's Read denial costs the sandbox", async ({ place }) => {
  place.write('.claude/settings.json', '{"permissions": {"deny": ["Read(./.env)"]}}');
  const why = 'the deny rule Read(./.env) turns the read-only sandbox off';
  expect((await place.run(() => say('ok'), { argv })).stdout).toContain(
    `note  sandbox  The default mode has none (${why})`,
  );
  expect((await place.run(() => say('ok'), { mode: null })).ends(0).stderr.split('\n')[0]).toContain(why);
});
