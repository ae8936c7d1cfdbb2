// The user may keep other files in an export's folder, under any name. Only what an export wrote is ever removed.

import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../core/errors.ts';
import {
  isWorkspace,
  JUNIT_FILE,
  listLogs,
  PAGE_FILE,
  RESULT_FILE,
  SUMMARY_FILE,
  TASKS_FOLDER,
  TRANSCRIPT_FILE,
} from '../../workspace/workspace.ts';

/** How each file of an export starts. */
const OPENINGS: Record<string, RegExp> = {
  [RESULT_FILE]: /^\{\s*"type": ?"result",/,
  [JUNIT_FILE]: /<testsuites name="boldcreate"/,
  [SUMMARY_FILE]: /^## \S+ BoldCreate: /,
  [PAGE_FILE]: /<meta name="generator" content="BoldCreate">/,
  [TRANSCRIPT_FILE]: /^\{"type":"run_started",/,
};
const OPENING_BYTES = 200;

const statsOf = (file: string): fs.Stats | undefined => fs.lstatSync(file, { throwIfNoEntry: false });

/** Whether one of the names above is there, and an export wrote it. */
export function isExported(folder: string, name: string): boolean {
  const file = path.join(folder, name);
  if (!fs.existsSync(file) || !statsOf(file)?.isFile()) return false;
  const opening = Buffer.alloc(OPENING_BYTES);
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.readSync(descriptor, opening);
  } finally {
    fs.closeSync(descriptor);
  }
  return OPENINGS[name]?.test(new TextDecoder().decode(opening)) ?? false;
}

/** What lies at the names that an export writes. An empty file, as a shell's `>` leaves, is in nobody's way. */
function survey(folder: string): { exported: string[]; inTheWay: string[] } {
  const names = Object.keys(OPENINGS).filter((name) => statsOf(path.join(folder, name))?.size);
  const exported = names.filter((name) => isExported(folder, name));
  const inTheWay = names.filter((name) => !exported.includes(name));
  if (statsOf(path.join(folder, TASKS_FOLDER))?.isDirectory() === false) inTheWay.push(TASKS_FOLDER);
  // A log does not tell who wrote it, so it goes by the files beside it.
  const logs = listLogs(folder).map((name) => path.join(TASKS_FOLDER, name));
  return exported.length
    ? { exported: [...logs, ...exported], inTheWay }
    : { exported, inTheWay: [...inTheWay, ...logs] };
}

/** Throws a `UsageError` if an export would replace a file of the user's. */
export function checkExportFolder(folder: string): void {
  const [name] = survey(folder).inTheWay;
  if (!name) return;
  throw new UsageError(
    `--output-dir would replace ${path.join(folder, name)}, which BoldCreate did not write. Move it, or choose another folder.`,
  );
}

/** Removes an earlier export from a folder. */
export function discardExport(folder: string, isStillNeeded: (name: string) => boolean = () => false): void {
  const { exported } = survey(folder);
  if (exported.length && isWorkspace(folder)) {
    throw new UsageError(`${folder} is the workspace of a run. Export to another folder.`);
  }
  for (const name of exported) if (!isStillNeeded(name)) fs.rmSync(path.join(folder, name), { force: true });
}

/** Renames what the run's own work left at an export's names: `summary.md` becomes `summary.kept-1.md`. */
export function makeWayForExport(folder: string, warn?: (text: string) => void): void {
  for (const entry of survey(folder).inTheWay) {
    const file = path.join(folder, entry);
    const { dir, name, ext } = path.parse(file);
    const kept = (number: number): string => `${name}.kept-${number}${ext}`;
    let number = 1;
    while (statsOf(path.join(dir, kept(number)))) number++;
    fs.renameSync(file, path.join(dir, kept(number)));
    warn?.(`${file} was in the way of --output-dir, and is now ${kept(number)}.`);
  }
}
