// Which parts of a variable's value, or of a credential file, are secret.
import path from 'node:path';
import { statOf } from '../disk/real-path.ts';
import { fromBase64, isPlaceholder, isWordlike, looksRandom } from '../text/looks.ts';
import { findPrivateKeys } from '../text/private-keys.ts';
import { findShapes } from '../text/shapes.ts';
import { isDescribingName, isSecretName } from './secret-names.ts';

export type Field = [name: string, value: string];

const SHORTEST_SECRET = 8;
const DEEPEST = 4;
const URL_START = /^[a-z][\w+.:-]{1,30}:\/\//i;
const URL_USER = /:\/\/([^\s:/]*)(?::([^\s/]*))?@/g;
/** In a query, a connection string or a list of flags. */
const ASSIGNMENT = /(?<![\w.-])([\w.-]{1,80})=(?:"([^"]*)"|'([^']*)'|\{([^}]*)\}|([^\s;&]*))/g;

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Each text in a JSON object or list, under the nearest name. Undefined for anything else. */
export function jsonFields(text: string, name: string): Field[] | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  const fieldsOf = (key: string, value: unknown): Field[] => {
    if (typeof value === 'string') return [[key, value]];
    const entries = Object.entries(value ?? {});
    return entries.flatMap(([inner, item]) => fieldsOf(Array.isArray(value) ? key : inner, item));
  };
  try {
    return fieldsOf(name, JSON.parse(text));
  } catch {
    return undefined;
  }
}

function inUrls(value: string): string[] {
  // A token may stand in the place of the user, alone or before a fixed word.
  const parts = [...value.matchAll(URL_USER)].flatMap(([, user = '', password]) => [
    ...(looksRandom(user, 12) && user.length >= 20 ? [user] : []),
    ...(password && password !== 'x-oauth-basic' ? [password] : []),
  ]);
  return parts.flatMap((part) => [part, percentDecoded(part)]);
}

/** What counts of a value whose name says that it is secret. */
function ownParts(name: string, value: string): string[] {
  if (URL_START.test(value)) {
    const steps = value
      .replace(/[?#].*/s, '')
      .split('/')
      .slice(3);
    const tokens = steps.filter((step) => looksRandom(step.replace(/[_-]/g, ''), 16));
    const isWebhook = /webhook/i.test(name) && !isWordlike(steps.join('/') || 'none');
    return tokens.length > 0 || isWebhook ? [value, ...tokens] : [];
  }
  if (isDescribingName(name) && (isWordlike(value) || value.length < 16 || value.startsWith('/'))) return [];
  // A list, `Bearer TOKEN` or `user:password`.
  const pieces = value.includes('\n') ? [] : value.split(/[\s,;:|]+/).filter((piece) => looksRandom(piece, 12));
  return [value, ...pieces];
}

/** What a variable or a field holds in confidence, however short. */
export function confidentialParts([name, raw]: Field, depth = 0): string[] {
  const value = raw.trim();
  if (!value || depth > DEEPEST) return [];
  const inFields = (fields: Field[]): string[] =>
    // In data, a field that is just called `key` mostly holds a name.
    fields.flatMap(([key, text]) => confidentialParts([/^keys?$/i.test(key) ? 'key id' : key, text], depth + 1));
  const json = jsonFields(value, name);
  if (json) return inFields(json);
  const isSecret = isSecretName(name);
  const assigned = [...value.matchAll(ASSIGNMENT)].flatMap(([, key = '', ...texts]): Field[] => {
    const text = texts.find(Boolean) ?? '';
    return [...new Set([text, percentDecoded(text)])].map((each) => [key, each]);
  });
  const decoded = fromBase64(value);
  return [
    ...(isSecret ? ownParts(name, value) : []),
    ...(decoded ? confidentialParts([name, decoded], depth + 1) : []),
    ...(isSecret && decoded ? (/^[^\s:{]+:(\S+)$/.exec(decoded)?.slice(1) ?? []) : []),
    ...inFields(assigned),
    ...inUrls(value),
    // A bare token counts by its name already, so a plain run loads no rules for its model key.
    ...(isSecret && /^[\w-]+$/.test(value) ? [] : shapedParts(value)),
  ];
}

/** The secrets that a text holds by their shape, so that they are known in their other spellings too. */
export function shapedParts(text: string): string[] {
  const keys = findPrivateKeys(text).map((lines) => text.slice(lines[0]?.[0], lines.at(-1)?.[1] ?? 0));
  const others = findShapes(text).map(({ from, to }) => text.slice(from, to));
  const tokens = others.filter((part) => !keys.some((key) => key.includes(part)));
  return [...keys, ...tokens, ...tokens.flatMap((token) => /^[^:]+:(.+)$/.exec(fromBase64(token) ?? '')?.[1] ?? [])];
}

function isPath(value: string, cwd: string): boolean {
  if (!/^[\w ./\\:@~+-]{1,300}$/.test(value) || !/[./\\]/.test(value)) return false;
  if (/^(~\/|\.{1,2}\/|\/[a-z]{3,}\/|[A-Z]:\\)/.test(value) && !/^[A-Za-z\d+/]{40,}$/.test(value)) return true;
  const isFileName = /\.(json|pem|key|crt|p12|pfx|jks|txt|ya?ml|toml)$/.test(value);
  return isFileName || (value.startsWith('/') && isWordlike(value)) || statOf(path.resolve(cwd, value)) !== undefined;
}

/** Whether a confidential part is worth a mask, which would make any other text that equals it unreadable. */
export function isMaskable(value: string, cwd: string): boolean {
  const isNumber = /^-?(\d[,_.]?){1,15} ?[a-z]{0,7}$/.test(value) && !/\d[a-z]{3}/.test(value);
  return value.length >= SHORTEST_SECRET && !isNumber && !isPlaceholder(value) && !isPath(value, cwd);
}
