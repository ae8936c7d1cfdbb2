import fs from 'node:fs';
import path from 'node:path';
import { realPath } from '../disk/real-path.ts';
import type { Settings } from '../settings/settings.ts';
import {
  JUNIT_FILE,
  locksFolder,
  PATCH_FILE,
  RESULT_FILE,
  TASKS_FOLDER,
  TRANSCRIPT_FILE,
  workspacesFolder,
} from '../workspace/workspace.ts';

/** Named one by one, since --output-dir may be a folder that also holds the user's files. */
const EXPORTED = [TRANSCRIPT_FILE, RESULT_FILE, JUNIT_FILE, 'summary.md', 'report.html'];

function redirectedFiles(): fs.Stats[] {
  return [1, 2].map((descriptor) => fs.fstatSync(descriptor)).filter((stats) => stats.isFile());
}

/** The reports and the patch, by their real paths. */
export function listOutputFiles({ junit, sarif, codeQuality, patch, outputDir }: Settings): string[] {
  const names = patch ? [...EXPORTED, PATCH_FILE] : EXPORTED;
  const exported = outputDir ? names.map((name) => path.join(outputDir, name)) : [];
  return [junit, sarif, codeQuality, patch, ...exported].flatMap((file) => (file ? realPath(file) : []));
}

/** Says whether an absolute path is one that the runner itself writes. `earlier` are the files of earlier runs. */
export function findOwnOutputs(
  settings: Settings,
  workspace: string,
  earlier: string[] = [],
): (file: string) => boolean {
  const { outputDir, home } = settings;
  const files = new Set([...earlier, ...listOutputFiles(settings)]);
  const logs = outputDir && realPath(path.join(outputDir, TASKS_FOLDER));
  const isLogFolder = (folder: string): boolean =>
    folder === logs || (path.basename(folder) === TASKS_FOLDER && files.has(path.join(folder, '..', TRANSCRIPT_FILE)));
  const folders = [workspace, workspacesFolder(home), locksFolder(home)].map((each) => realPath(each) + path.sep);
  const streams = redirectedFiles();
  const isStream = (file: string): boolean => {
    const stats = streams.length > 0 && fs.existsSync(file) ? fs.lstatSync(file) : undefined;
    return streams.some(({ dev, ino }) => stats?.dev === dev && stats.ino === ino);
  };
  return (file) =>
    files.has(file) ||
    folders.some((folder) => file.startsWith(folder)) ||
    (file.endsWith('.log') && isLogFolder(path.dirname(file))) ||
    isStream(file);
}
