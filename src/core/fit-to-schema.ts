import { isObject } from './json.ts';

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function fitValue(value: unknown, schema: unknown): unknown {
  if (!isObject(schema)) return value;
  if (typeof value !== 'string') return schema.type === 'string' && typeof value === 'number' ? String(value) : value;
  const word = value.trim().toLowerCase();
  if (Array.isArray(schema.enum)) return schema.enum.find((choice) => String(choice).toLowerCase() === word) ?? value;
  if (schema.type === 'string') return value;
  return word ? parseJson(schema.type === 'boolean' ? word : value) : null;
}

/**
 * A call's arguments as the model meant them. Models put numbers, booleans and arrays in quotes, use any letter case
 * in an enum, and fill optional arguments with null. What still does not fit is left for the check to name.
 */
export function fitToSchema(
  input: unknown,
  { properties }: { properties?: Record<string, unknown> },
  aliases: Record<string, string> = {},
): unknown {
  if (!isObject(input)) return input;
  const renamed = Object.entries(aliases).map(([alias, name]) => [name, input[name] ?? input[alias] ?? null] as const);
  const fitted = [...Object.entries(input), ...renamed].map(([name, value]) => [
    name,
    fitValue(value, properties?.[name]),
  ]);
  return Object.fromEntries(fitted.filter(([, value]) => value !== null));
}
