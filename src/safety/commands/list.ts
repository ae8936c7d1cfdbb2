// The published list of commands that only read.
import { realPath } from '../../disk/real-path.ts';
import { type Form, type PlacedReading, valuesOf } from './form.ts';
import { AUDIT_COMMANDS } from './list-audits.ts';
import { FILE_COMMANDS } from './list-files.ts';
import { GIT_COMMANDS } from './list-git.ts';
import type { Invocation } from './steps.ts';
import type { Argument } from './words.ts';

export const LIST: ReadonlyMap<string, Form> = new Map(
  Object.entries({ ...FILE_COMMANDS, ...GIT_COMMANDS, ...AUDIT_COMMANDS }),
);

/** The commands that may be given a word of which only the kind is known. */
const TAKES = { text: ['echo', 'printf'], revision: ['echo', 'git diff', 'git log'] };

const LONGEST_NAME_WORDS = 4;
const HARMLESS_PREFIX = /^(NO_COLOR=1|FORCE_COLOR=0|CI=(1|true)|(LC_ALL|LANG)=C|(GIT_)?PAGER=cat)$/;

/** Whether the step sets no variable that could change what its program does. */
export const setsNothing = ({ assignments }: Invocation): boolean =>
  assignments.every((each) => HARMLESS_PREFIX.test(each));

/** The listed command with the longest name that `argv` starts with. */
function findListed(argv: Argument[]): { name: string; form: Form; args: Argument[] } | undefined {
  for (let length = Math.min(LONGEST_NAME_WORDS, argv.length); length > 0; length--) {
    const words = argv.slice(0, length);
    if (words.some(({ value, origin }) => origin !== 'literal' || value.includes(' '))) continue;
    const name = valuesOf(words).join(' ');
    const form = LIST.get(name);
    if (form) return { name, form, args: argv.slice(length) };
  }
  return undefined;
}

/** What the command reads. A string says why it is not on the list. */
export function readingOf(argv: Argument[], cwd: string): PlacedReading | string {
  const [program, first, second, ...rest] = argv;
  if (program?.value === 'git' && first?.origin === 'literal' && second?.origin === 'literal') {
    if (first.value === '--no-pager' || first.value === '-P') return readingOf([program, second, ...rest], cwd);
    if (first.value === '-C') return readingOf([program, ...rest], realPath(second.value, cwd));
  }
  const listed = findListed(argv);
  if (!listed) return 'it is not on the list of commands that only read';
  const { name, form, args } = listed;
  const unknown = args.find(({ origin, holds }) => origin === 'unknown' && !(holds && TAKES[holds].includes(name)));
  if (unknown) return `${unknown.value} is known only when it runs, so write it out`;
  const reading = form(args, cwd);
  return typeof reading === 'string' ? reading : { ...reading, cwd };
}
