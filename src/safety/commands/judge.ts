// Judges a shell command: first whether any part is denied, then whether every part is allowed.

import path from 'node:path';
import type { Git } from '../../git/git.ts';
import type { ReadOnlySandbox } from '../../processes/sandbox-read-only.ts';
import type { Environment } from '../../settings/settings.ts';
import { oneLine } from '../../text/cut.ts';
import { type FilePolicy, placeOf, type ResolvedPath } from '../file-policy.ts';
import { commandRules, exactPattern, matchesCommand, matchesExactly, type Rule } from '../rules.ts';
import { ALLOW, type Ask, type Deny, deniedBy, type Verdict } from '../verdict.ts';
import { isAllowedByRule } from './allowances.ts';
import { termsFor } from './confine.ts';
import { deletionsOf } from './deletions.ts';
import type { PlacedReading } from './form.ts';
import { readingOf, setsNothing } from './list.ts';
import { denyReading, guessReading, placesBelow } from './reach.ts';
import { analyseScript, type Invocation, type ScriptAnalysis } from './steps.ts';
import { ruleFor } from './suggest-rule.ts';
import { commandsIn, scriptsIn, spellingsOf, withoutTimeout } from './wrappers.ts';

interface Policy {
  /** All that no rule denies is allowed. */
  allowsAll: boolean;
  allowances: Rule[];
  denials: Rule[];
  files: FilePolicy;
  env: Environment;
  git: Git;
  /** The --verify commands, which the agent may run as they are. */
  checks: string[];
  editsMayDelete: boolean;
  /** Given where unlisted commands run in the read-only sandbox. */
  openReadOnly?(): Promise<ReadOnlySandbox | undefined>;
  auditsHaveNetwork: boolean;
}

/** What a step that no rule allows still needs, and what it does. */
interface Needs {
  asks: Ask[];
  denial?: Deny;
  usesNetwork?: boolean;
  writes?: boolean;
}

const DEEPEST_SHELL = 5;
const LONGEST_EXACT_RULE = 500;

const distinct = (texts: string[]): string[] => [...new Set(texts)];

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

function judgeListed(step: Invocation, files: FilePolicy): Needs {
  const refuse = (why: string): Needs => ({
    asks: [{ kind: 'ask', rule: ruleFor(step), reason: `\`${oneLine(step.text, 80)}\` needs approval: ${why}.` }],
  });
  if (!setsNothing(step)) return refuse('it sets a variable');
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

/** Deleting a file needs what changing it needs. */
function judgeDeletions(places: ResolvedPath[], files: FilePolicy): Needs {
  const denial = places.map((place) => files.denyWrite('Write', place)).find(Boolean);
  return { asks: places.flatMap((place) => files.askWrite('Bash', place) ?? []), denial, writes: true };
}

/** The verdict where there is no read-only sandbox, for a script that no denial forbids. */
function judgeByRules(source: string, analysis: ScriptAnalysis, policy: Policy): Verdict {
  const { files, allowances, checks } = policy;
  const isCheck = ({ text, cwd }: Invocation): boolean => cwd === files.cwd && checks.includes(text);
  const needs = analysis.steps
    .filter((step) => !isCheck(step) && !isAllowedByRule(step, allowances))
    .map((step) => {
      const deleted = policy.editsMayDelete && deletionsOf(step);
      return deleted ? judgeDeletions(deleted, files) : judgeListed(step, files);
    });
  const denial = needs.find((each) => each.denial)?.denial;
  if (denial) return denial;
  const usesNetwork = needs.some((each) => each.usesNetwork);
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
    ...needs.flatMap((each) => each.asks),
    ...analysis.files.flatMap(
      ({ cwd, file, writes }) => (writes ? files.askWrite : files.askRead)('Bash', placeOf(cwd, file)) ?? [],
    ),
  ];
  if (asks.length === 0) {
    const needsNoRule = needs.length === analysis.steps.length;
    const onlyReads = needsNoRule && ![...needs, ...analysis.files].some(({ writes }) => writes);
    return { kind: 'allow', isListed: needsNoRule || usesNetwork, onlyReads };
  }
  const reasons = distinct(asks.map(({ reason }) => reason)).slice(0, 3);
  return { kind: 'ask', rule: distinct(asks.map(({ rule }) => rule)).join(','), reason: reasons.join(' ') };
}

/** The rule that would let the script run unconfined, if it belongs in the read-only sandbox. */
function ruleToLeaveSandbox(verdict: Verdict, analysis: ScriptAnalysis, policy: Policy): string | undefined {
  if (verdict.kind === 'ask') {
    return analysis.isParsed || commandRules(policy.denials).length === 0 ? verdict.rule : undefined;
  }
  // A listed audit goes there too, since outside it would call any server that the checkout names.
  if (verdict.kind === 'deny' || !verdict.onlyReads || !policy.auditsHaveNetwork) return undefined;
  const audits = analysis.steps.filter((step) => judgeListed(step, policy.files).usesNetwork);
  return distinct(audits.map(ruleFor)).join(',') || undefined;
}

export async function judgeScript(source: string, policy: Policy): Promise<Verdict> {
  const { files, allowances, env } = policy;
  const analysis = analyseScript(source, files.cwd, env);
  const whole = commandRules(policy.denials).find(({ pattern }) => matchesExactly(pattern, source));
  const denial = whole ? deniedBy(whole, 'this command') : await denyScript(analysis, policy, 0);
  if (denial) return denial;
  if (policy.allowsAll || policy.checks.includes(source.trim())) return ALLOW;
  if (commandRules(allowances).some(({ pattern }) => matchesExactly(pattern, source))) return ALLOW;
  const verdict = judgeByRules(source, analysis, policy);
  const rule = policy.openReadOnly && ruleToLeaveSandbox(verdict, analysis, policy);
  const sandbox = rule ? await policy.openReadOnly?.() : undefined;
  const readOnly = rule && sandbox ? termsFor(analysis, rule, { ...policy, sandbox }) : undefined;
  if (!readOnly) return verdict;
  // What one command leaves in /tmp, the next of the same turn may need.
  return { kind: 'allow', isListed: true, onlyReads: !/\/tmp\b|TMPDIR|mktemp/.test(source), readOnly };
}
