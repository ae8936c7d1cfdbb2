// The user may keep other files in an export's folder, under any name. Only what an export wrote is ever removed.

import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { removeStaleDrafts } from '../../disk/replace-file.ts';
import { keepBeside, readOpening } from '../../disk/whose-file.ts';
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
  return OPENINGS[name]?.test(readOpening(path.join(folder, name), OPENING_BYTES)) ?? false;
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
  for (const each of [folder, path.join(folder, TASKS_FOLDER)]) removeStaleDrafts(each);
}

/** Renames what the run's own work left at an export's names. */
export function makeWayForExport(folder: string, warn?: (text: string) => void): void {
  for (const entry of survey(folder).inTheWay) keepBeside(path.join(folder, entry), '--output-dir', warn);
}
