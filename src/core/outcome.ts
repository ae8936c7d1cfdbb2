import { coverageShortfalls } from './coverage.ts';
import { type Checked, type Finding, SEVERITIES } from './events.ts';
import { looseEnds } from './loose-ends.ts';
import type { Run } from './run.ts';
import { type Ending, worst } from './status.ts';

const NO_OUTCOME: Ending = {
  status: 'incomplete',
  reason:
    'The agent stopped without saying that the job is done; see its answer, and make the job clearer or use a stronger model.',
};

/** Whether a finding is neither accepted nor fixed. */
export function isUnresolved({ state }: Finding): boolean {
  return state !== 'accepted' && state !== 'fixed';
}

/** Whether a finding is unresolved, and at or above `--fail-on`. */
export function failsTheRun(run: Run, finding: Finding): boolean {
  const threshold = run.start?.fail_on;
  if (threshold === undefined || !isUnresolved(finding)) return false;
  return SEVERITIES.indexOf(finding.severity) >= SEVERITIES.indexOf(threshold);
}

/** What the checks and the findings hold against the work. */
function judgements(run: Run): Ending[] {
  const endings: Ending[] = [];
  for (const { name, passed, reason } of run.checks.values()) {
    if (!passed) endings.push({ status: 'failed', reason: reason ?? `The check "${name}" failed.` });
  }
  const grave = [...run.findings.values()].filter((finding) => failsTheRun(run, finding));
  if (grave[0]) {
    const count = grave.length === 1 ? '1 finding is' : `${grave.length} findings are`;
    endings.push({ status: 'failed', reason: `${count} at or above ${run.start?.fail_on}, first: ${grave[0].title}` });
  }
  return endings;
}

/** Everything that keeps the run from being a success. */
export function shortfalls(run: Run): Ending[] {
  const endings = [...run.faults];
  if (!run.hasEnded) endings.push({ status: 'interrupted', reason: 'The run was killed, or is still going.' });
  endings.push(...judgements(run));
  // A run that was cut short has a better reason for its unread files.
  if (endings.every(isJudgement)) endings.push(...coverageShortfalls(run.change));
  const { reported } = run.claim;
  if (reported?.done === false && !run.start?.interactive) {
    endings.push({ status: 'blocked', reason: `The agent could not do the job: ${reported.reason}` });
  }
  for (const { status, text, hint, isConfirmed } of looseEnds(run)) {
    if (!isConfirmed) endings.push({ status, reason: `The job is not confirmed done, and ${text}; ${hint}.` });
  }
  const lacksOutcome = run.start?.needs_outcome && !reported?.isCurrent && run.change?.files.length !== 0;
  // Any other ending that says why the work is unfinished is of more use than this one.
  return lacksOutcome && endings.every(isJudgement) ? [...endings, NO_OUTCOME] : endings;
}

const isJudgement = ({ status }: Ending): boolean => status === 'failed';

/** Whether the work got to its end, though a check or a finding may have failed it. */
export function hasFinished(run: Run): boolean {
  return shortfalls(run).every(isJudgement);
}

/** `checked` where `--verify` or `--expect` passed. Otherwise there is only the agent's word. */
export function assuranceOf(run: Run): 'checked' | 'claimed' {
  // In runs that 0.1.0 stored, a check has no kind, and any but these was a --verify command.
  const isProof = ({ kind, name }: Checked): boolean =>
    run.start?.needs_outcome ? kind !== undefined : !['json schema', 'protected paths', 'patch'].includes(name);
  const proofs = [...run.checks.values()].filter(isProof);
  return proofs.length > 0 && proofs.every(({ passed }) => passed) ? 'checked' : 'claimed';
}

function describeSuccess(run: Run): string {
  if (run.start?.interactive) return 'The user left the session.';
  if (run.change?.files.length === 0) return 'There was nothing to review.';
  if (!run.start?.needs_outcome) return 'The agent answered and every check passed.';
  const assurance = assuranceOf(run) === 'checked' ? 'Done, and checked' : 'Claimed done, with no check';
  return `${assurance}. The agent says: ${run.claim.reported?.reason}`;
}

/** The one verdict behind the exit code and every report. */
export function outcome(run: Run): Ending {
  return worst(shortfalls(run)) ?? { status: 'success', reason: describeSuccess(run) };
}
