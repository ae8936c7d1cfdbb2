// A model API refuses a whole request for one schema that it dislikes. So only what all of them take is passed on as a
// schema. The rest is told in words, and whoever has the whole schema checks the arguments.
import { Ajv2020 } from 'ajv/dist/2020.js';
import { isObject } from '../core/json.ts';

type Schema = Record<string, unknown>;

const DEEPEST = 32;
const LARGEST_CHARACTERS = 60_000;
/** What a model API takes as the name of an argument. */
export const PROPERTY_NAME = /^[\w.-]{1,64}$/;
const BRANCHES = ['allOf', 'anyOf', 'oneOf'];
const DEFINITIONS = ['$defs', 'definitions'];
/** Keywords at the root that say nothing about the arguments. */
const NOTES = ['$schema', '$id', 'title', 'description'];
const HOLD_DATA = ['const', 'enum', 'default', 'examples'];
const HOLD_NAMES = ['properties', 'patternProperties', 'dependentSchemas', 'dependencies', ...DEFINITIONS];

const ajv = new Ajv2020({ logger: false });

function isShallow(node: unknown, depth = DEEPEST): boolean {
  if (typeof node !== 'object' || node === null) return true;
  return depth > 0 && Object.values(node).every((each) => isShallow(each, depth - 1));
}

function resolve(root: Schema, reference: unknown): unknown {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  const steps = reference.split('/').slice(1);
  return steps.reduce<unknown>(
    (node, step) => (node as Schema | undefined)?.[step.replaceAll('~1', '/').replaceAll('~0', '~')],
    root,
  );
}

function hasLooseReference(node: unknown, root: Schema): boolean {
  if (typeof node !== 'object' || node === null) return false;
  const { $ref } = node as Schema;
  if (typeof $ref === 'string' && !isObject(resolve(root, $ref))) return true;
  return Object.values(node).some((each) => hasLooseReference(each, root));
}

/** A copy in which `change` has been given the value of each keyword that may hold schemas, and each named schema. */
export function mapParts(schema: Schema, change: (part: unknown) => unknown): Schema {
  const mapValues = (object: Schema, map: (value: unknown, key: string) => unknown): Schema =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
  return mapValues(schema, (value, key) => {
    if (HOLD_DATA.includes(key)) return value;
    return HOLD_NAMES.includes(key) && isObject(value) ? mapValues(value, change) : change(value);
  });
}

/**
 * Anthropic takes tuples only as draft 2020-12 writes them, OpenAI refuses an array without `items`, and a draft's name
 * would send the check to a schema that is not here.
 */
function mended(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(mended);
  if (!isObject(node)) return node;
  const { $schema: _, items, additionalItems, ...rest } = mapParts(node, mended);
  if (Array.isArray(items)) return { ...rest, prefixItems: items, items: additionalItems ?? {} };
  return items !== undefined || [node.type].flat().includes('array') ? { ...rest, items: items ?? {} } : rest;
}

const isValid = (schema: unknown): boolean =>
  isObject(schema) && !('$schema' in schema) && ajv.validateSchema(schema) === true;

/** What is left of a property that cannot be passed on whole. */
function outline(property: unknown): unknown {
  const { type, description } = isObject(property) ? property : ({} as Schema);
  const kept = Object.entries({ type, description }).filter(([key, value]) => value && isValid({ [key]: value }));
  return mended(Object.fromEntries(kept));
}

/** The root, and the schemas that it is put together from. */
function partsOf(root: Schema): Schema[] {
  const branches = BRANCHES.flatMap((keyword) => root[keyword] ?? []);
  return [root, ...branches]
    .filter(isObject)
    .flatMap((part) => [resolve(root, part.$ref), part])
    .filter(isObject);
}

/** An object's schema with nothing left out, if model APIs will take it so. */
export function passWhole(schema: Schema): Schema | undefined {
  const root = mended(schema) as Schema;
  return isValid(root) && !hasLooseReference(root, root) ? root : undefined;
}

/** `isWhole` is false where `parameters` say less than the given schema does. */
export function toParameters(given: unknown): { parameters: Schema; isWhole: boolean } {
  const open = { type: 'object', properties: {} };
  if (!isObject(given)) return { parameters: open, isWhole: true };
  if (!isShallow(given) || JSON.stringify(given).length > LARGEST_CHARACTERS) {
    return { parameters: open, isWhole: false };
  }
  const root = mended(given) as Schema;
  const all = partsOf(root).flatMap(({ properties }) => (isObject(properties) ? Object.entries(properties) : []));
  const named = all.filter(([name]) => PROPERTY_NAME.test(name));
  const definitions = DEFINITIONS.filter((key) => key in root && isValid({ [key]: root[key] }));
  const required = [...new Set([root.required ?? []].flat())].filter((name) => named.some(([each]) => each === name));
  const isClosed = root.additionalProperties === false && named.length === all.length;

  const build = (keep: (property: unknown) => boolean, keys: string[]): Schema => ({
    type: 'object',
    properties: Object.fromEntries(named.map(([name, each]) => [name, keep(each) ? each : outline(each)])),
    ...(required.length > 0 && { required }),
    ...(isClosed && { additionalProperties: false }),
    ...Object.fromEntries(keys.map((key) => [key, root[key]])),
  });
  const full = build(isValid, definitions);
  const parameters = hasLooseReference(full, full)
    ? build((each) => isValid(each) && !hasLooseReference(each, {}), [])
    : full;
  const isKept = ([key, value]: [string, unknown]): boolean =>
    NOTES.includes(key) || ['true', '[]', JSON.stringify(parameters[key])].includes(JSON.stringify(value));
  return { parameters, isWhole: Object.entries(root).every(isKept) };
}
