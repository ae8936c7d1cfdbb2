// Judges a shell command: first whether any part is denied, then whether every part is allowed.

import path from 'node:path';
import type { Git } from '../../git/git.ts';
import type { Environment } from '../../settings/settings.ts';
import { oneLine } from '../../text/cut.ts';
import { type FilePolicy, placeOf } from '../file-policy.ts';
import { commandRules, exactPattern, matchesCommand, matchesExactly, type Rule } from '../rules.ts';
import { ALLOW, type Ask, type Deny, deniedBy, type Verdict } from '../verdict.ts';
import { isAllowedByRule, ruleFor } from './allowances.ts';
import type { PlacedReading } from './form.ts';
import { readingOf } from './list.ts';
import { denyReading, guessReading, placesBelow } from './reach.ts';
import { analyseScript, type Invocation, type ScriptAnalysis } from './steps.ts';
import { commandsIn, scriptsIn, spellingsOf, withoutTimeout } from './wrappers.ts';

interface Policy {
  /** All that no rule denies is allowed. */
  allowsAll: boolean;
  allowances: Rule[];
  denials: Rule[];
  files: FilePolicy;
  env: Environment;
  git: Git;
}

const DEEPEST_SHELL = 5;
const LONGEST_EXACT_RULE = 500;
const HARMLESS_PREFIX = /^(NO_COLOR=1|FORCE_COLOR=0|(LC_ALL|LANG)=C|(GIT_)?PAGER=cat)$/;

async function denyInvocation(step: Invocation, policy: Policy, depth: number): Promise<Deny | undefined> {
  const { files, env } = policy;
  for (const argv of commandsIn(step)) {
    const spellings = [step.text, ...spellingsOf(argv)];
    const rule = commandRules(policy.denials).find(({ pattern }) =>
      spellings.some((each) => matchesCommand(pattern, each)),
    );
    if (rule) return deniedBy(rule, `the command ${oneLine(step.text, 80)}`);
    if (files.hiding.length === 0) continue;
    const reading = readingOf(argv, step.cwd);
    const denial = await denyReading(typeof reading === 'string' ? guessReading(argv, step.cwd) : reading, policy);
    if (denial) return denial;
  }
  for (const script of scriptsIn(step)) {
    const denial = await denyScript(analyseScript(script, step.cwd, env), policy, depth + 1);
    if (denial) return denial;
  }
  return undefined;
}

async function denyScript(analysis: ScriptAnalysis, policy: Policy, depth: number): Promise<Deny | undefined> {
  const [anyRule] = commandRules(policy.denials);
  // In ask mode, a whole command that cannot be parsed goes on to need approval.
  const isUnchecked = depth > DEEPEST_SHELL || (!analysis.isParsed && (policy.allowsAll || depth > 0));
  if (anyRule && isUnchecked) {
    return deniedBy(anyRule, 'a command that cannot be parsed, since it cannot be checked. Mend or simplify it');
  }
  if (depth > DEEPEST_SHELL) return undefined;
  for (const { cwd, file, writes } of analysis.files) {
    const denial = (writes ? policy.files.denyWrite : policy.files.denyRead)('Bash', placeOf(cwd, file));
    if (denial) return denial;
  }
  for (const step of analysis.steps) {
    const denial = await denyInvocation(step, policy, depth);
    if (denial) return denial;
  }
  return undefined;
}

function mayLeaveByLink({ cwd, paths }: PlacedReading, files: FilePolicy): boolean {
  const starts = paths.map((file) => placeOf(cwd, file));
  return placesBelow(starts, 'linked')?.some((place) => files.askRead('Bash', place)) ?? true;
}

/** What a listed step still needs, and whether it may talk to a server. */
function judgeListed(step: Invocation, files: FilePolicy): { asks: Ask[]; usesNetwork?: boolean } {
  const refuse = (why: string): { asks: Ask[] } => ({
    asks: [{ kind: 'ask', rule: ruleFor(step), reason: `\`${oneLine(step.text, 80)}\` needs approval: ${why}.` }],
  });
  if (!step.assignments.every((each) => HARMLESS_PREFIX.test(each))) return refuse('it sets a variable');
  if (step.argv.length === 0) return { asks: [] };
  const reading = readingOf(withoutTimeout(step.argv), step.cwd);
  if (typeof reading === 'string') return refuse(reading);
  const named = ['.', ...reading.paths]
    .filter((file) => file !== '/dev/null')
    .map((file) => placeOf(reading.cwd, file));
  const asks = named.flatMap((place) => files.askRead('Bash', place) ?? []);
  if (asks.length > 0) return asks.length > 3 ? refuse('it reads outside the working folder') : { asks };
  if (reading.depth === 'linked' && mayLeaveByLink(reading, files))
    return refuse('it may follow a link out of the folder');
  return { asks, usesNetwork: reading.usesNetwork };
}

/** Whether it writes a file that a later part of it could take for a flag, or for an audit tool's settings. */
function changesItsOwnGround(analysis: ScriptAnalysis, { isInside }: FilePolicy, runsAudit: boolean): boolean {
  return analysis.files.some(({ cwd, file, writes }) => {
    const { real } = placeOf(cwd, file);
    const name = path.basename(real);
    return (
      writes && isInside(real) && (name.startsWith('-') || (runsAudit && !/\.(json|txt|log|md|sarif)$/.test(name)))
    );
  });
}

export async function judgeScript(source: string, policy: Policy): Promise<Verdict> {
  const { files, allowances, env } = policy;
  const analysis = analyseScript(source, files.cwd, env);
  const whole = commandRules(policy.denials).find(({ pattern }) => matchesExactly(pattern, source));
  const denial = whole ? deniedBy(whole, 'this command') : await denyScript(analysis, policy, 0);
  if (denial) return denial;
  if (policy.allowsAll) return ALLOW;
  if (commandRules(allowances).some(({ pattern }) => matchesExactly(pattern, source))) return ALLOW;
  const listed = analysis.steps
    .filter((step) => !isAllowedByRule(step, allowances))
    .map((step) => judgeListed(step, files));
  const usesNetwork = listed.some((each) => each.usesNetwork);
  if (!analysis.isParsed || !analysis.isUnderstood || changesItsOwnGround(analysis, files, usesNetwork)) {
    const rule = source.length > LONGEST_EXACT_RULE ? 'Bash' : `Bash(${exactPattern(source)})`;
    const why = analysis.isParsed ? 'what it does cannot be told beforehand' : 'it cannot be parsed';
    return {
      kind: 'ask',
      rule,
      reason: `This command needs approval: ${why}. Use plain commands with paths written out.`,
    };
  }

  const asks = [
    ...listed.flatMap((each) => each.asks),
    ...analysis.files.flatMap(
      ({ cwd, file, writes }) => (writes ? files.askWrite : files.askRead)('Bash', placeOf(cwd, file)) ?? [],
    ),
  ];
  if (asks.length === 0) {
    return { kind: 'allow', isListed: listed.length === analysis.steps.length || usesNetwork };
  }
  const distinct = (texts: string[]): string[] => [...new Set(texts)];
  const reasons = distinct(asks.map(({ reason }) => reason)).slice(0, 3);
  return { kind: 'ask', rule: distinct(asks.map(({ rule }) => rule)).join(','), reason: reasons.join(' ') };
}
