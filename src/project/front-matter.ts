import { isObject } from '../core/json.ts';

const LONGEST = 32_000;
const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(---|\.\.\.)[ \t]*$/m;
const KEY = /^([\w-]+)[ \t]*:(.*)$/s;
const CLOSERS: Record<string, string> = { '[': ']', '{': '}', '"': '"', "'": "'" };

/** A Markdown file and its front matter. A key is found in any case, with or without hyphens and underscores. */
export class Document {
  readonly body: string;
  readonly #fields: Map<string, unknown>;

  constructor(body: string, fields: [string, unknown][] = []) {
    this.body = body.trim();
    this.#fields = new Map(fields.map(([key, value]) => [plainKey(key), value]));
  }

  has(key: string): boolean {
    return (this.#fields.get(plainKey(key)) ?? '') !== '';
  }

  text(key: string): string | undefined {
    const value = this.#fields.get(plainKey(key));
    return value === undefined || isObject(value) ? undefined : [value].flat().join(' ').trim() || undefined;
  }

  flag(key: string): boolean | undefined {
    const text = this.text(key);
    return text === undefined ? undefined : /^(true|yes|on|1)\b/i.test(text);
  }

  /** A YAML list, or a text whose items are parted by `separator` outside brackets. */
  list(key: string, separator = /[\s,]/): string[] | undefined {
    if (!this.has(key)) return undefined;
    const value = this.#fields.get(plainKey(key));
    if (Array.isArray(value)) return value.map(String);
    // Other runners write tools as a map of switches.
    if (isObject(value)) return Object.keys(value).filter((name) => String(value[name]) === 'true');
    const items = [''];
    for (const [token] of String(value).matchAll(/\([^()]*\)|\{[^{}]*\}|./gs)) {
      if (token.length === 1 && separator.test(token)) items.push('');
      else items[items.length - 1] += token;
    }
    return items.map((item) => item.trim().replace(/^(["'])(.*)\1$/, '$2')).filter(Boolean);
  }
}

const plainKey = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');

/** What the author of a value that is not YAML meant: the text as it stands. */
function asWritten(key: string, value: string): string | string[] {
  const closer = CLOSERS[value.charAt(0)];
  if (closer && !value.includes(closer, 1)) throw new Error(`In its front matter, ${key} lacks a closing ${closer}.`);
  if (value.startsWith('- '))
    return value
      .split(/(?:^|\n)\s*- /)
      .slice(1)
      .map((item) => item.trim());
  return value.replace(/^[|>][+-]?\n/, '');
}

/** People write descriptions with bare colons and globs with a leading star, so one such value must not spoil the rest. */
async function parseField(field: string): Promise<[string, unknown][]> {
  const [, key, rest = ''] = KEY.exec(field) ?? [];
  if (!key) return [];
  const value = rest.trim();
  // To YAML, the rest of "Fixes issue #12" would be a comment.
  if (/^\w[^\n#]*$/.test(value) || (key === 'description' && /^\w/.test(value))) return [[key, value]];
  const { parse } = await import('yaml');
  try {
    return [[key, parse(`value: ${rest}`, { schema: 'failsafe', logLevel: 'error' }).value]];
  } catch {
    return [[key, asWritten(key, value)]];
  }
}

/** Throws where the front matter cannot be made sense of. */
export async function parseDocument(text: string): Promise<Document> {
  const rest = text.replace(OPENING, '');
  if (rest === text) return new Document(text);
  const end = CLOSING.exec(rest);
  if (!end) throw new Error('Its front matter has no closing ---.');
  if (end.index > LONGEST) throw new Error(`Its front matter is over ${LONGEST} characters.`);
  const matter = rest.slice(0, end.index);
  const indent = /^[ \t]*(?=[^\s#])/m.exec(matter)?.[0] ?? '';
  const lines = matter.split('\n').map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  const fields = lines
    .filter((line) => !line.startsWith('#'))
    .join('\n')
    .split(/^(?=[\w-]+[ \t]*:)/m);
  return new Document(rest.slice(end.index + end[0].length), (await Promise.all(fields.map(parseField))).flat());
}
