// The starting state of a conversation, kept in its workspace so that a resumed run is judged against the same one.
import fs from 'node:fs';
import path from 'node:path';
import type { Settings } from '../settings/settings.ts';
import { readTranscript } from '../workspace/transcript.ts';
import { COPY_FOLDERS, TRANSCRIPT_FILE, workspacesFolder } from '../workspace/workspace.ts';

const FOLDER = COPY_FOLDERS.start;
const RECORD = 'state.json';

interface Part {
  name: string;
  cwd: string;
  /** Whether it was noted only on a resume, after the agent had already worked. */
  isLate: boolean;
  value: unknown;
}

export interface StartingState {
  folder: string;
  isResumed: boolean;
  /** The value that an earlier run in this working folder kept under `name`, or else that of `read`, which is kept. */
  recall<Value>(name: string, read: () => Value | Promise<Value>): Promise<Value>;
  /** Adds to a list that all runs share, and gives all of it. */
  collect(name: string, items: string[]): string[];
  /** The names recalled so far whose values are not from the first run. */
  late: string[];
}

/** The sessions in which the agent has worked on this conversation, newest first. */
function earlierSessions(workspace: string): string[] {
  if (!fs.existsSync(path.join(workspace, TRANSCRIPT_FILE))) return [];
  const sessions: string[] = [];
  let hasWorked = false;
  for (const event of readTranscript(workspace)) {
    if (event.type === 'run_started') sessions.unshift(path.basename(event.session_id));
    hasWorked ||= event.type === 'reply';
  }
  return hasWorked ? sessions : [];
}

export function openStartingState({ cwd, home }: Settings, workspace: string): StartingState {
  const folder = path.join(workspace, FOLDER);
  const record = path.join(folder, RECORD);
  const sessions = earlierSessions(workspace);
  const isResumed = sessions.length > 0;
  // An exported folder holds no starting state, but the workspace that it came from may still be here.
  const origin = sessions.map((id) => path.join(workspacesFolder(home), id, FOLDER)).find(fs.existsSync);
  if (origin && !fs.existsSync(folder)) fs.cpSync(origin, folder, { recursive: true, preserveTimestamps: true });
  const parts: Part[] = fs.existsSync(record) ? JSON.parse(fs.readFileSync(record, 'utf8')) : [];
  const late: string[] = [];

  const find = (name: string): Part | undefined => parts.find((part) => part.name === name && part.cwd === cwd);
  function keep(name: string, value: unknown): Part {
    const part = find(name) ?? { name, cwd, isLate: isResumed, value };
    if (!parts.includes(part)) parts.push(part);
    part.value = value;
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(`${record}.new`, JSON.stringify(parts));
    fs.renameSync(`${record}.new`, record);
    return part;
  }

  return {
    folder,
    isResumed,
    late,
    async recall<Value>(name: string, read: () => Value | Promise<Value>): Promise<Value> {
      const part = find(name) ?? keep(name, await read());
      if (part.isLate) late.push(name);
      return part.value as Value;
    },
    collect(name: string, items: string[]): string[] {
      const all = [...new Set([...((find(name)?.value ?? []) as string[]), ...items])];
      keep(name, all);
      return all;
    },
  };
}
