// The mcpServers file, as Claude Code and most other clients read it.

import path from 'node:path';
import * as v from 'valibot';
import { UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import { closestName } from '../settings/closest-name.ts';
import { MODEL_KEY_VARIABLES, SHORTEST_KEY } from '../settings/model-keys.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import { parseUserJson, readUserFile, type Warn } from '../settings/user-files.ts';
import { serverName } from './tool-names.ts';

type Texts = Record<string, string>;

export interface StdioServer {
  type: 'stdio';
  name: string;
  argv: string[];
  env: Texts;
  cwd: string;
}

export interface RemoteServer {
  type: 'http' | 'sse';
  name: string;
  url: URL;
  headers: Texts;
}

export type ServerConfig = StdioServer | RemoteServer;

const SHAPE = '{"mcpServers": {"NAME": {"command": "…", "args": ["…"]}}}';

const text = v.pipe(v.union([v.string(), v.number(), v.boolean()], 'must be text'), v.transform(String));
const anObject = v.custom<Record<string, unknown>>(isObject, 'must be an object');
const texts = v.nullish(v.pipe(anObject, v.record(v.string(), text)), {});
const FIELDS = {
  type: v.nullish(text),
  command: v.nullish(text),
  args: v.nullish(v.array(text, 'must be a list, with one item for each argument'), []),
  env: texts,
  cwd: v.nullish(text, '.'),
  url: v.nullish(text),
  headers: texts,
  disabled: v.nullish(v.boolean('must be true or false')),
};
const ENTRY = v.pipe(anObject, v.looseObject(FIELDS));
type Entry = v.InferOutput<typeof ENTRY>;
type Fail = (problem: string) => never;

function checkEntry(raw: unknown, fail: Fail): Entry {
  const parsed = v.safeParse(ENTRY, raw);
  if (!parsed.success) fail(`"${v.getDotPath(parsed.issues[0]) ?? 'its entry'}" ${parsed.issues[0].message}.`);
  // Other clients add keys of their own, so only one that looks like a slip is refused.
  for (const key of Object.keys(parsed.output).filter((each) => !Object.hasOwn(FIELDS, each))) {
    const meant = closestName(key, Object.keys(FIELDS));
    if (meant) fail(`there is no key "${key}". Did you mean "${meant}"?`);
  }
  return parsed.output;
}

function expand(written: string, env: Environment, fail: Fail): string {
  const value = written.replace(/\$\{(?:env:)?([a-z_]\w*)(?::-([^}]*))?\}/gi, (_, name: string, fallback?: string) => {
    const found = (Object.hasOwn(env, name) && env[name]) || fallback;
    return found ?? fail(`the variable ${name} is not set. Set it, or give a default: \${${name}:-default}.`);
  });
  const leaked = MODEL_KEY_VARIABLES.find((name) => {
    const key = env[name]?.trim() ?? '';
    return key.length >= SHORTEST_KEY && value.includes(key);
  });
  if (leaked) fail(`it would get the model key in ${leaked}. Give it a key of its own, under another name.`);
  return value.includes('\0') ? fail('a value holds a NUL character.') : value;
}

/** Neither the URL nor a header is quoted in a message, since either may hold a secret. */
function remoteTarget(address: string, headers: Texts, fail: Fail): Pick<RemoteServer, 'url' | 'headers'> {
  if (!URL.canParse(address) || !/^\s*https?:/i.test(address)) fail('"url" must start with http:// or https://.');
  const url = new URL(address);
  if (url.username || url.password) fail('"url" holds a user or password. Put them in an Authorization header.');
  for (const [name, value] of Object.entries(headers)) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) fail('"headers" holds a name that HTTP does not allow.');
    if (/[^\t -~]/.test(value.trim())) fail(`the header ${name} holds a line break or a character outside ASCII.`);
  }
  return { url, headers };
}

function toServer(name: string, entry: Entry, { env, cwd }: Pick<Settings, 'env' | 'cwd'>, fail: Fail): ServerConfig {
  const fill = (written: string): string => expand(written, env, fail);
  const fillAll = (all: Texts): Texts =>
    Object.fromEntries(Object.entries(all).map(([key, value]) => [key, fill(value)]));
  const written = entry.type?.trim().toLowerCase() ?? (entry.url && !entry.command ? 'http' : 'stdio');
  const type = written.replace(/^streamable[-_]?/, '');
  if (type === 'http' || type === 'sse') {
    return { type, name, ...remoteTarget(fill(entry.url ?? ''), fillAll(entry.headers), fail) };
  }
  if (type !== 'stdio') fail(`"type" must be stdio, http or sse, not "${entry.type}".`);
  if (!entry.command?.trim()) fail('it needs a "command" or a "url".');
  const argv = [entry.command.trim(), ...entry.args].map(fill);
  return { type, name, argv, env: fillAll(entry.env), cwd: path.resolve(cwd, fill(entry.cwd)) };
}

/** The entries of one --mcp-config, which is a file or the JSON itself. `source` names it in messages. */
async function readEntries(
  given: string,
  cwd: string,
  warn: Warn,
): Promise<{ source: string; entries: Record<string, unknown> }> {
  const isInline = given.startsWith('{');
  const source = isInline ? '--mcp-config' : `--mcp-config ${given}`;
  const file = await parseUserJson(
    isInline ? given : await readUserFile(path.resolve(cwd, given), '--mcp-config', warn),
    source,
  );
  if (isObject(file) && isObject(file.mcpServers)) return { source, entries: file.mcpServers };
  throw new UsageError(`${source} has no "mcpServers" object. Write it as ${SHAPE}.`);
}

/** The servers of every --mcp-config, in order of name. A later entry replaces an earlier one of the same name. */
export async function readMcpConfig(
  settings: Pick<Settings, 'mcpConfig' | 'env' | 'cwd' | 'warnings'>,
): Promise<ServerConfig[]> {
  const latest = new Map<string, { raw: unknown; source: string }>();
  for (const given of settings.mcpConfig ?? []) {
    const { source, entries } = await readEntries(given, settings.cwd, (text) => settings.warnings.push(text));
    for (const [key, raw] of Object.entries(entries)) latest.set(key, { raw, source });
  }
  const servers = new Map<string, ServerConfig>();
  for (const [key, { raw, source }] of latest) {
    const fail: Fail = (problem) => {
      throw new UsageError(`${source}, server "${key}": ${problem}`);
    };
    const entry = checkEntry(raw, fail);
    if (entry.disabled) continue;
    const name = serverName(key) ?? fail('give it a name of 1 to 40 ASCII letters, digits and hyphens.');
    if (servers.has(name.toLowerCase())) fail(`another server's tools also start with mcp__${name}. Rename one.`);
    servers.set(name.toLowerCase(), toServer(name, entry, settings, fail));
  }
  return [...servers.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
