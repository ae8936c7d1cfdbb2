import { Parser } from 'yargs/helpers';
import { type Command, flagName, type Option, type OptionKey, optionEntries, SUBCOMMANDS } from './options.ts';
import type { RawOptions } from './settings.ts';

export interface Arguments {
  command: Command;
  flags: RawOptions;
  /** The words that belong to no flag: a prompt, a job file or runs. */
  words: string[];
  wantsHelp: boolean;
  wantsVersion: boolean;
  /** Flags that no command takes, as they were written. */
  unknown: string[];
  /** Flags that were given no value. */
  empty: OptionKey[];
}

/** A flag's name starts with a letter and has no space in it. So `- fix it`, `---` and `-1` are text. */
const FLAG = /^(--[a-z][\w-]*|-[a-z]+)(?:=(.*))?$/is;
/** No real argument can hold a NUL. */
const STAND_IN = '\0';

const findOption = (name: string): [OptionKey, Option] | undefined =>
  optionEntries.find(([key, { short }]) => [`--${key}`, `--${flagName(key)}`, `-${short}`].includes(name));

const takesValue = (name: string): boolean => findOption(name)?.[1].kind.placeholder !== undefined;

/** yargs takes any value of a switch but `true` for false, so `--sandbox=yes` would turn the sandbox off. */
function oddSwitches(shown: string[]): [OptionKey, string[]][] {
  return shown.flatMap((word) => {
    const [, name = '', value = 'true'] = FLAG.exec(word) ?? [];
    const key = ['true', 'false'].includes(value) || takesValue(name) ? undefined : findOption(name)?.[0];
    return key ? [[key, [value]]] : [];
  });
}

/** yargs reads meaning into text: it takes `help`, `true`, `1e3` and quotes for its own. So it sees only stand-ins. */
function hideTexts(argv: string[]): { shown: string[]; texts: string[] } {
  const texts: string[] = [];
  const hide = (text: string): string => `${STAND_IN}${texts.push(text) - 1}`;
  const flagsEnd = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const shown = argv.flatMap((word, at) => {
    if (at >= flagsEnd) return at === flagsEnd ? word : hide(word);
    const [, name, value] = FLAG.exec(word) ?? [];
    if (!name) return hide(word);
    if (value === undefined) return word;
    if (takesValue(name)) return `${name}=${hide(value)}`;
    return /\s/.test(value) ? hide(word) : word;
  });
  return { shown, texts };
}

/** Sorts the command line into flags and words. It never throws: `checkArguments` judges the result. */
export function parseArguments(argv: string[]): Arguments {
  const subcommand = SUBCOMMANDS.find((name) => name === argv[0] && !argv.includes('-p') && !argv.includes('--print'));
  const { shown, texts } = hideTexts(subcommand ? argv.slice(1) : argv);
  const known = optionEntries.filter(([, { commands }]) => commands.length > 0);
  const keysOf = (has: (option: Option) => unknown): string[] =>
    known.flatMap(([key, option]) => (has(option) ? key : []));
  // The parser's time grows with the square of the aliases, so it gets only those that can matter.
  const aliases = known
    .map(([key, { short }]) => [key, [flagName(key), short].filter((name) => name && name !== key)] as const)
    .filter(([, names]) => names.some((name) => name && shown.some((word) => word.includes(name))));
  const {
    _: words,
    help,
    version,
    ...given
  } = Parser(shown, {
    boolean: ['help', 'version', ...keysOf(({ kind }) => !kind.placeholder)],
    string: keysOf(({ kind }) => kind.placeholder),
    array: keysOf(({ list }) => list === 'words'),
    alias: { help: 'h', version: 'v', ...Object.fromEntries(aliases) },
    configuration: { 'camel-case-expansion': false, 'dot-notation': false, 'strip-aliased': true },
  });

  const reveal = (value: unknown): string =>
    String(value).startsWith(STAND_IN) ? (texts[Number(String(value).slice(1))] ?? '') : String(value);
  const isKnown = (name: string): name is OptionKey => known.some(([key]) => key === name);
  const uses = Object.entries(given).map(([name, value]): [string, unknown[]] => [name, [value].flat()]);
  const lacksValue = ([name, values]: [string, unknown[]]): boolean =>
    takesValue(`--${name}`) && (values.length === 0 || values.some((value) => !String(value).startsWith(STAND_IN)));
  const flags: RawOptions = Object.fromEntries([
    ...uses.filter((use) => isKnown(use[0]) && !lacksValue(use)).map(([name, values]) => [name, values.map(reveal)]),
    ...oddSwitches(shown),
  ]);
  return {
    command: subcommand ?? (flags.print ? 'print' : 'interactive'),
    flags,
    words: words.map(reveal),
    wantsHelp: help === true,
    wantsVersion: version === true,
    unknown: uses
      .filter(([name]) => !isKnown(name))
      .map(([name, [value]]) => (name.length === 1 ? `-${name}` : `--${value === false ? 'no-' : ''}${name}`)),
    empty: uses.filter(lacksValue).map(([name]) => name as OptionKey),
  };
}
