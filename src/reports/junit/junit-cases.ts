import type { Checked, Finding } from '../../core/events.ts';
import { type LooseEnd, looseEnds } from '../../core/loose-ends.ts';
import { failsTheRun, outcome } from '../../core/outcome.ts';
import { type Run, type TaskRecord, taskDuration } from '../../core/run.ts';
import { exitCode, type Status } from '../../core/status.ts';
import { answerOf, runDuration } from '../result.ts';
import { type Source, taskOutput } from '../stored/logs.ts';
import {
  describeFinding,
  describeRefusal,
  firstFew,
  formatCost,
  gravestFirst,
  otherShortfalls,
  placeOf,
  remarks,
  taskEnding,
  withoutLogPath,
} from '../wording.ts';
import type { Case, Suite } from './junit.ts';

/** The job ran and fell short. Any other bad ending is an error: the job could not be judged. */
const FAILURES: Status[] = ['failed', 'incomplete', 'blocked'];

function runCase(run: Run): Case {
  const ending = outcome(run);
  const { status, reason } = ending;
  const badVerdict = FAILURES.includes(status) ? 'failure' : 'error';
  return {
    group: 'run',
    name: 'run',
    ms: runDuration(run),
    verdict: status === 'success' ? 'passed' : badVerdict,
    type: status,
    message: reason,
    detail: [`Status: ${status} (exit ${exitCode(ending)})`, ...firstFew(otherShortfalls(run), 20)].join('\n'),
    output: [status === 'success' && reason, answerOf(run), ...firstFew(remarks(run), 20)].filter(Boolean).join('\n\n'),
  };
}

/** A command that fails is part of the agent's work. Only what keeps the run from success is red. */
function taskVerdict(task: TaskRecord, looseEnd: LooseEnd | undefined): Case['verdict'] {
  if (!task.end) return 'error';
  if (looseEnd) return looseEnd.isConfirmed ? 'skipped' : 'failure';
  if (task.end.stop_cause === 'wait_expired') return 'failure';
  return task.state === 'done' ? 'passed' : 'skipped';
}

function taskCase(run: Run, task: TaskRecord, looseEnd: LooseEnd | undefined, source: Source): Case {
  return {
    group: `${task.kind}s`,
    name: `${task.kind}: ${task.title}`,
    ms: taskDuration(run, task),
    verdict: taskVerdict(task, looseEnd),
    type: task.state,
    message: `${task.task} ${taskEnding(task)}${looseEnd ? `: ${looseEnd.text}; ${looseEnd.hint}` : ''}`,
    output: taskOutput(task, source),
  };
}

function checkCase({ name, passed, reason, output, duration_ms }: Checked): Case {
  const facts = { group: 'checks', name: `check: ${name}`, ms: duration_ms, type: 'check' };
  const shown = withoutLogPath(output);
  return passed
    ? { ...facts, verdict: 'passed', message: 'passed', output: shown }
    : { ...facts, verdict: 'failure', message: reason ?? 'The check failed.', detail: shown };
}

function findingCase(run: Run, finding: Finding): Case {
  return {
    group: 'findings',
    // A rule and a file stay the same from run to run, where the model's wording and the line may not.
    name: `finding: ${finding.rule ?? finding.title}${finding.file ? ` in ${finding.file}` : ''}`,
    ms: 0,
    verdict: failsTheRun(run, finding) ? 'failure' : 'skipped',
    type: finding.severity,
    message: describeFinding(finding),
    detail: [finding.detail, placeOf(finding)].filter(Boolean).join('\n'),
  };
}

/** A confirmed refusal has no task to show as skipped, so each rule that was wanted gets a case. Any other fails `run`. */
function confirmedRefusalCases(run: Run, ends: LooseEnd[]): Case[] {
  const confirmed = new Set(ends.filter(({ isConfirmed }) => isConfirmed).map(({ call }) => call));
  const refusals = run.refusals.filter(({ cause, input }) => cause === 'approval' && confirmed.has(input));
  const byRule = new Map(refusals.map((refusal) => [refusal.rule, refusal]));
  return [...byRule.values()].map((refusal) => ({
    group: 'approvals',
    name: `approval: ${refusal.rule}`,
    ms: 0,
    verdict: 'skipped',
    type: 'refused',
    message: describeRefusal(refusal),
  }));
}

/** The cases of one run. Some case is red exactly when its exit code is not 0. */
export function toSuite(run: Run, source: Source, name = 'boldcreate'): Suite {
  const ends = looseEnds(run);
  const endOfTask = new Map(ends.map((end) => [end.task, end]));
  const tasks = [...run.tasks.values()].filter((task) => task.kind === 'helper' || task.started_as !== 'foreground');
  const isSuccess = outcome(run).status === 'success';
  const cases = [
    runCase(run),
    ...tasks.map((task) => taskCase(run, task, endOfTask.get(task.task), source)),
    ...[...run.checks.values()].map(checkCase),
    ...gravestFirst(run).map((finding) => findingCase(run, finding)),
    ...confirmedRefusalCases(run, ends),
  ];
  const { session_id, model } = run.start ?? {};
  return {
    name,
    startedAt: run.startedAt,
    ms: runDuration(run),
    properties: session_id && model ? { session_id, model, cost: formatCost(run.costUsd) } : {},
    cases: cases.map((each) => (isSuccess && each.verdict !== 'passed' ? { ...each, verdict: 'skipped' } : each)),
  };
}
