// Many runs as one. Each is read, cut down to what the reports show and let go, so memory does not follow their size.
import fs from 'node:fs';
import path from 'node:path';
import { RunError } from '../../core/errors.ts';
import type { Checked, Finding } from '../../core/events.ts';
import { addToList } from '../../core/lists-by-key.ts';
import { hasFinished, outcome } from '../../core/outcome.ts';
import { type Run, unstartedRun } from '../../core/run.ts';
import { type Ending, STATUSES, worst } from '../../core/status.ts';
import { clip } from '../../text/cut.ts';
import type { Mask } from '../../text/mask.ts';
import { formatCount, plural } from '../../text/units.ts';
import { readJobRecord } from '../../workspace/batch-folder.ts';
import { TRANSCRIPT_FILE } from '../../workspace/workspace.ts';
import type { Suite } from '../junit/junit.ts';
import { toSuite } from '../junit/junit-cases.ts';
import { type RunResult, toResult } from '../result.ts';
import type { Source } from '../stored/logs.ts';
import { readStoredRun } from '../stored/stored-run.ts';
import { byGravity } from '../wording.ts';

export interface JobPlace {
  name: string;
  /** Its folder's name among the merged reports. */
  folder: string;
  /** Where its evidence lies now. */
  from: string;
  /** Whether it belongs to a batch, and is no run of its own. */
  isJob: boolean;
  /** Its ending if it left nothing. */
  unstarted?: Ending;
  wasSkipped?: boolean;
}

export interface MergedJob extends JobPlace {
  ending: Ending;
  hasRun: boolean;
  /** Whether it got to its end, green or not. */
  hasFinished: boolean;
  /** From when to when it was worked on. */
  busy: [from: number, to: number];
  result: Omit<RunResult, 'type' | 'format_version' | 'tasks'>;
  /** Undefined where it has no patch. */
  changed: string[] | undefined;
  failedChecks: Checked[];
  suite: Suite;
}

export interface Merged {
  jobs: MergedJob[];
  problems: Ending[];
  ending: Ending;
  /** The files that more than one patch changes. */
  overlaps: { file: string; jobs: string[] }[];
}

interface JobRun {
  run: Run;
  source: Source;
  busy?: MergedJob['busy'];
}

const KILLED: Ending = {
  status: 'interrupted',
  reason: 'The batch was killed before this job ended, or is still going.',
};
/** Shared by all jobs. */
const OUTPUT_CHARACTERS = 3_000_000;

/** A job that cannot be read is red, and does not hide the others. */
export function readJobRun({ from, unstarted = KILLED }: Pick<JobPlace, 'from' | 'unstarted'>, mask: Mask): JobRun {
  const nothing = (ending: Ending): JobRun => ({ run: unstartedRun(ending), source: { folder: undefined, mask } });
  try {
    const { ending, busy } = readJobRecord(from);
    if (!fs.existsSync(path.join(from, TRANSCRIPT_FILE))) return { ...nothing(ending ?? unstarted), busy };
    const stored = readStoredRun(from, mask);
    if (ending) stored.run.faults.unshift(ending);
    return { ...stored, busy };
  } catch (error) {
    if (error instanceof RunError) return nothing({ status: 'internal_error', reason: error.message });
    throw error;
  }
}

/** `count` is the number of jobs that share the reports. */
export function readJob(place: JobPlace, mask: Mask, count: number): MergedJob {
  const { run, source, busy } = readJobRun(place, mask);
  const { type, format_version, tasks, ...result } = toResult(run);
  const suite = toSuite(run, source, place.name);
  const room = Math.max(200, Math.floor(OUTPUT_CHARACTERS / count / suite.cases.length));
  // A slice would keep the whole text alive.
  const cut = (text = ''): string => structuredClone(clip(text, room));
  const failed = [...run.checks.values()].filter(({ passed }) => !passed);
  return {
    ...place,
    ending: outcome(run),
    hasRun: run.start !== undefined,
    hasFinished: run.start !== undefined && hasFinished(run),
    busy: busy ?? [suite.startedAt, suite.startedAt + suite.ms],
    result,
    changed: run.patch?.changed,
    failedChecks: failed.map((check) => ({ ...check, output: cut(check.output) })),
    suite: {
      ...suite,
      cases: suite.cases.map((each) => ({ ...each, output: cut(each.output), detail: cut(each.detail) })),
    },
  };
}

function findOverlaps(jobs: MergedJob[]): Merged['overlaps'] {
  const byFile = new Map<string, string[]>();
  for (const { name, changed = [] } of jobs) {
    for (const file of changed) addToList(byFile, file, name);
  }
  return [...byFile].filter(([, names]) => names.length > 1).map(([file, names]) => ({ file, jobs: names }));
}

function judge(jobs: MergedJob[], problems: Ending[]): Ending {
  const short = jobs.filter(({ ending }) => ending.status !== 'success');
  const count = `${formatCount(short.length)} of ${plural(jobs.length, 'job')} fell short`;
  const endings = short.map(({ name, ending }) => ({ ...ending, reason: `${count}, worst ${name}: ${ending.reason}` }));
  const reason = jobs.length > 0 ? `${plural(jobs.length, 'job')} succeeded.` : 'No job fell to this shard.';
  return worst([...problems, ...endings]) ?? { status: 'success', reason };
}

export function merge(jobs: MergedJob[], problems: Ending[]): Merged {
  return { jobs, problems, ending: judge(jobs, problems), overlaps: findOverlaps(jobs) };
}

/** The findings of all jobs, gravest first, each under its job's name. */
export function allFindings({ jobs }: Merged): Finding[] {
  const findingsOf = ({ name, result }: MergedJob): Finding[] =>
    result.findings.map((finding) => ({ ...finding, title: `${name}: ${finding.title}` }));
  return jobs.flatMap(findingsOf).sort(byGravity);
}

export function worstFirst(jobs: MergedJob[]): MergedJob[] {
  return jobs.toSorted((a, b) => STATUSES.indexOf(a.ending.status) - STATUSES.indexOf(b.ending.status));
}
