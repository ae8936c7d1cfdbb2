// For files that git does not follow: those it ignores, and those outside any repository.
import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../core/errors.ts';
import { hashFile } from '../disk/file-chunks.ts';
import { formatCount } from '../text/units.ts';

const MOST_ENTRIES = 200_000;

export class TooManyFiles extends Error {}

const isGone = (error: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '');

interface Filter {
  keeps?(file: string): boolean;
  /** Asked of the folders below the places. */
  skips?(folder: string): boolean;
}

/** Adds what lies directly in `folder` to `files` and `folders`. If it is shut, it counts as a file itself. */
async function readFolder(folder: string, files: Set<string>, folders: string[], filter: Filter): Promise<void> {
  const entries = await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => undefined);
  if (!entries && filter.keeps?.(folder) !== false) files.add(folder);
  for (const entry of entries ?? []) {
    const place = path.join(folder, entry.name);
    if (entry.isDirectory()) {
      if (entry.name !== '.git' && !filter.skips?.(place)) folders.push(place);
    } else if (filter.keeps?.(place) !== false) files.add(place);
  }
}

/** Everything but folders at and under `places`. Links are not followed. */
export async function listFiles(places: string[], signal: AbortSignal, filter: Filter = {}): Promise<string[]> {
  const files = new Set<string>();
  const folders: string[] = [];
  for (const place of places) {
    const stats = await fs.promises.lstat(place).catch(() => undefined);
    if (stats?.isDirectory()) folders.push(place);
    else if (stats && filter.keeps?.(place) !== false) files.add(place);
  }
  // The loop also comes to the folders that it adds.
  for (const folder of folders) {
    signal.throwIfAborted();
    await readFolder(folder, files, folders, filter);
    if (files.size + folders.length > MOST_ENTRIES) {
      throw new TooManyFiles(`over ${formatCount(MOST_ENTRIES)} files that git does not follow would have to be read`);
    }
  }
  return [...files];
}

async function readState(file: string, signal: AbortSignal): Promise<string | undefined> {
  try {
    const stats = fs.lstatSync(file);
    if (stats.isSymbolicLink()) return `link ${fs.readlinkSync(file)}`;
    return `${stats.mode} ${stats.isFile() ? await hashFile(file, signal) : ''}`;
  } catch (error) {
    if (isGone(error)) return undefined;
    if (codeOf(error) === 'EACCES') return 'unreadable';
    throw error;
  }
}

/** For each file that exists, a text that changes with its kind, mode or content. */
export async function readStates(files: Iterable<string>, signal: AbortSignal): Promise<Map<string, string>> {
  const states = new Map<string, string>();
  for (const file of files) {
    const state = await readState(file, signal);
    if (state !== undefined) states.set(file, state);
  }
  return states;
}

export function differingFiles(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((file) => before.get(file) !== after.get(file));
}
