// Deny rules look through the programs that run other programs.
import path from 'node:path';
import { valuesOf } from './form.ts';
import type { Invocation } from './steps.ts';
import type { Argument } from './words.ts';

const WRAPPERS =
  /^(env|sudo|doas|command|builtin|exec|nohup|nice|ionice|time|timeout|setsid|stdbuf|xargs|find|flock|watch|strace|busybox|npx|parallel)$/;
const SHELLS = /^(bash|sh|dash|zsh|ksh|su|eval|trap)$/;
const MOST_WORDS = 200;

const programOf = (argv: Argument[]): string => path.basename(argv[0]?.value ?? '');

/** A wildcard rule for such a program would allow every other. */
export function runsOthers(argv: Argument[]): boolean {
  return WRAPPERS.test(programOf(argv)) || SHELLS.test(programOf(argv));
}

/** The command that `timeout 60 …` runs. It can do nothing more for having a limit. */
export function withoutTimeout(argv: Argument[]): Argument[] {
  const [program, limit, ...rest] = argv;
  const isLimited = program?.value === 'timeout' && limit?.origin === 'literal' && /^[\d.]+[smh]?$/.test(limit.value);
  return isLimited && rest.length > 0 ? rest : argv;
}

/** The command, and each that it may start. A wrapper's flags are not known, so any later word may be the program. */
export function commandsIn({ argv }: Invocation): Argument[][] {
  if (!WRAPPERS.test(programOf(argv)) || (programOf(argv) === 'command' && argv[1]?.value === '-v')) return [argv];
  return argv.slice(0, MOST_WORDS).map((_, at) => argv.slice(at, at + MOST_WORDS));
}

/** The scripts that the step hands to another shell. */
export function scriptsIn(step: Invocation): string[] {
  return commandsIn(step).flatMap((argv) => {
    const program = programOf(argv);
    const words = valuesOf(argv.slice(1));
    if (!SHELLS.test(program)) return [];
    if (program === 'eval') return words.join(' ');
    const flag = words.findIndex((word) => /^-\w*c\w*$/.test(word));
    if (flag === -1 && program !== 'trap') return step.input;
    return words.slice(flag + 1).find((word) => !word.startsWith('-')) ?? [];
  });
}

/** The ways in which a rule may spell the command: `/usr/bin/git -C sub push` is also `git push`. */
export function spellingsOf(argv: Argument[]): string[] {
  const words = valuesOf(argv);
  const spellings = [words.join(' '), [programOf(argv), ...words.slice(1)].join(' ')];
  if (/^python[\d.]*$/.test(programOf(argv)) && words[1] === '-m') spellings.push(words.slice(2).join(' '));
  // A flag may take the next word, so the subcommand may be any word up to the first that follows no flag.
  for (let at = 2; at < Math.min(words.length, MOST_WORDS); at++) {
    if (!words[at - 1]?.startsWith('-') && !(at > 2 && words[at - 2]?.startsWith('-'))) break;
    spellings.push([programOf(argv), ...words.slice(at)].join(' '));
  }
  return spellings;
}

/** Flags by which a program that is mostly allowed for reading writes a file or runs another. */
const ACTIVE_FLAGS: [command: RegExp, flag: RegExp][] = [
  [/^find /, /^-(delete|exec|execdir|ok|okdir|fprint[0f]?|fls)$/],
  [/^git -/, /^(-c|--config-env|--exec-path)/],
  [/^git (-\S+ (\S+ )?)*(log|show|diff|grep|shortlog|rev-list|blame) /, /^(--output(?!-)|--ext-diff|--op|-O)/],
  [/^git (-\S+ (\S+ )?)*(fetch|pull|push|clone|ls-remote) /, /^--(upl|receive-|exe)/],
  [/^rg /, /^--(pre|hostname-bin)(?!-)/],
  [/^sort /, /^(-[a-zA-Z]*o|--o|--co)/],
  [/^sed /, /^(-[a-zA-Z]*i|--i)/],
];

/** The words that a wildcard does not cover, so that a rule must spell them out. */
export function activeFlagsIn(argv: Argument[]): string[] {
  const start = `${valuesOf(argv.slice(0, 12)).join(' ')} `;
  const patterns = ACTIVE_FLAGS.filter(([command]) => command.test(start));
  return argv
    .filter(({ value, origin }) => patterns.some(([, flag]) => origin === 'unknown' || flag.test(value)))
    .map(({ value }) => value.replace(/=.*/s, ''));
}
