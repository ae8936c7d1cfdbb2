import { mapParts, PROPERTY_NAME, passWhole, toParameters as reduce } from '../agent/tool-schema.ts';
import { isObject } from '../core/json.ts';
import type { Schema } from './schema.ts';

/** Model APIs take only a plain object as a tool's arguments, and refuse these keywords at its root. */
const NOT_PLAIN = ['anyOf', 'oneOf', 'allOf', 'not', 'enum', 'const', 'if', '$ref'];

/** Points references to the old root at its place under `value`. Definitions stay at the root. */
function moveReferences(node: unknown, rootId: string): unknown {
  if (Array.isArray(node)) return node.map((each) => moveReferences(each, rootId));
  // References inside a part with an ID of its own are to that part.
  if (!isObject(node) || /^[^#]/.test(String(node.$id ?? ''))) return node;
  const moved = mapParts(node, (part) => moveReferences(part, rootId));
  if (typeof node.$ref !== 'string') return moved;
  const local = node.$ref === rootId ? '#' : node.$ref.replace(`${rootId}#`, '#');
  return { ...moved, $ref: local.replace(/^#(?=$|\/(?!\$defs\/|definitions\/))/, '#/properties/value') };
}

function isPlain(schema: Schema): boolean {
  const hasPlainNames = Object.keys(schema.properties ?? {}).every((name) => PROPERTY_NAME.test(name));
  return schema.type === 'object' && hasPlainNames && !NOT_PLAIN.some((keyword) => keyword in schema);
}

function wrap(schema: Schema): Schema {
  const { $id, ...root } = schema;
  const { $defs, definitions, ...value } = moveReferences(root, String($id ?? '').replace(/#$/, '')) as Schema;
  const parameters = { type: 'object', properties: { value }, required: ['value'] };
  return { ...parameters, ...(isObject($defs) && { $defs }), ...(isObject(definitions) && { definitions }) };
}

/**
 * The arguments of StructuredOutput: the value itself where it is a plain object, else `{value}`. Where `isWhole` is
 * false, they say less than the schema does.
 */
export function toParameters(schema: Schema): { parameters: Schema; isWrapped: boolean; isWhole: boolean } {
  const isWrapped = !isPlain(schema);
  const full = isWrapped ? wrap(schema) : { properties: {}, ...schema };
  const whole = passWhole(full);
  return { parameters: whole ?? reduce(full).parameters, isWrapped, isWhole: whole !== undefined };
}
