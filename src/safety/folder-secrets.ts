// The secrets that lie in files. Those of a checkout are untrusted, so none of them can fail a run.
import path from 'node:path';
import { findRepository, readSmallFile } from '../disk/checkout.ts';
import { parseEnv } from '../settings/env-file.ts';
import { decodeText } from '../text/decode.ts';
import { looksRandom } from '../text/looks.ts';
import { isEnvFile } from './credential-files.ts';
import { isDescribingName } from './secret-names.ts';
import { confidentialParts, type Field, jsonFields, shapedParts } from './secret-values.ts';

/** A value that may be a secret, and the variable or field that holds it. */
export interface Candidate {
  name: string;
  value: string;
  /** Only its place and its random look speak for it. */
  isGuess?: boolean;
}

/** Each captures a name, and then the value in one of its other groups. */
const FIELD_PATTERNS = [
  // INI, TOML, YAML, HCL and env files, with the lines that are commented out.
  /(?<![\w.-])([\w.-]{1,80})["']?[ \t]{0,80}[:=][ \t]{0,80}(?:"((?:\\.|[^"\\\n])*)"|'([^'\n]*)'|(\S[^\r\n]*))/g,
  // .netrc and .yarnrc
  /(?<![a-z])(password|authToken)"?\s{1,80}(?:"([^"\n]*)"|([^\s=:]\S*))/g,
  // Maven and NuGet
  /<(\w{1,80})>([^<\n]+)</g,
  /key="(\w{1,80})" value="([^"\n]*)"/g,
];
const PGPASS_PASSWORD = /^(?:[^:\n]*:){4}(.+)$/gm;

function textFields(text: string): Field[] {
  return FIELD_PATTERNS.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(([, name = '', ...values]): Field => {
      const value = values.find(Boolean) ?? '';
      return [name, value.replace(/(?<=\S)[ \t]+(#.*|\/\/ .*)$/, '')];
    }),
  );
}

async function fieldsOf(file: string, text: string): Promise<Field[]> {
  if (isEnvFile(file)) return [...Object.entries(await parseEnv(text)), ...textFields(text)];
  if (/pgpass/i.test(file)) return [...text.matchAll(PGPASS_PASSWORD)].map(([, value = '']) => ['password', value]);
  if (text.includes('-----BEGIN ') && /\.(pem|key|p8)$|^id_/.test(path.basename(file))) return [];
  if (file.endsWith('.ppk')) return [['key', /Private-Lines: \d+([\s\S]*)Private-MAC/.exec(text)?.[1] ?? '']];
  const isBareToken = /^[\w+/.~-]+=*$/.test(text.trim());
  return jsonFields(text, '') ?? (isBareToken ? [['token', text]] : textFields(text));
}

/** What a credential file holds in confidence: by the names of its fields, by shape, or by its random look. */
export async function readCredentialFile(file: string): Promise<Candidate[]> {
  const bytes = readSmallFile(file);
  const text = bytes ? await decodeText(bytes).catch(() => bytes.toString('latin1')) : '';
  const fields = await fieldsOf(file, text);
  const isRandom = ([name, value]: Field): boolean =>
    /^[\w+/=.-]+$/.test(value) && looksRandom(value, 20) && !isDescribingName(name);
  // A state file is full of IDs and hashes.
  const guesses = file.includes('.tfstate') ? [] : fields.filter(isRandom);
  return [
    ...fields.flatMap((field) => confidentialParts(field).map((value) => ({ name: field[0], value }))),
    ...shapedParts(text).map((value) => ({ name: 'a credential', value })),
    ...guesses.map(([name, value]) => ({ name, value, isGuess: true })),
  ];
}

function credentialsIn(config: string): string[] {
  const inUrls = [...config.matchAll(/https?:\/\/([^\s/@:]*)(?::([^\s/]*))?@/gi)].flatMap(([, user = '', password]) => {
    // A token may stand in the place of the user, alone or before a fixed word.
    const isToken = user.length >= 20 && (!password || password === 'x-oauth-basic');
    return isToken ? user : (password ?? []);
  });
  const inHeaders = [...config.matchAll(/extraheader[ \t]*=[ \t"]*[\w-]+:[ \t]*(?:(\w+)[ \t]+)?([^\s"]+)/gi)].flatMap(
    ([, scheme, value = '']) =>
      scheme?.toLowerCase() === 'basic' ? [value, Buffer.from(value, 'base64').toString().replace(/^.*?:/, '')] : value,
  );
  const inSettings = [...config.matchAll(/(?:password|token)[ \t]*=[ \t"]*([^\s";$]+)/gi)].flatMap(
    ([, value]) => value ?? [],
  );
  return [...inUrls, ...inHeaders, ...inSettings];
}

/** The credentials in the repository's config and in the files that it includes, where actions/checkout puts its token. */
export function readGitCredentials(cwd: string): string[] {
  return (findRepository(cwd)?.gitFolders ?? []).flatMap((folder) => {
    const read = (file: string): string => readSmallFile(path.resolve(folder, file))?.toString() ?? '';
    const config = read('config');
    const included = [...config.matchAll(/^[ \t]*path[ \t]*=[ \t"]*([^"\r\n]+)/gm)].map(([, file = '']) => read(file));
    return [config, ...included].flatMap(credentialsIn);
  });
}
