// What a value looks like: words, a placeholder, or the output of a random generator.

const PLACEHOLDER_WORDS = new Set(
  `a access add admin an anthropic any anything api app auth bar baz be change changeit changeme client database db
  default demo dev development disabled do dummy empty enter example fake false fill fixme foo foobar for github goes
  guest here hidden in insecure insert invalid is it jwt key lm local localhost masked me minio minioadmin mock my mysql
  name needed no none not null of ollama one only openai optional own pass passwd password paste placeholder please
  postgres postgresql private prod production put pwd random real redacted redis replace replaceme required root sample
  secret set sk some something string studio tbd test testing the this to todo token true undefined unknown unset unused
  use used user username value with you your`.split(/\s+/),
);
const LONGEST_WORDS = 200;
/** What stands for a value in a shell, a template or a manual. */
const REFERENCE =
  /^(\$\{.*\}|\$\(.*\)|\$[A-Z_][A-Z\d_]*|\$[a-z_]+|#?\{.*\}|<.*>|\[[\w -]*\]|%\w+%|%\(\w+\)s|__\w+__|op:\/\/.*)$/;
const BLANKED = /x{8}|X{8}|\*{4}|\.{3}$|…|EXAMPLE|^(.)\1*$/;

/** A letter, and those that often follow it in English words. */
const LETTER_PAIRS = `a:bcdfgiklmnprstuvwxyz b:aeijlorsuy c:acehiklortuy d:adegilmorsuy e:abcdefgilmnopqrstvwxy f:aefilortuy
  g:aeghilnorsu h:aeiortuy i:abcdefglmnoprstvxz j:aeosu k:aeinsu l:adefilopstuy m:abeimopsuy n:acdefgiklnostuvy
  o:abcdfgijklmnoprstuvwxy p:adehiloprstuy q:lu r:abcdefgiklmnoprstuvy s:acehiklmopqstuwy t:acehilmoprstuwy
  u:abcdefgilmnprstx v:aeio w:aehinors x:aceipt y:celmnopst z:aeio`;
const FOLLOWERS = new Map(LETTER_PAIRS.split(/\s+/).map((pairs) => [pairs[0], pairs.slice(2)]));

/** A long one may have a rare pair of letters, as where two words meet. */
function isWord(part: string): boolean {
  const letters = [...part.toLowerCase()];
  const rarePairs = letters.slice(1).filter((letter, at) => !FOLLOWERS.get(letters[at])?.includes(letter)).length;
  return part.length > 2 && /[aeiouy]/i.test(part) && rarePairs <= Math.floor(part.length / 8);
}

/** The words and numbers of a name or a value, in any of the usual styles. */
export const splitWords = (text: string): string[] => text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? [];

/** Whether a person could have made it up from words, like `payments-service`. */
export function isWordlike(value: string): boolean {
  if (value.length > LONGEST_WORDS || !/^[\w ./:@,-]+$/.test(value)) return false;
  const parts = splitWords(value);
  // Hexadecimal digits spell short words by chance.
  if (/^[a-f\d-]+$/i.test(value)) return false;
  if (/^[a-z]+([_. -]([a-z]+|v?\d{1,4}))+$/.test(value)) return true;
  return parts.filter(isWord).join('').length * 5 >= parts.join('').length * 3;
}

/** Up to three of them may run together, as in `mysecretkey`. */
function isPlaceholderWord(word: string, most = 3): boolean {
  if (PLACEHOLDER_WORDS.has(word)) return true;
  const splitsAt = (at: number): boolean =>
    at > 1 &&
    word.length - at > 1 &&
    PLACEHOLDER_WORDS.has(word.slice(0, at)) &&
    isPlaceholderWord(word.slice(at), most - 1);
  return most > 1 && [...word].some((_, at) => splitsAt(at));
}

/** Whether it only stands where a secret would, like `your-api-key`, `changeme` or `<token>`. */
export function isPlaceholder(value: string): boolean {
  if (REFERENCE.test(value) || BLANKED.test(value)) return true;
  if (value.length > LONGEST_WORDS || !/^[a-z][\w .:%-]*$/i.test(value)) return false;
  if (/^(your|replace|change)[-_ ]|[-_ ]here$/i.test(value) && isWordlike(value)) return true;
  const words = splitWords(value.replace(/%[\dA-F]{2}|\d{1,4}$/g, ' ')).map((word) => word.toLowerCase());
  return words.every((word) => isPlaceholderWord(word));
}

/** Whether it has an unbroken run of at least `length` letters and digits that make no words. */
export function looksRandom(value: string, length: number): boolean {
  const isMixed = (run: string): boolean => /[a-z]/i.test(run) && (/\d/.test(run) || /[a-z][A-Z]/.test(run));
  return value.split(/[^A-Za-z\d+/]/).some((run) => run.length >= length && isMixed(run) && !isWordlike(run));
}

/** The text that `value` is the base64 of, if it is that of any text. */
export function fromBase64(value: string): string | undefined {
  if (!/^[A-Za-z\d+/]{8,}={0,2}$/.test(value)) return undefined;
  const text = Buffer.from(value, 'base64').toString('latin1');
  return /[^\t-\r -~]/.test(text) ? undefined : text;
}
