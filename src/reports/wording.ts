// The words that every report shares, so that none tells the story differently.

import { type CallRefused, type Checked, type Finding, SEVERITIES, type StopCause } from '../core/events.ts';
import type { HookRan } from '../core/hook-ran.ts';
import { parseObject } from '../core/json.ts';
import { howToAllow, looseEnds } from '../core/loose-ends.ts';
import { isUnresolved, outcome, shortfalls } from '../core/outcome.ts';
import type { Call } from '../core/reply.ts';
import { type Run, type TaskRecord, totalTokens } from '../core/run.ts';
import type { Status } from '../core/status.ts';
import { head, oneLine } from '../text/cut.ts';
import { plainText } from '../text/defuse.ts';
import { formatCount, formatDuration, plural } from '../text/units.ts';
import { runDuration } from './result.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

export const HEADLINES: Record<Status, string> = {
  success: 'Success',
  failed: 'Failed',
  incomplete: 'Incomplete',
  blocked: 'Blocked',
  model_error: 'Model error',
  usage_error: 'Usage error',
  internal_error: 'Internal error',
  locked: 'Locked',
  interrupted: 'Interrupted',
};

const STOPS: Record<StopCause, string> = {
  agent: 'by the agent',
  user: 'by the user',
  timeout: 'at its timeout',
  log_limit: 'at the log size limit',
  wait_expired: 'when the wait for helpers expired',
  limit: 'at a limit of the run',
  checks: 'before the checks',
  exit: 'at exit',
};

/** Any text as one clean line. Only its start is looked at, however long it is. */
export function label(text: string, count: number): string {
  return oneLine(plainText(head(text.trimStart(), count * 8)), count);
}

/** Output as an agent was shown it, less the last line's path, which is of no use on another machine. */
export function withoutLogPath(output: string): string {
  const lastLine = output.lastIndexOf('\n[Log: ');
  return lastLine !== -1 && /^.* \]$/.test(output.slice(lastLine + 1)) ? output.slice(0, lastLine) : output;
}

/** Such as `done`, `failed with exit 1` or `stopped at exit`. */
export function taskEnding({ end, state }: TaskRecord): string {
  if (!end) return state === 'queued' ? 'never started' : 'not ended';
  if (end.stop_cause) return `stopped ${STOPS[end.stop_cause] ?? ''}`.trim();
  if (state !== 'failed') return state;
  if (end.signal) return `killed by ${end.signal}`;
  return end.exit_code === null ? 'failed' : `failed with exit ${end.exit_code}`;
}

export function statusTone(status: Status): Tone {
  return status === 'success' ? 'good' : 'bad';
}

export function checkTone({ passed }: Checked): Tone {
  return passed ? 'good' : 'bad';
}

/** Undefined for a line of context. */
export function hookTone({ outcome }: HookRan): Tone {
  return ({ passed: 'good', blocked: 'warn', failed: 'bad' } as const)[outcome];
}

