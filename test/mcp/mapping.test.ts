import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toParameters } from '../../src/agent/tool-schema.ts';
import { toolNames } from '../../src/mcp/tool-names.ts';

test('any tools get names that differ, that every API takes, and that a rule for the server binds', () => {
  const name = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.stringMatching(/^[a._]{1,3}$/),
    fc.stringMatching(/^a{60,70}$/),
  );
  const property = fc.property(fc.uniqueArray(name), (tools) => {
    const names = toolNames('db', tools);
    expect(new Set(names).size).toBe(tools.length);
    for (const each of names) expect(each).toMatch(/^mcp__db__[\w-]{0,55}$/);
  });
  fc.assert(property, { seed: 1 });
  expect(toolNames('db', ['a.b', 'a_b', 'c.d'])).toEqual([
    expect.stringMatching(/^mcp__db__a_b_\w{8}$/),
    'mcp__db__a_b',
    'mcp__db__c_d',
  ]);
});

test('a sound schema is passed on whole', () => {
  const parameters = {
    type: 'object',
    properties: { a: { $ref: '#/$defs/id' }, b: { $ref: '#/properties/a' } },
    required: ['a'],
    additionalProperties: false,
    $defs: { id: { type: 'string', minLength: 1 } },
  };
  const given = { $schema: 'http://json-schema.org/draft-07/schema#', ...parameters };
  expect(toParameters(given)).toEqual({ parameters, isWhole: true });
});

test.for([
  [{ anyOf: [{ properties: { a: { type: 'string' } } }, { properties: { b: {} } }] }, { a: { type: 'string' }, b: {} }],
  [{ $ref: '#/$defs/x', $defs: { x: { properties: { a: { type: 'number' } } } } }, { a: { type: 'number' } }],
  [
    { properties: { a: { type: 'number', exclusiveMinimum: true }, b: { type: 'int' } } },
    { a: { type: 'number' }, b: {} },
  ],
  [{ properties: { a: { $ref: '#/gone', description: 'd' }, 'b[]': {} } }, { a: { description: 'd' } }],
])('what an API would refuse is left to the description: %j', ([given, properties]) => {
  const { parameters, isWhole } = toParameters(given);
  expect([parameters.properties, isWhole]).toEqual([properties, false]);
});

test('an array gets its items, and deep nesting is cut off', () => {
  const { properties } = toParameters({ properties: { a: { type: 'array' } } }).parameters;
  expect(properties).toEqual({ a: { type: 'array', items: {} } });
  const deep = JSON.parse(`${'{"properties":{"a":'.repeat(5000)}{}${'}}'.repeat(5000)}`);
  expect(toParameters(deep)).toEqual({ parameters: { type: 'object', properties: {} }, isWhole: false });
});

test('anything gives a valid schema with a plain object at its root', () => {
  const ajv = new Ajv2020();
  const key = fc.constantFrom(
    'type',
    'properties',
    'required',
    'anyOf',
    '$ref',
    '$defs',
    '$schema',
    'items',
    'a',
    'a b',
  );
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('object', 'array', '#', '#/$defs/a', 'a', 1, null, true),
      fc.array(tie('node'), { maxLength: 2 }),
      { arbitrary: fc.dictionary(key, tie('node'), { maxKeys: 4, noNullPrototype: true }), weight: 5 },
    ),
  }));
  const property = fc.property(node, (given) => {
    const { parameters } = toParameters(given);
    expect(parameters.type).toBe('object');
    expect(parameters).not.toHaveProperty('anyOf');
    expect(ajv.validateSchema(parameters)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
