// Secrets that nobody told the run about, which are known by their look alone.
import { createRequire } from 'node:module';
import type { Found } from './find-words.ts';
import { fromBase64, isPlaceholder, isWordlike, looksRandom } from './looks.ts';
import { findPrivateKeys, type Span } from './private-keys.ts';
import { TOKEN_FORMATS } from './token-formats.ts';

const SHORTEST_PASSWORD = 8;

/** A credential that the text around it gives away. `value` is sticky, starts at `start`, and captures the credential last. */
interface Setting {
  name: string;
  start: string;
  value: RegExp;
  accepts(credential: string, match: RegExpExecArray): boolean;
}

function isUrlCredential(credential: string, [, user, host = '']: RegExpExecArray): boolean {
  if (credential.length < SHORTEST_PASSWORD || credential === user) return false;
  return !(isWordlike(credential) && /^(localhost|host|127\.0\.0\.1)\b|\bexample\.(com|org|net)\b/.test(host));
}

function isHeaderCredential(credential: string): boolean {
  const [, password] = /^[^:]*:(.*)$/s.exec(fromBase64(credential) ?? '') ?? [];
  if (password !== undefined) return password.length >= SHORTEST_PASSWORD && !isPlaceholder(password);
  return credential.length >= 12 && /\d|[a-z][A-Z]/.test(credential) && !isWordlike(credential);
}

/** None of them takes in a character that would end a command, so a mask cannot hide one from whoever approves it. */
const SETTINGS: Setting[] = [
  {
    name: 'a password in a URL',
    start: '://(?=[^\\s/@]{8,1000}@)',
    value: /:\/\/(?=([^\s/:]*):[^\s/]*@([\w.-]+))\1:((?:[^\s/"'`\\;&|<>(){}[\]$]|\$(?![A-Z_]{3})){1,1000})(?=@)/y,
    accepts: isUrlCredential,
  },
  {
    name: 'a token in a URL',
    start: '://(?=[^\\s/@]{8,1000}@)',
    value: /:\/\/([\w.~-]{20,})(?=(?::|:x-oauth-basic)?@)/y,
    accepts: (token) => looksRandom(token, 12),
  },
  {
    name: 'a credential in a URL or a connection string',
    start: '=(?<=(?:[Tt]oken|[Ss]ecret|[Pp]assword|[Pp]wd|[Kk]ey|sig|[Ss]ignature)=)',
    value:
      /=(?<=(?:[?&]|;|\\u0026)(?:[\w-]{0,24}(?:token|secret|password|pwd|signature|(?:api|account|access)[_-]?key)|sig)=)([\w%+/=.~!@*^-]{8,})/iy,
    accepts: (value, { input, index }) =>
      looksRandom(
        value.replaceAll('%', ''),
        /(password|pwd)$/i.test(input.slice(Math.max(0, index - 8), index)) ? 8 : 16,
      ),
  },
  {
    name: 'a credential in a header',
    start: 'uthorization|UTHORIZATION|-[Aa]pi-[Kk]ey|-API-K(?:EY|ey)|-TOKEN|-Token',
    value:
      /(?:uthorization|(?<=\bx|\bx-goog)-api-key|(?<=private|job|x-auth|x-vault)-token)\\?["']?\]?[ \t]?[:=,][ \t]*\\?["']?(?:[a-z]{3,10}[ \t]+)?([\w+/=.~-]{8,})/iy,
    accepts: isHeaderCredential,
  },
  { name: 'a bearer token', start: 'earer ', value: /earer ([\w+/=.~-]{20,})/y, accepts: isHeaderCredential },
  {
    name: 'an AWS secret key',
    start: 'ccess_key|CCESS_KEY|ccessKey',
    value: /(?<=secret_?a)ccess_?key\\?["']?[ \t]*[:=][ \t]*\\?["']?([A-Za-z\d+/]{40})(?![A-Za-z\d+/])/iy,
    accepts: (key) => !isWordlike(key),
  },
];

/** The start of a word, also where an escape such as `\n` or `%20` comes before it. */
const WORD_START = /(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2})/y;
/** Such as `npm_config_prefix`, for which no rule need be loaded. */
const NAME = /^([a-z]{1,15}([_./:=-]+|$))+$/;
const TOKEN = /[\w+/=.:-]{16,4000}/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function runRule(name: string, content: string): Span[] {
  const rules: typeof import('./token-rules.entry.ts') = createRequire(import.meta.url)('#dist/token-rules');
  return rules.runRule(name, content);
}

const found = ([from, to]: Span, name: string): Found => ({ from, to, source: { name, kind: 'shape' } });

const FORMATS = TOKEN_FORMATS.map(([issuer, start, rest]) => ({
  issuer,
  pattern: new RegExp(`^(?:${start})${rest ?? ''}`),
  hasRule: rest === undefined,
}));

function findToken(text: string, at: number): Found[] {
  const word = matchAt(WORD_START, text, at) && matchAt(TOKEN, text, at)?.[0];
  if (!word || NAME.test(word)) return [];
  return FORMATS.flatMap(({ issuer, pattern, hasRule }) => {
    const length = pattern.exec(word)?.[0].length;
    if (!length) return [];
    const spans: Span[] = hasRule ? runRule(issuer, word) : [[0, length]];
    const real = spans.filter((span) => !isPlaceholder(word.slice(...span)));
    return real.map(([from, to]) => found([at + from, at + to], `a token (${issuer})`));
  });
}

function findSetting(text: string, at: number): Found[] {
  return SETTINGS.flatMap(({ name, value, accepts }) => {
    const match = matchAt(value, text, at);
    const credential = match?.at(-1);
    if (!match || !credential || isPlaceholder(credential) || !accepts(credential, match)) return [];
    const end = at + match[0].length;
    return found([end - credential.length, end], name);
  });
}

const TOKEN_START = new RegExp(`(?:${TOKEN_FORMATS.map(([, start]) => start).join('|')})(?=[\\w+/.-]{12})`, 'g');
const SETTING_START = new RegExp([...new Set(SETTINGS.map(({ start }) => start))].join('|'), 'g');

export function findShapes(text: string): Found[] {
  return [
    ...[...text.matchAll(TOKEN_START)].flatMap(({ index }) => findToken(text, index)),
    ...[...text.matchAll(SETTING_START)].flatMap(({ index }) => findSetting(text, index)),
    ...findPrivateKeys(text).flatMap((lines) => lines.map((line) => found(line, 'a private key'))),
  ];
}
