import path from 'node:path';
import { isDiskFull, RunError, UsageError } from '../core/errors.ts';
import { hasFinished } from '../core/outcome.ts';
import type { Run } from '../core/run.ts';
import { destination, discardTarget, isDevice, ownStream, replaceText, writeTarget } from '../disk/output-file.ts';
import { realPath } from '../disk/real-path.ts';
import { removeStaleDrafts } from '../disk/replace-file.ts';
import {
  checkOutputKind,
  discardOwnOutput,
  flagOf,
  isForeign,
  makeWayFor,
  type OutputKind,
} from '../disk/whose-file.ts';
import type { Settings } from '../settings/settings.ts';
import { checkWritable, describeFileError } from '../settings/user-files.ts';
import { toJsonFile } from '../text/defuse.ts';
import { giveUpLogSpace } from '../workspace/log-space.ts';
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
  write: () => Promise<void>;
}

const REPORTS = ['junit', 'sarif', 'codeQuality'] as const;

/** The reports that go to ordinary files. */
function reportFiles(targets: Targets): [OutputKind, string][] {
  return REPORTS.flatMap((kind): [OutputKind, string][] => {
    const file = targets[kind];
    return file && !isDevice(file) ? [[kind, file]] : [];
  });
}

/** Loads what every run needs at its end, so that this can overlap the wait for the model. */
export function preloadReports(): Promise<unknown> {
  return import('./junit/junit.ts');
}

/** Throws a `UsageError` if a target cannot be written, or holds a file that is no report. */
export function checkTargets(targets: Targets): void {
  const flags = new Map<string, string>();
  for (const kind of REPORTS) {
    const [file, flag] = [targets[kind], flagOf(kind)];
    if (!file || ownStream(file)) continue;
    checkWritable(file, flag);
    if (isDevice(file)) continue;
    if (flags.has(file)) throw new UsageError(`${flags.get(file)} and ${flag} both name ${file}. Give each its own.`);
    flags.set(file, flag);
    checkOutputKind(kind, file);
  }
  const { outputDir } = targets;
  if (outputDir) {
    for (const name of [...REPORT_FILES, TRANSCRIPT_FILE]) checkWritable(path.join(outputDir, name), '--output-dir');
    checkExportFolder(outputDir);
  }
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
  checkTargets(settings);
  for (const [kind, file] of reportFiles(settings)) {
    if (!isInput(file)) discardOwnOutput(kind, file);
    removeStaleDrafts(path.dirname(file));
  }
  if (!outputDir) return;
  const isReadAsRun = isInput(outputDir);
  discardExport(
    outputDir,
    (name) => isInput(path.join(outputDir, name)) || (isReadAsRun && !REPORT_FILES.includes(name)),
  );
}

/** Call it just before a run's last event, so that the reports can tell of any file that had to be renamed. */
export function prepareExport(targets: Targets, warn: (text: string) => void): void {
  try {
    for (const [kind, file] of reportFiles(targets)) makeWayFor(kind, file, warn);
    if (targets.outputDir) makeWayForExport(destination(targets.outputDir), warn);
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

/** Throws the first error, once every writing has had its turn. On a full disk, the logs of `workspace` make room. */
export async function tryAll(writings: Writing[], workspace?: string): Promise<void> {
  const errors: unknown[] = [];
  for (const { target, write } of writings) {
    try {
      await write().catch((error) =>
        workspace && isDiskFull(error) && giveUpLogSpace(workspace) ? write() : Promise.reject(error),
      );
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
  const kinds = new Map(reportFiles(targets).map(([kind, file]) => [file, kind]));
  const withCare = ({ target, write }: Writing): Writing => ({
    target,
    async write(): Promise<void> {
      const kind = kinds.get(target);
      // Where nothing ran, another program's report stays for the next try to read.
      if (kind && !run.start && isForeign(kind, target)) return;
      if (kind) makeWayFor(kind, target, source.warn);
      return write();
    },
  });
  await tryAll([...writings, ...findingWritings(run, targets)].map(withCare), workspace);
}

/** Writes the workspace's result and JUnit, and every target. If one fails, the rest are still tried before it throws. */
export function writeReports(run: Run, targets: Targets, source: Source): Promise<void> {
  return write(run, targets, source, source.folder);
}

/** Writes the targets for a stored run, whose folder is only read. */
export function rewriteReports(run: Run, targets: Targets, source: Source): Promise<void> {
  return write(run, targets, source, undefined);
}
