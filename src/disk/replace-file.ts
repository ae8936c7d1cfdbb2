// A file is filled beside its place and then renamed, so that no reader sees half. A link there is replaced, not followed.
import fs from 'node:fs';
import path from 'node:path';
import { isRunning } from '../core/is-running.ts';
import { readChunks } from './file-chunks.ts';
import { entriesOf } from './real-path.ts';

const DRAFT = /^\.boldcreate-(?:(\d+)-)?[a-z\d]+\.tmp$/;
const IDLE_MS = 60_000;

interface Replacement {
  descriptor: number;
  commit(): void;
  /** Always call it. Without a commit, the old file stays. */
  close(): void;
}

export function openReplacement(file: string, mode = 0o666): Replacement {
  const draft = path.join(path.dirname(file), `.boldcreate-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = fs.openSync(draft, 'wx', mode);
  return {
    descriptor,
    commit: (): void => fs.renameSync(draft, file),
    close(): void {
      fs.closeSync(descriptor);
      fs.rmSync(draft, { force: true });
    },
  };
}

/** With `old`, the new file gets that owner and mode. */
export function replaceFile(file: string, content: string | Buffer, old?: fs.Stats): void {
  const { descriptor, commit, close } = openReplacement(file, old && 0o600);
  try {
    fs.writeFileSync(descriptor, content);
    if (old) {
      fs.fchownSync(descriptor, old.uid, old.gid);
      fs.fchmodSync(descriptor, old.mode);
    }
    commit();
  } finally {
    close();
  }
}

/** A copy that is whole or absent. */
export async function replaceWithCopy(source: string, file: string, signal?: AbortSignal): Promise<void> {
  const { descriptor, commit, close } = openReplacement(file);
  try {
    for await (const chunk of readChunks(source, signal)) fs.writeFileSync(descriptor, chunk);
    commit();
  } finally {
    close();
  }
}

/** Removes the drafts that a killed run left in a folder. Each run in a container may have the same process ID. */
export function removeStaleDrafts(folder: string): void {
  const idleSince = Math.max(performance.timeOrigin, Date.now() - IDLE_MS);
  for (const { name } of entriesOf(folder)) {
    const [isDraft, pid] = DRAFT.exec(name) ?? [];
    const draft = path.join(folder, name);
    if (!isDraft || (Number(pid) !== process.pid && isRunning(Number(pid)))) continue;
    try {
      if (fs.lstatSync(draft).mtimeMs < idleSince) fs.unlinkSync(draft);
    } catch {
      // It is another user's, or gone already.
    }
  }
}
