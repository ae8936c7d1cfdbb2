import fs from 'node:fs';
import path from 'node:path';
import { Conversation } from '../agent/conversation.ts';
import type { Cleanup } from '../core/cleanup.ts';
import { UsageError } from '../core/errors.ts';
import type { Event } from '../core/events.ts';
import type { TaskId } from '../core/ids.ts';
import { foldRun } from '../core/run.ts';
import { readOpening } from '../disk/whose-file.ts';
import type { Settings } from '../settings/settings.ts';
import type { Warn } from '../settings/user-files.ts';
import { isLive } from '../workspace/liveness.ts';
import { readTranscript } from '../workspace/transcript.ts';
import {
  createWorkspace,
  findRun,
  JUNIT_FILE,
  listWorkspaces,
  RESULT_FILE,
  TASKS_FOLDER,
  TRANSCRIPT_FILE,
  type Workspace,
  workspacesFolder,
} from '../workspace/workspace.ts';
import { checkHistory } from './check-history.ts';

export interface ChosenWorkspace extends Workspace {
  /** Whether it holds nothing but this run, and can go if the run never starts. */
  isNew: boolean;
}

/** What earlier runs in a workspace left. */
export interface Past {
  conversation: Conversation;
  lastTaskNumber: number;
  /** Background tasks whose ends the main agent never heard of. */
  lostTasks: Set<TaskId>;
}

/** A session that was left before its first message holds nothing to carry on. */
function isConversationIn(folder: string, cwd: string, onBadLine: () => void): boolean {
  for (const event of readTranscript(folder, onBadLine)) {
    if (event.type === 'run_started' && (event.cwd !== cwd || event.resumable === false)) return false;
    if (event.type === 'message') return true;
  }
  return false;
}

/** Whether a run that cannot be read was in `cwd`. Undefined where not even that can be told. */
function wasIn(folder: string, cwd: string): boolean | undefined {
  try {
    const written = /"cwd":("(?:[^"\\]|\\.)*")/.exec(readOpening(path.join(folder, TRANSCRIPT_FILE)))?.[1];
    return written === undefined ? undefined : written === JSON.stringify(cwd);
  } catch {
    return undefined;
  }
}

function latestIn(home: string, cwd: string, warn: Warn): string {
  const latest = listWorkspaces(home).find(({ folder }) => {
    let isDamaged = false;
    try {
      if (isConversationIn(folder, cwd, () => (isDamaged = true))) return true;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      isDamaged = true;
    }
    // A damaged run of this folder is still its latest. To carry on an older one would be a surprise.
    const isOurs = isDamaged && wasIn(folder, cwd);
    if (isOurs === undefined) warn(`--continue passed over ${folder}, whose transcript cannot be read.`);
    return isOurs;
  });
  if (latest) return latest.folder;
  throw new UsageError(`--continue found no earlier run in ${cwd}. Leave it out, or name a run with --resume.`);
}

function checkResumable(folder: string, { sessionId }: Settings): void {
  if (sessionId) throw new UsageError('--session-id names a new run. Leave it out with --resume or --continue.');
  const [first] = readTranscript(folder, () => {});
  if (first?.type === 'run_started' && first.resumable === false) {
    throw new UsageError(`The run ${first.session_id} had --no-session-persistence, so it cannot be carried on.`);
  }
}

function copyRecord(from: string, to: string): void {
  for (const name of [TRANSCRIPT_FILE, TASKS_FOLDER]) {
    const source = path.join(from, name);
    if (fs.existsSync(source)) fs.cpSync(source, path.join(to, name), { recursive: true });
  }
}

/** A new workspace, or the one to resume. An exported folder stays as it is, and its transcript is carried on in a new one. */
export async function chooseWorkspace(settings: Settings, cleanup: Cleanup, warn: Warn): Promise<ChosenWorkspace> {
  const { home } = settings;
  if (settings.resume && settings.continue) throw new UsageError('Give --resume or --continue, not both.');
  const earlier = settings.resume
    ? findRun(settings, settings.resume)
    : settings.continue && latestIn(home, settings.cwd, warn);
  if (earlier) checkHistory(earlier, warn);
  if (earlier) checkResumable(earlier, settings);
  if (earlier && path.dirname(earlier) === workspacesFolder(home)) {
    const id = path.basename(earlier);
    if (isLive(foldRun(readTranscript(earlier)), earlier)) {
      throw new UsageError(`The run ${id} is still going. Wait for it to end, or stop it, before you carry it on.`);
    }
    // Two runs may resume at the same moment, when neither is in the transcript yet.
    cleanup.add(await (await import('../workspace/lock.ts')).takeLock(settings, `workspace ${id}`));
    // A CI cache or an archive may have dropped it, if it was empty.
    fs.mkdirSync(path.join(earlier, TASKS_FOLDER), { recursive: true, mode: 0o700 });
    return { id, folder: earlier, isNew: false };
  }
  const workspace = createWorkspace(home, settings.sessionId);
  if (earlier) copyRecord(earlier, workspace.folder);
  return { ...workspace, isNew: true };
}

function applyToPast(past: Past, event: Event): void {
  if ('agent' in event && event.agent === 'main') past.conversation.apply(event);
  if (event.type === 'task_started') past.lastTaskNumber = Number(event.task.replace('task-', ''));
  if ('started_as' in event && event.started_as !== 'foreground') past.lostTasks.add(event.task);
  if ('delivers' in event) for (const task of event.delivers ?? []) past.lostTasks.delete(task);
}

export function readPast(folder: string): Past {
  const past: Past = { conversation: new Conversation(), lastTaskNumber: 0, lostTasks: new Set() };
  if (!fs.existsSync(path.join(folder, TRANSCRIPT_FILE))) return past;
  for (const event of readTranscript(folder)) applyToPast(past, event);
  return past;
}

/** An earlier run's verdict must not pass for this one's, should this one be killed. */
export function removeOldReports(folder: string): void {
  for (const name of [RESULT_FILE, JUNIT_FILE]) fs.rmSync(path.join(folder, name), { force: true });
}
