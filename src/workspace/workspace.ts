import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { createRunId } from '../core/run-id.ts';
import { statOf } from '../disk/real-path.ts';
import type { Settings } from '../settings/settings.ts';
import { describeFileError } from '../settings/user-files.ts';

export const TRANSCRIPT_FILE = 'transcript.jsonl';
export const RESULT_FILE = 'result.json';
export const JUNIT_FILE = 'junit.xml';
export const TASKS_FOLDER = 'tasks';
export const SUMMARY_FILE = 'summary.md';
export const PAGE_FILE = 'report.html';
export const PATCH_FILE = 'changes.patch';
/** The folders that hold copies of the user's files, credentials and all. */
export const COPY_FOLDERS = { replaced: 'replaced', snapshot: 'snapshot', start: 'starting-state' };
export const REPORT_FILES = [RESULT_FILE, JUNIT_FILE, SUMMARY_FILE, PAGE_FILE];

/** Where one session keeps its evidence. */
export interface Workspace {
  id: string;
  folder: string;
}

export function workspacesFolder(home: string): string {
  return path.join(home, 'workspaces');
}

export function locksFolder(home: string): string {
  return path.join(home, 'locks');
}

export function logFile(folder: string, name: string): string {
  return path.join(folder, TASKS_FOLDER, `${name}.log`);
}

/** The names of the logs in a workspace or an export. Links are left out. */
export function listLogs(folder: string): string[] {
  const tasks = path.join(folder, TASKS_FOLDER);
  if (!fs.lstatSync(tasks, { throwIfNoEntry: false })?.isDirectory()) return [];
  const files = fs.readdirSync(tasks, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ name }) => name).filter((name) => /^(task|check|mcp)(-\d+)+\.log$/.test(name));
}

/** The first of a numbered series of files that does not exist yet. A resumed workspace may hold earlier ones. */
export function firstUnused(nameFor: (number: number) => string): string {
  let number = 1;
  while (fs.existsSync(nameFor(number))) number++;
  return nameFor(number);
}

/** A home that can be written. Where the default one cannot, that is a private temporary folder, with a note. */
export function openHome(settings: Pick<Settings, 'home' | 'isDefaultHome'>, warn: (text: string) => void): string {
  try {
    fs.mkdirSync(workspacesFolder(settings.home), { recursive: true, mode: 0o700 });
    fs.accessSync(workspacesFolder(settings.home), fs.constants.W_OK);
    return settings.home;
  } catch (error) {
    const problem = `Cannot write ${settings.home}: ${describeFileError(error)}`;
    if (!settings.isDefaultHome)
      throw new UsageError(`${problem}. Set BOLDCREATE_HOME to a folder that you can write.`);
    const home = temporaryHome();
    warn(`${problem}. Using ${home}; set BOLDCREATE_HOME to choose.`);
    return home;
  }
}

/** The same folder each time, so that locks and --continue still work, unless someone else has taken its name. */
function temporaryHome(): string {
  const usual = path.join(os.tmpdir(), `boldcreate-${process.getuid?.() ?? 'home'}`);
  if (!fs.lstatSync(usual, { throwIfNoEntry: false })) fs.mkdirSync(usual, { recursive: true, mode: 0o700 });
  const stats = fs.lstatSync(usual);
  const isPrivate = stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
  return isPrivate ? usual : fs.mkdtempSync(`${usual}-`);
}

export function isWorkspace(folder: string): boolean {
  return /[\\/]workspaces[\\/][0-9a-f-]{36}$/.test(folder);
}

export function createWorkspace(home: string, id: string = createRunId()): Workspace {
  const folder = path.join(workspacesFolder(home), id);
  // Only the one that makes the folder is told its name, so two runs cannot share an ID.
  if (!fs.mkdirSync(folder, { recursive: true, mode: 0o700 })) {
    throw new UsageError(`There is a run ${id} already. Carry it on with --resume, or give another --session-id.`);
  }
  fs.mkdirSync(path.join(folder, TASKS_FOLDER), { mode: 0o700 });
  return { id, folder };
}

export interface StoredWorkspace extends Workspace {
  /** When its transcript last grew. */
  modifiedAt: number;
}

/** Newest first. */
export function listWorkspaces(home: string): StoredWorkspace[] {
  const parent = workspacesFolder(home);
  return (fs.existsSync(parent) ? fs.readdirSync(parent, { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name: id }) => {
      const folder = path.join(parent, id);
      const stats = statOf(path.join(folder, TRANSCRIPT_FILE));
      return stats ? [{ id, folder, modifiedAt: stats.mtimeMs }] : [];
    })
    .sort((a, b) => b.modifiedAt - a.modifiedAt);
}

/** The folder of a run, given as a workspace, an exported folder, an ID or the start of one. */
export function findRun({ home, cwd }: Pick<Settings, 'home' | 'cwd'>, reference: string): string {
  const direct = [path.resolve(cwd, reference), path.join(workspacesFolder(home), reference)];
  const folder = direct.find((candidate) => fs.existsSync(path.join(candidate, TRANSCRIPT_FILE)));
  if (folder) return folder;
  const [match, other] = listWorkspaces(home).filter(({ id }) => id.startsWith(reference.toLowerCase()));
  if (match && !other) return match.folder;
  throw new UsageError(
    match
      ? `Several runs start with "${reference}"; give more of the ID.`
      : `There is no run "${reference}". Give an ID from ${workspacesFolder(home)}, or a folder that holds ${TRANSCRIPT_FILE}.`,
  );
}
