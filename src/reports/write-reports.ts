import path from 'node:path';
import { isDiskFull, RunError, UsageError } from '../core/errors.ts';
import { hasFinished } from '../core/outcome.ts';
import type { Run } from '../core/run.ts';
import { destination, discardTarget, isDevice, ownStream, replaceText, writeTarget } from '../disk/output-file.ts';
import { realPath } from '../disk/real-path.ts';
import type { Settings } from '../settings/settings.ts';
import { checkWritable, describeFileError } from '../settings/user-files.ts';
import { toJsonFile } from '../text/defuse.ts';
import { JUNIT_FILE, REPORT_FILES, RESULT_FILE, TRANSCRIPT_FILE } from '../workspace/workspace.ts';
import { checkExportFolder, discardExport, makeWayForExport } from './export/export-folder.ts';
import { toSuite } from './junit/junit-cases.ts';
import { toResult } from './result.ts';
import type { Source } from './stored/logs.ts';

/** The paths are pinned. */
export type Targets = Partial<Pick<Settings, 'junit' | 'outputDir' | 'sarif' | 'codeQuality'>>;

type Inputs = Partial<Pick<Settings, 'promptFile' | 'inputFile' | 'resume' | 'replay' | 'baseline' | 'cwd'>>;

/** A path, and the work that writes it. */
export interface Writing {
  target: string;
  write: () => Promise<void> | void;
}

const FLAGS = { junit: '--junit', sarif: '--sarif', codeQuality: '--code-quality' } as const;

/** Loads what every run needs at its end, so that this can overlap the wait for the model. */
export function preloadReports(): Promise<unknown> {
  return import('./junit/junit.ts');
}

/** Throws a `UsageError` if a target cannot be written. Returns the targets that are ordinary files. */
export function checkTargets(targets: Targets): string[] {
  const flagOf = new Map<string, string>();
  for (const [key, flag] of Object.entries(FLAGS)) {
    const file = targets[key as keyof typeof FLAGS];
    if (!file || ownStream(file)) continue;
    checkWritable(file, flag);
    if (isDevice(file)) continue;
    if (flagOf.has(file)) throw new UsageError(`${flagOf.get(file)} and ${flag} both name ${file}. Give each its own.`);
    flagOf.set(file, flag);
  }
  const { outputDir } = targets;
  if (outputDir) {
    for (const name of [...REPORT_FILES, TRANSCRIPT_FILE]) checkWritable(path.join(outputDir, name), '--output-dir');
    checkExportFolder(outputDir);
  }
  return [...flagOf.keys()];
}

/**
 * Checks the targets before a run, and removes what an earlier run left there: it would pass for this run's if this one
 * were killed. What the run is about to read stays.
 */
export function checkReportPaths(settings: Targets & Inputs): void {
  const { outputDir, promptFile, inputFile = [], resume, replay, baseline = [] } = settings;
  const inputs = [promptFile, ...inputFile, resume, replay, ...baseline].flatMap((input) =>
    input ? realPath(input, settings.cwd) : [],
  );
  const isInput = (file: string): boolean => inputs.includes(realPath(file));
  for (const file of checkTargets(settings)) if (!isInput(file)) discardTarget(file);
  if (!outputDir) return;
  const isReadAsRun = isInput(outputDir);
  discardExport(
    outputDir,
    (name) => isInput(path.join(outputDir, name)) || (isReadAsRun && !REPORT_FILES.includes(name)),
  );
}

/** Call it just before a run's last event, so that the reports can tell of any file that had to be renamed. */
export function prepareExport({ outputDir }: Targets, warn: (text: string) => void): void {
  try {
    if (outputDir) makeWayForExport(destination(outputDir), warn);
  } catch {
    // The export meets the same error, and reports it.
  }
}

/** A report that lacks a finding closes its alert, so only a run that got to its end may say that there are no more. */
function findingWritings(run: Run, { sarif, codeQuality }: Targets): Writing[] {
  const writing = (target: string, format: 'toSarif' | 'toCodeQuality', isWanted: boolean): Writing => ({
    target,
    async write(): Promise<void> {
      if (!isWanted) return discardTarget(target);
      const formats = await import('./finding-reports.ts');
      await writeTarget(target, toJsonFile(formats[format](run)));
    },
  });
  return [
    ...(sarif ? [writing(sarif, 'toSarif', hasFinished(run))] : []),
    ...(codeQuality ? [writing(codeQuality, 'toCodeQuality', hasFinished(run) || run.findings.size > 0)] : []),
  ];
}

/** Throws the first error, once every writing has had its turn. */
export async function tryAll(writings: Writing[]): Promise<void> {
  const errors: unknown[] = [];
  for (const { target, write } of writings) {
    try {
      await write();
    } catch (error) {
      const hint = isDiskFull(error) ? 'The disk is full; free some space.' : 'Choose another path.';
      const reason = `Cannot write ${target}: ${describeFileError(error)}. ${hint}`;
      errors.push(error instanceof RunError ? error : new RunError({ status: 'internal_error', reason }));
    }
  }
  if (errors.length) throw errors[0];
}

async function write(run: Run, targets: Targets, source: Source, workspace: string | undefined): Promise<void> {
  const { toJunit } = await import('./junit/junit.ts');
  const texts = { [RESULT_FILE]: toJsonFile(toResult(run)), [JUNIT_FILE]: toJunit([toSuite(run, source)]) };
  const { junit, outputDir } = targets;
  const writings: Writing[] = [];
  if (workspace) {
    for (const [name, text] of Object.entries(texts)) {
      const file = path.join(workspace, name);
      writings.push({ target: file, write: () => replaceText(file, text) });
    }
  }
  if (outputDir) {
    const exportTo = async (): Promise<void> =>
      (await import('./export/export.ts')).exportRun(run, source, destination(outputDir), texts);
    writings.push({ target: outputDir, write: exportTo });
  }
  if (junit) writings.push({ target: junit, write: () => writeTarget(junit, texts[JUNIT_FILE]) });
  await tryAll([...writings, ...findingWritings(run, targets)]);
}

/** Writes the workspace's result and JUnit, and every target. If one fails, the rest are still tried before it throws. */
export function writeReports(run: Run, targets: Targets, source: Source): Promise<void> {
  return write(run, targets, source, source.folder);
}

/** Writes the targets for a stored run, whose folder is only read. */
export function rewriteReports(run: Run, targets: Targets, source: Source): Promise<void> {
  return write(run, targets, source, undefined);
}
