import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../core/errors.ts';
import type { Event } from '../../core/events.ts';
import { foldRun, type Run } from '../../core/run.ts';
import { ENDING_SIGNALS, type Ending, exitCode, STATUSES } from '../../core/status.ts';
import { describeFileError } from '../../settings/user-files.ts';
import type { Mask } from '../../text/mask.ts';
import { readTranscript } from '../../workspace/transcript.ts';
import { RESULT_FILE, TRANSCRIPT_FILE } from '../../workspace/workspace.ts';
import { findLog, type Source } from './logs.ts';
import { withSecretHashes } from './secret-hashes.ts';

export interface StoredRun {
  run: Run;
  source: Source & { folder: string };
}

/** The fields that no report can do without. Events of other types, as from a later release, are passed over. */
const NEEDED_FIELDS = new Map(
  Object.entries({
    run_started: ['session_id', 'model'],
    message: ['text'],
    reply: ['blocks', 'usage'],
    tool_result: ['text'],
    task_started: ['task', 'title'],
    task_ended: ['task', 'state'],
    call_refused: ['tool', 'rule'],
    answer: ['text'],
    check: ['name', 'passed', 'output'],
    finding: ['finding'],
    change_found: ['change'],
    change_read: ['files'],
    patch: ['file', 'changed', 'excerpt'],
    fault: ['status', 'reason'],
    note: ['text'],
  }),
);

function* soundEvents(folder: string): Generator<Event> {
  let badLines = 0;
  for (const event of readTranscript(folder, () => badLines++)) {
    // A kill or a full disk explains half a line. Any other lost line might be the one that failed the run.
    if (event.type === 'run_started' || (event.type === 'fault' && event.status === 'internal_error')) badLines = 0;
    if (event.type === 'run_ended' && badLines) throw new Error('it is damaged, since a line of it is not JSON');
    if (event.type === 'reply' && typeof (event.cost_usd ?? 0) !== 'number') {
      throw new Error('it is damaged, since a cost in it is not a number');
    }
    const missing = ['at', ...(NEEDED_FIELDS.get(event.type) ?? [])].find((field) => !(field in event));
    if (missing) throw new Error(`it is damaged, since an event of the type ${event.type} has no ${missing}`);
    yield event;
  }
}

function fold(folder: string): Run {
  try {
    return foldRun(soundEvents(folder));
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`Cannot read ${path.join(folder, TRANSCRIPT_FILE)}: ${describeFileError(error)}.`);
  }
}

/** The latest run in a workspace or an exported folder, with its paths as they are now. */
export function readStoredRun(folder: string, known: Mask): StoredRun {
  const run = fold(folder);
  if (!run.start) {
    throw new UsageError(
      `${path.join(folder, TRANSCRIPT_FILE)} holds no run: it is empty, or is no transcript in UTF-8.`,
    );
  }
  run.start = { ...run.start, workspace: folder };
  for (const task of run.tasks.values()) task.log &&= findLog(task, folder) ?? null;
  return { run, source: { folder, mask: withSecretHashes(folder, known) } };
}

/** The ending of a run that never started, which leaves a result and no transcript. */
export function readFailedStart(folder: string): Ending | undefined {
  try {
    const { session_id, status, reason, exit_code } = JSON.parse(
      fs.readFileSync(path.join(folder, RESULT_FILE), 'utf8'),
    );
    if (session_id !== null || status === 'success' || !STATUSES.includes(status)) return undefined;
    const signal = ENDING_SIGNALS.find(
      (each) => exitCode({ status: 'interrupted', reason, signal: each }) === exit_code,
    );
    return { status, reason: String(reason), signal };
  } catch {
    return undefined;
  }
}

/** The events that `run` was folded from: not those of earlier runs, nor what a live transcript has gained since. */
export function* readEventsOf(run: Run, folder: string | undefined): Generator<Event> {
  if (!folder || !run.start) return;
  const { at } = run.start as Event;
  let count = 0;
  for (const event of readTranscript(folder)) {
    if (count === 0 && !(event.type === 'run_started' && event.at === at)) continue;
    if (++count > run.steps) return;
    yield event;
  }
}
