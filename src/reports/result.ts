import type { ReviewedChange } from '../core/coverage.ts';
import { type Finding, FORMAT_VERSION, type StartedAs, type TaskKind, type TaskState } from '../core/events.ts';
import type { TaskId } from '../core/ids.ts';
import type { ModelUsage } from '../core/model-use.ts';
import { assuranceOf, hasFinished, outcome } from '../core/outcome.ts';
import type { Usage } from '../core/reply.ts';
import { type Run, taskDuration } from '../core/run.ts';
import { type Ending, exitCode, type Status } from '../core/status.ts';
import { EXACT_FIELDS, toExactJson } from '../text/exact-json.ts';

export interface TaskSummary {
  id: TaskId;
  kind: TaskKind;
  title: string;
  state: TaskState;
  started_as: StartedAs;
  exit_code: number | null;
  duration_ms: number;
  log: string | null;
}

/** result.json. Up to `structured_output`, the fields are Claude Code's. Users store it: add fields, but change none. */
export interface RunResult {
  type: 'result';
  subtype: 'success' | 'error_max_turns' | 'error_max_budget_usd' | 'error_during_execution';
  is_error: boolean;
  result: string;
  /** Null, as are `uuid` and `workspace`, where the run never started. */
  session_id: string | null;
  num_turns: number;
  duration_ms: number;
  duration_api_ms: number;
  total_cost_usd: number | null;
  usage: Usage;
  modelUsage: Record<string, ModelUsage>;
  stop_reason: string | null;
  uuid: string | null;
  permission_denials: { tool_name: string; tool_use_id: string; tool_input: unknown; rule: string }[];
  /** The `reason`, where the run is no success. */
  errors?: string[];
  structured_output?: unknown;
  format_version: number;
  status: Status;
  exit_code: number;
  reason: string;
  assurance: 'checked' | 'claimed';
  /** From the repository's root. Missing where they are not known. */
  changed_files?: string[];
  /** How often a history was compacted to fit the context window. Missing where none was. */
  compactions?: number;
  workspace: string | null;
  tasks: TaskSummary[];
  checks: { name: string; passed: boolean }[];
  findings: Finding[];
  /** Only a review has this. */
  change?: ReviewedChange;
}

export function subtypeOf({ status, limit }: Ending): RunResult['subtype'] {
  if (status === 'success') return 'success';
  if (limit === 'turns') return 'error_max_turns';
  return limit === 'budget' ? 'error_max_budget_usd' : 'error_during_execution';
}

export function runDuration(run: Run): number {
  return Math.max(0, run.lastEventAt - run.startedAt);
}

/** Sums of prices gather binary noise in their last digits. */
export function roundCost(usd: number | null): number | null {
  return usd === null ? null : Number(usd.toFixed(10));
}

/** The ID of a run's result or of one line of its stream. It is made from the record, so a stored run gives the same again. */
export function uuidOf({ start, startedAt }: Run, serial: number): string {
  const session = start?.session_id ?? '00000000-0000-4000-8000';
  const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0').slice(-digits);
  const first = (Number.parseInt(session.slice(0, 8), 16) ^ serial) >>> 0;
  return `${hex(first, 8)}${session.slice(8, 23)}-${hex(startedAt, 12)}`;
}

export function answerOf(run: Run): string {
  return run.structured ? toExactJson(run.structured) : run.answer;
}

export function toResult(run: Run): RunResult {
  const ending = outcome(run);
  return {
    type: 'result',
    subtype: subtypeOf(ending),
    is_error: ending.status !== 'success',
    result: answerOf(run),
    session_id: run.start?.session_id ?? null,
    num_turns: run.turns,
    duration_ms: runDuration(run),
    duration_api_ms: run.modelUse.durationMs,
    total_cost_usd: roundCost(run.costUsd),
    usage: { ...run.usage },
    modelUsage: Object.fromEntries(
      [...run.modelUse.byModel].map(([id, used]) => [id, { ...used, costUSD: roundCost(used.costUSD) }]),
    ),
    // An agent here ends with a call of ReportOutcome, which to a script is the end of its turn.
    stop_reason: hasFinished(run) ? 'end_turn' : run.modelUse.stopReason,
    uuid: run.start ? uuidOf(run, 0) : null,
    permission_denials: run.refusals.map(({ tool, call_id, input, rule, hosts }) => ({
      tool_name: tool,
      tool_use_id: call_id,
      tool_input: input,
      rule,
      ...(hosts && { hosts }),
    })),
    ...(ending.status !== 'success' && { errors: [ending.reason] }),
    ...(run.structured && { structured_output: run.structured.value }),
    ...(run.structured?.exactNumbers && { [EXACT_FIELDS]: { structured_output: answerOf(run) } }),
    format_version: FORMAT_VERSION,
    status: ending.status,
    exit_code: exitCode(ending),
    reason: ending.reason,
    assurance: assuranceOf(run),
    ...(run.changedFiles && { changed_files: run.changedFiles }),
    ...(run.compactions > 0 && { compactions: run.compactions }),
    workspace: run.start?.workspace ?? null,
    tasks: [...run.tasks.values()].map((task) => ({
      id: task.task,
      kind: task.kind,
      title: task.title,
      state: task.state,
      started_as: task.started_as,
      exit_code: task.end?.exit_code ?? null,
      duration_ms: taskDuration(run, task),
      log: task.log,
    })),
    checks: [...run.checks.values()].map(({ name, passed }) => ({ name, passed })),
    findings: [...run.findings.values()],
    ...(run.change && { change: run.change }),
  };
}
