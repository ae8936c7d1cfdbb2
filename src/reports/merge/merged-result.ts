import { FORMAT_VERSION } from '../../core/events.ts';
import { NO_USAGE, type Usage } from '../../core/reply.ts';
import { exitCode } from '../../core/status.ts';
import { JOB_FILES } from '../../workspace/batch-folder.ts';
import { roundCost, subtypeOf } from '../result.ts';
import type { Merged, MergedJob } from './merged.ts';

interface Totals {
  duration_ms: number;
  total_cost_usd: number | null;
  usage: Usage;
}

/** The time is that in which any job was at work, so neither jobs side by side nor a pause before --skip-done add to it. */
export function totalsOf(jobs: MergedJob[]): Totals {
  const usage = { ...NO_USAGE };
  let duration_ms = 0;
  let busyUntil = 0;
  let usd: number | null = 0;
  for (const { result, busy } of jobs.toSorted((a, b) => a.busy[0] - b.busy[0])) {
    for (const key of Object.keys(usage) as (keyof Usage)[]) usage[key] += result.usage[key];
    usd = usd === null || result.total_cost_usd === null ? null : usd + result.total_cost_usd;
    const end = Math.max(busyUntil, busy[1]);
    duration_ms += end - Math.max(busyUntil, busy[0]);
    busyUntil = end;
  }
  return { duration_ms, total_cost_usd: roundCost(usd), usage };
}

/** Paths are from the folder of the merged reports. */
export function toJobResult({ name, folder, result, changed, isJob, wasSkipped = false }: MergedJob): object {
  const { status, exit_code, reason, ...rest } = result;
  const patch = isJob && changed ? `${folder}/${JOB_FILES.patch}` : null;
  return { name, status, exit_code, reason, folder, skipped: wasSkipped, patch, changed: changed ?? [], ...rest };
}

/** The merged result.json. Users store it: add fields, but change none. */
export function toMergedResult({ jobs, problems, ending, overlaps }: Merged): object {
  return {
    type: 'result',
    subtype: subtypeOf(ending),
    is_error: ending.status !== 'success',
    format_version: FORMAT_VERSION,
    status: ending.status,
    exit_code: exitCode(ending),
    reason: ending.reason,
    ...totalsOf(jobs),
    problems: problems.map(({ status, reason }) => ({ status, reason })),
    overlaps,
    jobs: jobs.map(toJobResult),
  };
}
