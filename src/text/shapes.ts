// Secrets that nobody told the run about, which are known by their look alone.
import { createRequire } from 'node:module';
import { createWordFinder, type Found } from './find-words.ts';
import { fromBase64, isPlaceholder, isWordlike, looksRandom } from './looks.ts';
import { createMask, type Mask } from './mask.ts';
import { findPrivateKeys, KEY_REACH, type Span } from './private-keys.ts';
import { TOKEN_FORMATS } from './token-formats.ts';

const SHORTEST_PASSWORD = 8;
/** No credential fits in less, with what gives it away. Most of an event's keys and values are shorter. */
const SHORTEST_SHAPE = 12;

/** A credential that the text around it gives away. `value` goes on from a keyword, and captures it last. */
interface Setting {
  name: string;
  /** With none, it goes on from the `://` of a URL that names a user. */
  keywords: string[];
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
    keywords: [],
    value: /([^\s/:]{0,200}):(?=[^\s/]{1,1000}@([\w.-]+))((?:[^\s/"'`\\;&|<>(){}[\]$]|\$(?![A-Z_]{3})){1,1000})(?=@)/y,
    accepts: isUrlCredential,
  },
  {
    name: 'a token in a URL',
    keywords: [],
    value: /([\w.~-]{20,})(?=(?::|:x-oauth-basic)?@)/y,
    accepts: (token) => looksRandom(token, 12),
  },
  {
    name: 'a credential in a URL or a connection string',
    keywords: ['ken=', 'cret=', 'word=', 'pwd=', 'Pwd=', 'PWD=', 'key=', 'Key=', 'sig=', 'gnature='],
    value:
      /(?<=(?:[?&]|;|\\u0026)(?:[\w-]{0,24}(?:token|secret|password|pwd|signature|(?:api|account|access)[_-]?key)|sig)=)([\w%+/=.~!@*^-]{8,})/iy,
    accepts: (value, { input, index }) =>
      looksRandom(
        value.replaceAll('%', ''),
        /(password|pwd)=$/i.test(input.slice(Math.max(0, index - 9), index)) ? 8 : 16,
      ),
  },
  {
    name: 'a credential in a header',
    keywords: ['rization', 'RIZATION', '-key', '-Key', '-KEY', '-token', '-Token', '-TOKEN'],
    value:
      /(?<=authorization|\bx(?:-goog)?-api-key|(?:private|job|x-auth|x-vault)-token)\\?["']?\]?[ \t]?[:=,][ \t]*\\?["']?(?:[a-z]{3,10}[ \t]+)?([\w+/=.~-]{8,})/iy,
    accepts: isHeaderCredential,
  },
  {
    name: 'a bearer token',
    keywords: ['Bearer ', 'bearer '],
    value: /([\w+/=.~-]{20,})/y,
    accepts: isHeaderCredential,
  },
  {
    name: 'an AWS secret key',
    keywords: ['ss_key', 'SS_KEY', 'ssKey'],
    value: /(?<=secret_?access_?key)\\?["']?[ \t]*[:=][ \t]*\\?["']?([A-Za-z\d+/]{40})(?![A-Za-z\d+/])/iy,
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

/** Looks at the place where one of its keywords stands. */
type Matcher = (text: string, from: number, to: number) => Found[];

function tokenMatcher(issuer: string, rest: string | undefined): Matcher {
  const pattern = rest && new RegExp(rest, 'y');
  const spansIn = (word: string, startLength: number): Span[] => {
    if (!pattern) return runRule(issuer, word);
    return matchAt(pattern, word, startLength) ? [[0, pattern.lastIndex]] : [];
  };
  return (text, at, end) => {
    const word = matchAt(WORD_START, text, at) && matchAt(TOKEN, text, at)?.[0];
    if (!word || NAME.test(word)) return [];
    const real = spansIn(word, end - at).filter((span) => !isPlaceholder(word.slice(...span)));
    return real.map(([from, to]) => found([at + from, at + to], `a token (${issuer})`));
  };
}

function settingMatcher({ name, value, accepts }: Setting): Matcher {
  return (text, _, at) => {
    const match = matchAt(value, text, at);
    const credential = match?.at(-1);
    if (!match || !credential || isPlaceholder(credential) || !accepts(credential, match)) return [];
    const end = at + match[0].length;
    return [found([end - credential.length, end], name)];
  };
}

const KEYWORD_LENGTH = 4;
const withEach = (keywords: string[], matcher: Matcher): [string, Matcher][] => keywords.map((word) => [word, matcher]);

const findKeywords = createWordFinder(
  [
    ...TOKEN_FORMATS.flatMap(([issuer, starts, rest]) => withEach(starts.split(' '), tokenMatcher(issuer, rest))),
    ...SETTINGS.flatMap((setting) => withEach(setting.keywords, settingMatcher(setting))),
  ],
  KEYWORD_LENGTH,
);

/** Logs are full of URLs, and a pattern passes over the plain ones fastest. */
const URL_WITH_USER = /:\/\/(?=[^\s/]{8,1000}@)/g;
const URL_MATCHERS = SETTINGS.filter(({ keywords }) => keywords.length === 0).map(settingMatcher);

export function findShapes(text: string): Found[] {
  if (text.length < SHORTEST_SHAPE) return [];
  const shapes = findPrivateKeys(text).flatMap((lines) => lines.map((line) => found(line, 'a private key')));
  const look = (matcher: Matcher, from: number, to: number): void => void shapes.push(...matcher(text, from, to));
  findKeywords(text, look);
  for (const { index, 0: start } of text.matchAll(URL_WITH_USER)) {
    for (const matcher of URL_MATCHERS) look(matcher, index, index + start.length);
  }
  return shapes;
}

/** A mask for `secrets`, and for all that has the shape of one. */
export const createShapeMask = (secrets: string[] = []): Mask => createMask(secrets, findShapes, KEY_REACH);
