// Whether an allow rule covers a step, and which rule would.
import { commandRules, exactPattern, matchesCommand, matchesExactly, type Rule } from '../rules.ts';
import { valuesOf } from './form.ts';
import type { Invocation } from './steps.ts';
import type { Argument } from './words.ts';
import { activeFlagsIn, runsOthers, withoutTimeout } from './wrappers.ts';

const HAS_SUBCOMMANDS =
  /^(git|gh|npm|npx|pnpm|yarn|bun|deno|cargo|go|pip3?|uv|poetry|docker|kubectl|make|dotnet|mvn|gradle)$/;

export function isAllowedByRule(step: Invocation, rules: Rule[]): boolean {
  const inner = withoutTimeout(step.argv);
  // Which files a glob finds, and in which order, is not certain, so only a wildcard covers them.
  const spell = (argv: Argument[]): string =>
    [...step.assignments, ...argv.map(({ value, origin }) => (origin === 'glob' ? '\0' : value))].join(' ');
  const spellings = [step.text, spell(step.argv), spell(inner)];
  const active = activeFlagsIn(inner);
  return commandRules(rules).some(
    ({ pattern }) =>
      matchesExactly(pattern, step.text) ||
      (active.every((flag) => pattern.split(/[ :=]/).includes(flag)) &&
        spellings.some((each) => matchesCommand(pattern, each))),
  );
}

/** How many words after the program say what it does: two in `npm run test`, one in `git push`. */
function subcommandLength(program: string, firstWord: string | undefined): number {
  if (firstWord === '-m' || firstWord === 'run') return 2;
  return HAS_SUBCOMMANDS.test(program) ? 1 : 0;
}

/** A rule for the program, or its subcommand, where that is enough; else for this very command. */
export function ruleFor(step: Invocation): string {
  const [program = '', ...words] = valuesOf(step.argv);
  const length = subcommandLength(program, words[0]);
  const stem = [...step.assignments, program, ...words.slice(0, length)].join(' ');
  const pattern = `${stem}:*`;
  const isEnough =
    /^[\w ./:=@-]+$/.test(stem) &&
    program !== '' &&
    (length > 0 || !runsOthers(step.argv)) &&
    isAllowedByRule(step, [{ text: '', tool: 'Bash', pattern }]);
  return `Bash(${isEnough ? pattern : exactPattern(step.text)})`;
}
