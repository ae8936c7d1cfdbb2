// GitHub's own published descriptions of its API, as checks for what the tests' stand-in is sent and answers.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { schema } from '@octokit/graphql-schema';
import Ajv from 'ajv';
import { buildClientSchema, graphql } from 'graphql';

const file = createRequire(new URL('contracts/', import.meta.url)).resolve(
  '@octokit/openapi/generated/api.github.com.json',
);
const description = JSON.parse(fs.readFileSync(file, 'utf8'));
const graph = buildClientSchema(schema.json.data ?? schema.json);
const ajv = new Ajv({ strict: false, validateFormats: false });
const follow = (node) =>
  node.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((at, key) => at[key], description)
    : node;

/** As JSON Schema, and stricter: GitHub passes over a field that it does not know, which would hide a misspelt one. */
function toSchema(node, isPartial) {
  const { type, nullable, properties, items, required, oneOf, anyOf = oneOf, enum: choices } = follow(node);
  const within = (each) => toSchema(each, isPartial);
  const fields =
    properties && Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, within(each)]));
  const own = {
    type,
    enum: choices,
    anyOf: anyOf?.map(within),
    items: items && within(items),
    ...(fields && { properties: fields, additionalProperties: false, required: isPartial ? [] : required }),
  };
  return nullable ? { anyOf: [{ type: 'null' }, own] } : own;
}

const validators = new Map();
function check(what, node, value, isPartial = false) {
  if (!validators.has(what)) validators.set(what, ajv.compile(JSON.parse(JSON.stringify(toSchema(node, isPartial)))));
  const validate = validators.get(what);
  if (!validate(value)) throw new Error(`${what}: ${JSON.stringify(validate.errors)}`);
}

const templates = Object.keys(description.paths)
  .sort((a, b) => a.split('{').length - b.split('{').length)
  .map((template) => [
    template,
    new RegExp(`^${template.replace(/\{([\w-]+)\}/g, (_, name) => `(?<${name.replaceAll('-', '_')}>[^/]+)`)}$`),
  ]);

/** Throws unless the request is one that GitHub describes. Gives its operation's ID, its parameters and a check of the answer. */
export function checkRequest(method, url, body) {
  const [template, pattern] = templates.find(([, each]) => each.test(url.pathname)) ?? [];
  const operation = description.paths[template]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub has no ${method} ${url.pathname}`);
  const { operationId: id, parameters = [], requestBody, responses } = operation;
  const given = [...Object.entries(pattern.exec(url.pathname).groups ?? {}), ...url.searchParams];
  const values = {};
  for (const [name, text] of given) {
    const parameter = parameters.map(follow).find((each) => each.name === name);
    if (!parameter) throw new Error(`${id} has no parameter ${name}`);
    values[name] = parameter.schema.type === 'integer' ? Number(text) : decodeURIComponent(text);
    check(`${id} ${name}`, parameter.schema, values[name]);
  }
  if (body !== undefined || requestBody?.required)
    check(`${id} body`, requestBody.content['application/json'].schema, body);
  const status = Number(Object.keys(responses)[0]);
  const answer = follow(responses[status]).content?.['application/json'].schema;
  return { id, values, status, checkAnswer: (value) => answer && check(`${id} answer`, answer, value, true) };
}

/** Runs an operation on GitHub's schema. Throws where the schema does not allow it. */
export async function runGraphql({ query, variables }, rootValue) {
  const result = await graphql({ schema: graph, source: query, variableValues: variables, rootValue });
  const broken = result.errors?.find(({ originalError }) => !originalError?.type);
  if (broken) throw broken;
  return {
    data: result.data,
    errors: result.errors?.map(({ message, originalError }) => ({ message, type: originalError.type })),
  };
}
