import { expect } from 'vitest';
import { loadSchema } from '../../src/checks/schema.ts';
import { test } from '../support/place.ts';
import { say, turns } from '../support/script.ts';

const POSITIVE = { type: 'number', exclusiveMinimum: 0 };
const OLD = { id: 'n.json', type: 'number', minimum: 0, exclusiveMinimum: true };

test.for([
  { $schema: 'http://json-schema.org/draft-04/schema#', ...OLD },
  OLD,
  { name: 'n', strict: true, schema: POSITIVE },
  { type: 'json_schema', json_schema: { name: 'n', schema: POSITIVE } },
  { type: 'function', function: { name: 'n', parameters: POSITIVE } },
  { name: 'n', description: 'd', input_schema: POSITIVE },
])('%j checks what it says', async (schema) => {
  const { faultsOf, warnings } = await loadSchema(JSON.stringify(schema));
  expect([faultsOf(1).length, faultsOf(0).length, warnings]).toEqual([0, 1, []]);
});

test('a 64-bit number is refused where it must be compared, and allowed as a bound', async () => {
  await expect(loadSchema('{"items": {"enum": [9007199254740993]}}')).rejects.toThrow('too large');
  expect((await loadSchema('{"maximum": 9223372036854775807}')).faultsOf(1)).toEqual([]);
});

test('a 64-bit ID keeps its digits on stdout, in the result and in a stored run', async ({ place }) => {
  const json = '{"ids":[1,1234567890123456789],"text":"1234567890123456789"}';
  const script = turns({ calls: [{ name: 'StructuredOutput', json }] }, say('ok'));
  const run = (await place.run(script, { args: ['--json-schema', '{"type":"object"}'] })).ends(0);
  expect(run.stdout).toBe(`${json}\n`);
  expect(place.read(`${run.workspace}/result.json`)).toContain(`"structured_output": ${json}`);
  const stored = await place.run(script, { argv: ['inspect', '--output-format', 'json'] });
  expect(stored.stdout).toContain(`"structured_output":${json}`);
});
