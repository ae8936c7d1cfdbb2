// The listed commands that read files and text.
import path from 'node:path';
import { statOf } from '../../disk/real-path.ts';
import type { Parsed } from './flags.ts';
import { type Form, form, hasAny, orHere, type Reading, UNQUOTED, valuesOf } from './form.ts';

const onlyText = (known: string): Form =>
  form(known, ({ operands }) => ({ paths: valuesOf(operands.filter(({ origin }) => origin === 'glob')) }));
const walks = (known: string): Form => form(known, ({ operands }) => ({ paths: orHere(operands), depth: 'names' }));

function search(parsed: Parsed, depth: Reading['depth']): Reading | string {
  const hasPattern = !hasAny(parsed, '-e -f --regexp --file --files');
  if (hasPattern && parsed.operands[0]?.origin === 'glob') return UNQUOTED;
  const files = parsed.operands.slice(hasPattern ? 1 : 0);
  return { paths: depth ? orHere(files) : valuesOf(files), depth };
}

function grepDepth(parsed: Parsed): Reading['depth'] {
  if (hasAny(parsed, '-R')) return 'linked';
  return hasAny(parsed, '-r --recursive') ? 'content' : undefined;
}

const grep = form(
  `-abcEFGHhIiLlnoPqRrsvwxZz# -ABCem= -f@ --color? --include= --exclude= --exclude-dir= --regexp= --max-count= --recursive
   --line-number --ignore-case --count --files-with-matches --only-matching --extended-regexp --fixed-strings --invert-match --quiet
   --word-regexp --no-filename --with-filename --no-messages --perl-regexp --files-without-match --binary-files=
   --context= --after-context= --before-context=`,
  (parsed) => search(parsed, grepDepth(parsed)),
);

/** Programs differ on a mark or a backslash in brackets, and so on where the pattern ends. Neither is listed. */
const patternUpTo = (mark: string): string =>
  String.raw`(?:[^${mark}\\[\n]|\\[^\n]|\[(?:[^${mark}\\[\]\n]|\[:[a-z]+:\])+\])*${mark}`;
const ADDRESS = String.raw`(?:\d+|\$|/${patternUpTo('/')})`;
const substitution = (mark: string): string =>
  String.raw`s${mark}${patternUpTo(mark)}(?:[^${mark}\\\n]|\\[^\n])*${mark}[gpI\d]*`;
const SUBSTITUTION = ['/', '#', '@', '\\|'].map(substitution).join('|');
const RANGE = String.raw`${ADDRESS}(?:,(?:${ADDRESS}|\+\d+))?`;
const BLOCK = String.raw`\{[pdq=](?:; ?[pdq=])*;?\}`;
const SED_COMMAND = `(?:${RANGE})?!?(?:[pdq=]|${BLOCK}|${SUBSTITUTION})`;
const SED_SCRIPT = new RegExp(`^${SED_COMMAND}(?:; ?${SED_COMMAND})*;?$`);

const sed = form('-nEr -e=', ({ values, operands }) => {
  const [first, ...rest] = operands;
  if (values.length === 0 && first?.origin !== 'literal') return UNQUOTED;
  const scripts = values.length > 0 ? values.map(([, script]) => script) : [first?.value ?? ''];
  if (!scripts.every((script) => SED_SCRIPT.test(script))) return 'only p, d, q and s/// are listed';
  return { paths: valuesOf(values.length > 0 ? operands : rest) };
});

const jq = form('-rcejnsSRMCa --raw-output --compact-output --slurp --sort-keys --tab --indent=', ({ operands }) => {
  const [filter, ...files] = operands;
  if (filter?.origin === 'glob') return UNQUOTED;
  const loadsMore = /(?<![.\w])(import|include|modulemeta|env)\b|\$\s*ENV/.test(filter?.value ?? '');
  return loadsMore ? 'modules and variables are not listed' : { paths: valuesOf(files) };
});

const FIND_SWITCH = /^([()!]|-(a|and|o|or|not|print0?|prune|empty|ls|quit|depth|xdev|executable|readable))$/;
const FIND_TEST = /^-(i?name|i?path|i?regex|regextype|type|m(ax|in)depth|size|[acm](time|min)|perm|user|printf)$/;

const find: Form = (args) => {
  const start = args.findIndex(({ value }) => /^[-()!,]/.test(value));
  const expression = start === -1 ? [] : args.slice(start);
  if (expression.some(({ origin }) => origin === 'glob')) return UNQUOTED;
  for (let at = 0; at < expression.length; at++) {
    const word = expression[at]?.value ?? '';
    if (FIND_TEST.test(word)) at++;
    else if (!FIND_SWITCH.test(word)) return `${word} is not listed`;
  }
  return { paths: orHere(args.slice(0, args.length - expression.length)), depth: 'names' };
};

