// The one reading of a path pattern, for rules, --protect, `each`, Glob and Grep. Paths have forward slashes.
import picomatch from 'picomatch';

export interface GlobOptions {
  /** Whether a wildcard passes over names that start with a dot, as in a shell. */
  skipsDotfiles?: boolean;
  ignoresCase?: boolean;
}

/** An escape, a choice such as `@(a|b)`, a pair of brackets, or a sign that picomatch would not take as itself. */
const TOKEN = /\\.|[@+*?!]\([^()/|]*\|[^()/]*\)|\[(?:\[[^[\]/]*\]|[^[\]/])+\]|[()[\]+@!|"$^]/gs;

const escapeSigns = (text: string): string => text.replace(/[^\w\s\u0080-\uffff]/g, '\\$&');

/** `[user-id]` is no class, since its range runs backwards, and nor is `[[...slug]]`. */
function isClass(brackets: string): boolean {
  if (!/^\[(?![!^]\])(?:\[:\w+:\]|[^[\]])+\]$/.test(brackets)) return false;
  return [...brackets.slice(1, -1).matchAll(/(.)-(.)/gs)].every(([, from = '', to = '']) => from <= to);
}

/** Web frameworks name folders `(admin)` and `[lang]`, so parentheses are literal and brackets are read both ways. */
function toPicomatch(glob: string): string {
  return glob.replace(TOKEN, (token) => {
    if (token.length === 1) return `\\${token}`;
    if (!token.startsWith('[')) return token;
    return isClass(token) ? `@(${escapeSigns(token)}|${token})` : escapeSigns(token);
  });
}

/** Says whether a whole path matches any of the globs. A leading `!` is the caller's to read. */
export function compileGlobs(globs: string[], options: GlobOptions = {}): (file: string) => boolean {
  const flags = options.ignoresCase ? 'si' : 's';
  return picomatch(globs.map(toPicomatch), { dot: !options.skipsDotfiles, flags, posix: true, fastpaths: false });
}
