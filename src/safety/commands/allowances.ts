// Whether an allow rule covers a step.
import { commandRules, matchesCommand, matchesExactly, type Rule } from '../rules.ts';
import type { Invocation } from './steps.ts';
import type { Argument } from './words.ts';
import { activeFlagsIn, withoutTimeout } from './wrappers.ts';

/** Tools that a project installs for itself. They run its code in any case, so it matters little which copy is called. */
const PYTHON_TOOLS = 'pytest|mypy|ruff|black|flake8|pylint|isort|pyright|coverage|tox|nox|bandit|pip|pip[-_]audit';
const OTHER_TOOLS = 'python3?|eslint|prettier|biome|tsc|jest|vitest|mocha|playwright|phpunit|phpstan';
const OWN_BIN = String.raw`(?:\./)?(?:(?:\.?venv|env|vendor)/bin|node_modules/\.bin)/`;
const AS_MODULE = new RegExp(`^(?:${OWN_BIN})?python[\\d.]* -m (${PYTHON_TOOLS})(?= |$)`);
const BY_PATH = new RegExp(`^${OWN_BIN}(${PYTHON_TOOLS}|${OTHER_TOOLS})(?= |$)`);

/** `.venv/bin/pytest -x` and `python3 -m pytest -x` are also `pytest -x`. */
function underUsualNames(command: string): string[] {
  return [AS_MODULE, BY_PATH].map((spelling) => command.replace(spelling, (_, tool) => tool.replace('_', '-')));
}

export function isAllowedByRule(step: Invocation, rules: Rule[]): boolean {
  const inner = withoutTimeout(step.argv);
  // Which files a glob finds, and in which order, is not certain, so only a wildcard covers them.
  const spell = (argv: Argument[]): string =>
    [...step.assignments, ...argv.map(({ value, origin }) => (origin === 'glob' ? '\0' : value))].join(' ');
  const spellings = [step.text, spell(step.argv), spell(inner), ...underUsualNames(spell(inner))];
  const active = activeFlagsIn(inner);
  return commandRules(rules).some(
    ({ pattern }) =>
      matchesExactly(pattern, step.text) ||
      (active.every((flag) => pattern.split(/[ :=]/).includes(flag)) &&
        spellings.some((each) => matchesCommand(pattern, each))),
  );
}