/** `-v` is left out: it evaluates an array subscript, which can run a command. */
const test: Form = (args) => {
  const other = args.find(({ value }) => /^-./.test(value) && !/^-([defLnrswxzao]|eq|ne|[lg][te])$/.test(value));
  return other ? `${other.value} is not listed` : { paths: valuesOf(args) };
};

const echo: Form = (args) => ({ paths: valuesOf(args.filter(({ origin }) => origin === 'glob')) });
const checksum = form('-b');
const lookUp = (known: string): Form =>
  form(known, ({ operands }) => ({ paths: valuesOf(operands).filter((name) => name.includes('/')) }));

export const FILE_COMMANDS: Record<string, Form> = {
  cd: form(''),
  pwd: form('-LP'),
  ls: form('-1aAdFGhilnpRrSst --color? --all --group-directories-first --time-style=', (parsed) => ({
    paths: orHere(parsed.operands),
    depth: hasAny(parsed, '-R') ? 'names' : undefined,
  })),
  tree: walks('-adfF -LIP= --dirsfirst --noreport --gitignore'),
  du: walks('-achkms -d= --max-depth= --exclude='),
  find,
  stat: form('-L -c= --format='),
  file: form('-bi --mime-type'),
  realpath: form('-e'),
  readlink: form('-f'),
  cat: form('-AbeEnstTv'),
  head: form('-qv# -nc= --lines= --bytes='),
  tail: form('-qv# -nc= --lines= --bytes='),
  wc: form('-clLmw'),
  nl: form('-bsvw='),
  tac: form(''),
  paste: form('-s -d='),
  column: form('-t -s='),
  cmp: form('-s'),
  sha256sum: checksum,
  md5sum: checksum,
  sha1sum: checksum,
  sha512sum: checksum,
  cksum: form(''),
  // For a name that is not there, it would read another, with a suffix.
  zcat: form('-f', ({ operands }, cwd) => {
    const paths = valuesOf(operands);
    return paths.every((file) => file.endsWith('.gz') && statOf(path.resolve(cwd, file)))
      ? { paths }
      : 'name a .gz file that exists';
  }),
  bzcat: form(''),
  od: form('-abcdovx -AjNt='),
  rev: form(''),
  fold: form('-bs -w='),
  expand: form('-i -t='),
  join: form('-i -aetv12jo='),
  grep,
  egrep: grep,
  rg: form(
    `-acFHIilNnoPqSsUuvwx -ABCegmMtT= -f@ --files --hidden --no-ignore --no-heading --line-number --ignore-case --count
     --files-with-matches --fixed-strings --json --glob= --type= --max-count= --max-depth= --color= --regexp=
     --no-messages --smart-case --only-matching --no-filename --with-filename --word-regexp --invert-match --pcre2
     --multiline --sort= --context= --after-context= --before-context= --iglob= --type-not= --max-columns=`,
    (parsed) => search(parsed, hasAny(parsed, '--files') ? 'names' : 'content'),
  ),
  sed,
  jq,
  sort: form('-bdfghMnrsuV -kt='),
  uniq: form('-cdiu', ({ operands }) =>
    operands.length > 1 ? 'it would write its second file' : { paths: valuesOf(operands) },
  ),
  cut: form('-s -bcdf='),
  tr: onlyText('-cds'),
  comm: form('-123'),
  diff: form('-abBiNqrsuwy -U= --brief', ({ operands }) => ({ paths: valuesOf(operands), depth: 'linked' })),
  echo,
  printf: (args, cwd) => {
    const hasDashes = args[0]?.value === '--';
    const format = args[hasDashes ? 1 : 0];
    const isFormat = format?.origin === 'literal' && (hasDashes || !format.value.startsWith('-'));
    const isPlain = isFormat && /^([^%]|%%|%-?\d*[sd])*$/.test(format.value);
    return isPlain ? echo(args, cwd) : 'only %s and %d are listed';
  },
  basename: onlyText(''),
  dirname: onlyText(''),
  test,
  '[': test,
  sleep: onlyText(''),
  true: echo,
  false: echo,
  which: lookUp('-a'),
  'command -v': lookUp(''),
  type: lookUp(''),
  set: (args) =>
    /^(-[eu]+ )*(-[eu]*o pipefail )?$/.test(`${valuesOf(args).join(' ')} `)
      ? { paths: [] }
      : 'only -e, -u and -o pipefail are listed',
  exit: onlyText(''),
  whoami: onlyText(''),
  id: onlyText('-gGnu'),
  nproc: onlyText('--all'),
  seq: onlyText('-w -s='),
  df: form('-hikPT'),
  uname: onlyText('-amrs'),
  date: form('-u -I?', ({ operands }) =>
    operands.every(({ value }) => value.startsWith('+')) ? { paths: [] } : 'it would set the clock',
  ),
};
