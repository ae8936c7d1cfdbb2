import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect } from 'vitest';
import { loadSchema } from '../../src/checks/schema.ts';
import { toParameters } from '../../src/checks/tool-parameters.ts';
import { test } from '../support/place.ts';
import { open } from './open.ts';

const uri = (draft) => `https://json-schema.org/${draft}/schema#`;
const number = { type: 'number' };

test.for([
  [{ $schema: uri('draft-07'), items: [number], additionalItems: false }, [1], [1, 2]],
  [{ $schema: uri('draft/2019-09'), dependentRequired: { a: ['b'] } }, { a: 1, b: 1 }, { a: 1 }],
  [{ $schema: uri('draft/2020-12'), prefixItems: [number] }, [1, 'x'], ['x']],
  [{ items: [number] }, [1], ['x']],
  [{ type: 'string', format: 'date' }, '2024-02-29', '2023-02-29'],
  [{ multipleOf: 0.01 }, 0.07, 0.075],
  [{ $async: true, ...number }, 1, 'x'],
  [{ required: ['constructor'] }, { constructor: 1 }, {}],
  [{ pattern: '^a\\-b$' }, 'a-b', 'ab'],
  [{ pattern: '^\\p{L}$' }, 'é', '1'],
])('the schema %j is checked', async ([schema, right, wrong]) => {
  const { faultsOf, warnings } = await loadSchema(JSON.stringify(schema));
  expect([faultsOf(right), faultsOf(wrong).length, warnings]).toEqual([[], 1, []]);
});

test.for([
  ['{"type": "objekt"}', 'not a valid JSON Schema'],
  ['{"type": ', 'not valid JSON'],
  ['[]', 'must hold a JSON Schema'],
  ['{"$ref": "other.json"}', 'other.json'],
  [`{"$schema": "${uri('draft-03')}"}`, 'Use draft 4'],
  ['nowhere.json', 'no such file'],
])('the schema %s is refused', async ([given, message]) => {
  await expect(loadSchema(given)).rejects.toThrow(message);
});

test('what nothing checks is named', async () => {
  const { warnings } = await loadSchema('{"requierd": ["a"], "x-note": 1, "type": "string", "format": "colour"}');
  expect(warnings).toEqual([expect.stringContaining('keyword "requierd"'), expect.stringContaining('format "colour"')]);
});

test('a pattern that backtracks without end is stopped', async () => {
  const { faultsOf } = await loadSchema('{"pattern": "^(a+)+$"}');
  expect(faultsOf(`${'a'.repeat(40)}!`)).toEqual([expect.stringContaining('too long')]);
});

test.for([
  [{ type: 'array', items: { $ref: '#/$defs/n' }, $defs: { n: number } }, [1], ['x']],
  [{ anyOf: [number, { type: 'array', items: { $ref: '#' } }] }, [[1]], [['x']]],
  [{ $id: 'urn:x:y', $ref: 'urn:x:y#/definitions/n', definitions: { n: number } }, 1, 'x'],
  [
    { type: 'object', allOf: [{ properties: { a: number, const: { $ref: '#/allOf/0/properties/a' } } }] },
    { const: 1 },
    { const: 'x' },
  ],
  [{ const: { $ref: '#' } }, { $ref: '#' }, {}],
])('%j means the same under "value"', ([schema, right, wrong]) => {
  const { parameters } = toParameters(schema);
  const validate = new Ajv2020({ strict: false }).compile(parameters);
  expect([validate({ value: right }), validate({ value: wrong })]).toEqual([true, false]);
  expect(parameters).toMatchObject({ type: 'object', required: ['value'] });
});

test.for([
  [{ properties: { 'first name': number } }, { value: { 'first name': 1 } }, { value: { 'first name': 'x' } }],
  [{ properties: { a: { items: [number], additionalItems: false } } }, { a: [1] }, { a: [1, 2] }],
  [{ properties: { a: { const: { type: 'array' } } } }, { a: { type: 'array' } }, { a: { type: 'array', items: {} } }],
])('%j goes out as model APIs take it, and means the same', ([schema, right, wrong]) => {
  const { parameters, isWhole } = toParameters({ type: 'object', ...schema });
  const validate = new Ajv2020({ strict: false }).compile(parameters);
  expect([validate(right), validate(wrong), isWhole]).toEqual([true, false, true]);
  expect(Object.keys(parameters.properties).join()).toMatch(/^\w+$/);
});

test('a schema that no model API would take goes out as an outline', () => {
  const properties = { a: { type: 'array', items: [number] }, b: { $ref: '#/properties/a/items/0' } };
  const { parameters, isWhole } = toParameters({ type: 'object', properties });
  expect([parameters.properties.b, isWhole]).toEqual([{}, false]);
});

test('a valid value answers once, and null is a value', async ({ place }) => {
  const checks = await open(place, { jsonSchema: '{"type": "null"}' });
  const missing = { text: expect.stringContaining('"value" is missing'), is_error: true, isAnswer: false };
  expect(await checks.output({})).toEqual(missing);
  expect([(await checks.output({ value: null })).isAnswer, await checks.review()]).toEqual([true, undefined]);
  expect(checks.run.structured).toEqual({ value: null });
});

test('wrong values and missing ones share three misses', async ({ place }) => {
  const checks = await open(place, { jsonSchema: '{"type": "object", "additionalProperties": false}' });
  expect(await checks.review()).toContain('Call StructuredOutput');
  expect(await checks.output({ extra: 1 })).toMatchObject({
    text: expect.stringContaining('"extra"'),
    isAnswer: false,
  });
  expect([(await checks.output({ extra: 1 })).isAnswer, await checks.review()]).toEqual([true, undefined]);
  expect(checks.run.checks.get('json schema').passed).toBe(false);
});
