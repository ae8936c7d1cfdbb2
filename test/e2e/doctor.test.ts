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