export function diffTone(line: string): Tone | undefined {
  if (/^(diff |index |@@|(---|\+\+\+) ("?[ab]\/|\/dev\/null))/.test(line)) return 'plain';
  if (line.startsWith('+')) return 'good';
  return line.startsWith('-') ? 'bad' : undefined;
}

export function taskTone({ state }: TaskRecord): Tone {
  if (state === 'done') return 'good';
  if (state === 'stopped') return 'plain';
  return state === 'failed' ? 'bad' : 'warn';
}

/** A call's arguments. Broken JSON gives none. */
export function inputOf(call: Call): object {
  return parseObject(call.arguments);
}

const CALL_LEADS = new Map(
  Object.entries({ Bash: '$', Agent: 'Helper:', ReportFinding: 'Finding:', ReportOutcome: 'Outcome:' }),
);

/** A call in a few words, such as `Read src/index.js`. */
export function describeCall(tool: string, input: unknown): string {
  const { command, file_path, pattern, task_id, title, description, reason } = Object(input);
  const subject = command ?? file_path ?? pattern ?? task_id ?? title ?? description ?? reason;
  if (typeof subject !== 'string') return label(tool, 200);
  return label(`${CALL_LEADS.get(tool) ?? tool} ${subject}`, 200);
}

export function describeRefusal({ tool, input, cause, rule, hosts }: CallRefused): string {
  const why = {
    approval: `it needs approval; ${howToAllow({ rule, hosts })}`,
    user: 'the user rejected it',
    rule: hosts ? `the sandbox kept it from a host; ${howToAllow({ rule, hosts })}` : `the rule ${rule} denies it`,
    protected: 'the path is protected',
    mask: 'it holds a masked secret',
    hook: `the hook "${rule}" did not let it pass`,
  }[cause];
  return `Refused "${describeCall(tool, input)}": ${why ?? rule}`;
}

/** Such as `src/a.js:12` or `src/a.js:12-15`, or nothing. */
export function placeOf({ file, line, end_line }: Finding): string {
  return file ? `${file}${line ? `:${line}` : ''}${end_line ? `-${end_line}` : ''}` : '';
}

/** Such as `high` or, for one that is not new, `high, accepted`. */
export function gradeOf({ severity, state = 'new' }: Finding): string {
  return state === 'new' ? severity : `${severity}, ${state}`;
}

export function describeFinding(finding: Finding): string {
  return `${gradeOf(finding)}: ${finding.title}${finding.file ? ` (${placeOf(finding)})` : ''}`;
}

/** Accepted and fixed findings come last. */
export function byGravity(a: Finding, b: Finding): number {
  return (
    Number(isUnresolved(b)) - Number(isUnresolved(a)) || SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity)
  );
}

export function gravestFirst(run: Run): Finding[] {
  return [...run.findings.values()].sort(byGravity);
}

export function failedChecksFirst(run: Run): Checked[] {
  return [...run.checks.values()].sort((a, b) => Number(a.passed) - Number(b.passed));
}

/** Minutes and seconds into a run, such as `12:05`. */
export function formatClock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export function formatStart({ startedAt }: Run): string {
  return `${new Date(startedAt).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

export function formatCost(usd: number | null): string {
  if (usd === null) return 'cost unknown';
  if (usd > 0 && usd < 0.0001) return '<$0.0001';
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

/** Duration, tokens, cost and refusals. */
export function runFacts(run: Run): string[] {
  return [
    formatDuration(runDuration(run)),
    plural(totalTokens(run), 'token'),
    formatCost(run.costUsd),
    plural(run.refusals.length, 'refusal'),
  ];
}

/** The first `count` distinct lines, then how many are left. */
export function firstFew(lines: string[], count: number): string[] {
  const distinct = [...new Set(lines)];
  const left = distinct.length - count;
  return left > 0 ? [...distinct.slice(0, count), `… and ${formatCount(left)} more`] : distinct;
}

/** What else fell short, beside the reason that decided the status. */
export function otherShortfalls(run: Run): string[] {
  const { reason } = outcome(run);
  const reasons = shortfalls(run).map((ending) => ending.reason);
  return reasons.filter((other) => other !== reason);
}

export function confirmedLooseEnds(run: Run): string[] {
  const confirmed = looseEnds(run).filter(({ isConfirmed }) => isConfirmed);
  return confirmed.map(({ text }) => `The agent confirmed that the job is done, although ${text}.`);
}

function compactionRemarks({ compactions }: Run): string[] {
  if (compactions === 0) return [];
  return [
    `The history was compacted ${plural(compactions, 'time')} to fit the context window, so the agent may have lost details.`,
  ];
}

/** What a reader should know although it did not decide the status. */
export function remarks(run: Run): string[] {
  const replay = run.start?.replay_of ? [`This is a replay of ${run.start.replay_of}: no model was asked.`] : [];
  return [
    ...replay,
    ...compactionRemarks(run),
    ...confirmedLooseEnds(run),
    ...run.warnings,
    ...run.refusals.map(describeRefusal),
  ];
}
