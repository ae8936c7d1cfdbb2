import path from 'node:path';
import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv';
import { messageOf, UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import { timeBox } from '../core/time-box.ts';
import { parseUserJson, readUserFile } from '../settings/user-files.ts';
import { oneLine } from '../text/cut.ts';
import { findRoundedNumber } from '../text/exact-json.ts';

export type Schema = Record<string, unknown>;

interface LoadedSchema {
  schema: Schema;
  /** What is wrong with a value, if anything. */
  faultsOf(value: unknown): string[];
  /** Keywords and formats that nothing checks, which may be misspelt. */
  warnings: string[];
}

const DEEPEST = 200;
const WRAPPERS = [
  'schema',
  'json_schema',
  'response_format',
  'format',
  'function',
  'parameters',
  'input_schema',
  'inputSchema',
];
const LABELS = ['name', 'title', 'description', 'strict', '$schema'];
type SchemaVersion = '2020-12' | '2019-09' | 'draft-07' | 'draft-04';
// A bundler gives a CommonJS module's exports under `default`.
const DRAFTS: Record<SchemaVersion, () => Promise<new (options: Options) => Ajv>> = {
  '2020-12': async () => (await import('ajv/dist/2020.js')).default.Ajv2020,
  '2019-09': async () => (await import('ajv/dist/2019.js')).default.Ajv2019,
  'draft-07': async () => (await import('ajv')).default.Ajv,
  'draft-04': async () => (await import('ajv-draft-04')).default.default,
};

/** The drafts to try. A schema that names none may be written in any of the common ones. */
function draftsOf(uri: unknown, source: string): SchemaVersion[] {
  if (uri === undefined || /json-schema\.org\/schema#?$/.test(String(uri))) return ['2020-12', 'draft-07', 'draft-04'];
  const named = String(uri).replace('draft-06', 'draft-07');
  const draft = (Object.keys(DRAFTS) as SchemaVersion[]).find((each) => named.includes(each));
  if (draft) return [draft];
  throw new UsageError(
    `${source} has the $schema ${uri}. Use draft 4, 6, 7, 2019-09 or 2020-12, or leave $schema out.`,
  );
}

/** Patterns written for other languages often escape what needs no escape, which the u flag forbids. */
const regExp = Object.assign(
  (pattern: string, flags: string): RegExp => {
    try {
      return new RegExp(pattern, flags);
    } catch (error) {
      if (/\\p\{/i.test(pattern)) throw error;
      return new RegExp(pattern);
    }
  },
  { code: 'new RegExp' },
);

async function compile(
  schema: Schema,
  draft: SchemaVersion,
): Promise<{ validate: ValidateFunction; unknown: Set<string> }> {
  const [Validator, formats] = await Promise.all([DRAFTS[draft](), import('ajv-formats')]);
  const unknown = new Set<string>();
  const warn = (message: unknown): void => {
    const found = /unknown (keyword|format):? ("(?!x-).*?")/.exec(String(message));
    if (found && found[2] !== '"$anchor"') unknown.add(`${found[1]} ${found[2]}`);
  };
  const logger = { log: warn, warn, error: warn };
  const build = (options: Options): ValidateFunction => {
    const ajv = new Validator({
      allErrors: true,
      strict: false,
      ownProperties: true,
      multipleOfPrecision: 9,
      code: { regExp },
      logger,
      ...options,
    });
    return formats.default.default(ajv).compile(schema);
  };
  // Strict mode alone names unknown keywords, but it also refuses unknown formats, which the standard allows.
  build({ strictSchema: 'log', validateFormats: false });
  return { validate: build({ validateSchema: false }), unknown };
}

function describeFault({ instancePath, message, params }: ErrorObject): string {
  const detail = params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
  return `${instancePath || 'the value'} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`;
}

function isTooDeep(value: unknown, left = DEEPEST): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return left === 0 || Object.values(value).some((each) => isTooDeep(each, left - 1));
}

/** Model APIs take a schema inside a wrapper, such as `{name, strict, schema}`, which as a schema would allow anything. */
function unwrap(value: unknown): unknown {
  if (!isObject(value)) return value;
  const inner = WRAPPERS.find((key) => isObject(value[key]));
  const isLabel = (key: string): boolean =>
    key === inner || LABELS.includes(key) || (key === 'type' && /^(json_schema|function)$/.test(String(value.type)));
  return inner && Object.keys(value).every(isLabel) ? unwrap(value[inner]) : value;
}

/** The model would be shown such a number rounded, and give it back so. */
function checkNumbers(node: unknown, source: string): void {
  if (typeof node !== 'object' || node === null) return;
  for (const [key, value] of Object.entries(node)) {
    const isData = (key === 'const' && !isObject(value)) || (key === 'enum' && Array.isArray(value));
    if (isData && findRoundedNumber(value) !== undefined) {
      throw new UsageError(
        `${source} has a number in "${key}" that is too large to compare exactly. Make it a string.`,
      );
    }
    checkNumbers(value, source);
  }
}

/** `given` is the JSON itself, or a file's path. */
export async function loadSchema(given: string, cwd: string = path.sep): Promise<LoadedSchema> {
  const isInline = /^[{[]|^(true|false)$/.test(given);
  const source = isInline ? '--json-schema' : `--json-schema ${given}`;
  const warnings: string[] = [];
  const warn = (text: string): unknown => warnings.push(text);
  const text = isInline ? given : await readUserFile(path.resolve(cwd, given), '--json-schema', warn);
  const tooDeep = new UsageError(`${source} is nested more than ${DEEPEST} levels deep.`);
  const written = await parseUserJson(text, source).catch((error) => {
    throw error instanceof RangeError ? tooDeep : error;
  });
  if (isTooDeep(written)) throw tooDeep;
  const parsed = unwrap(written);
  checkNumbers(parsed, source);
  if (!isObject(parsed) && parsed !== true) {
    throw new UsageError(`${source} must hold a JSON Schema, such as {"type": "object"}.`);
  }
  // With $async, a validator gives a promise, which would pass for a yes.
  const { $schema, $async: _, ...schema } = parsed === true ? ({} as Schema) : parsed;
  const problems: unknown[] = [];
  for (const draft of draftsOf($schema, source)) {
    const compiled = await compile(schema, draft).catch((error) => void problems.push(error));
    if (!compiled) continue;
    const { validate, unknown } = compiled;
    return {
      schema,
      warnings: [
        ...warnings,
        ...[...unknown].map((what) => `${source} has the unknown ${what}, which was not checked.`),
      ],
      faultsOf(value: unknown): string[] {
        if (isTooDeep(value)) return [`the value is nested more than ${DEEPEST} levels deep`];
        const isValid = timeBox(1000, () => validate(value));
        if (isValid === undefined) return ['the value takes too long to check against the patterns of the schema'];
        return isValid ? [] : [...new Set(validate.errors?.map(describeFault))];
      },
    };
  }
  throw new UsageError(`${source} is not a valid JSON Schema: ${oneLine(messageOf(problems[0]), 500)}`);
}
