// JavaScript rounds a number of over 15 digits, such as a 64-bit ID. These keep the digits that were written.
import { isObject } from '../core/json.ts';

/** The numbers as they were written, each under the JSON of its path, such as `["users",0,"id"]`. */
export type ExactNumbers = Record<string, string>;

/** An object may hold under this key the JSON that `safeJson` is to write for some of its fields. */
export const EXACT_FIELDS: unique symbol = Symbol('exact fields');

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const MANY_DIGITS = /[\d.]{16}/;

/** The numbers of a JSON text that parsing would change. `depth` leaves out that many steps at the start of each path. */
export async function findExactNumbers(json: string, depth: number): Promise<ExactNumbers | undefined> {
  if (!MANY_DIGITS.test(json)) return undefined;
  const found: ExactNumbers = {};
  (await import('jsonc-parser')).visit(json, {
    onLiteralValue(value, offset, length, _line, _column, pathOf): void {
      const written = json.slice(offset, offset + length);
      const isChanged = typeof value === 'number' && MANY_DIGITS.test(written) && String(value) !== written;
      if (isChanged) found[JSON.stringify(pathOf().slice(depth))] = written;
    },
  });
  return Object.keys(found).length > 0 ? found : undefined;
}

/** A structured answer as JSON. One with exact numbers is not indented. */
export function toExactJson(
  { value, exactNumbers }: { value: unknown; exactNumbers?: ExactNumbers },
  indent?: number,
): string {
  return exactNumbers ? write(value, exactNumbers, []) : JSON.stringify(value, null, indent);
}

function write(value: unknown, exact: ExactNumbers, at: (string | number)[]): string {
  const part = (item: unknown, step: string | number): string => write(item, exact, [...at, step]);
  if (Array.isArray(value)) return `[${value.map(part).join()}]`;
  if (isObject(value)) {
    const fields = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${part(item, key)}`);
    return `{${fields.join()}}`;
  }
  const written = exact[JSON.stringify(at)] ?? '';
  return NUMBER.test(written) && Number(written) === value ? written : JSON.stringify(value);
}

/** `JSON.stringify`, with the fields that `EXACT_FIELDS` gives written as they are. */
export function stringifyWithExactFields(value: unknown, indent?: number): string | undefined {
  const texts: string[] = [];
  let token = '';
  function replace(this: { [EXACT_FIELDS]?: Record<string, string> }, key: string, field: unknown): unknown {
    const exact = this[EXACT_FIELDS]?.[key];
    if (exact === undefined) return field;
    token ||= crypto.randomUUID();
    texts.push(exact);
    return token;
  }
  const json = JSON.stringify(value, replace, indent);
  return token ? json.replaceAll(`"${token}"`, () => texts.shift() ?? '') : json;
}

/** The first whole number in a parsed value that is too large to have been kept exactly. */
export function findRoundedNumber(value: unknown): number | undefined {
  if (typeof value === 'number') return Number.isInteger(value) && !Number.isSafeInteger(value) ? value : undefined;
  if (typeof value !== 'object' || value === null) return undefined;
  return Object.values(value)
    .map(findRoundedNumber)
    .find((each) => each !== undefined);
}
