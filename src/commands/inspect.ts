import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { outcome } from '../core/outcome.ts';
import { applyEvent, emptyRun, type Run, unstartedRun } from '../core/run.ts';
import { isBatchFolder, mergeStored } from '../reports/merge/merge-stored.ts';
import { describeMerged } from '../reports/merge/merged-text.ts';
import { toResult } from '../reports/result.ts';
import type { Source } from '../reports/stored/logs.ts';
import { readEventsOf, readFailedStart, readStoredRun, type StoredRun } from '../reports/stored/stored-run.ts';
import { readTimeline } from '../reports/stored/timeline.ts';
import { toStreamLines } from '../reports/stream-json.ts';
import { createPaint } from '../reports/terminal/paint.ts';
import { checkTargets, rewriteReports } from '../reports/write-reports.ts';
import { findSecrets } from '../safety/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { defuse, safeJson } from '../text/defuse.ts';
import type { Mask } from '../text/mask.ts';
import { listBatches } from '../workspace/batches.ts';
import { isLive } from '../workspace/liveness.ts';
import { findRun, listWorkspaces, workspacesFolder } from '../workspace/workspace.ts';
import { toText } from './inspect-text.ts';

const warn = (text: string): void => void process.stderr.write(defuse(`${text}\n`));

/** The folder of the latest batch in the home, unless a run has come after it. */
function latestBatch(home: string): string[] {
  const batch = listBatches(home).find(({ folder }) => isBatchFolder(folder));
  return batch && batch.modifiedAt >= (listWorkspaces(home)[0]?.modifiedAt ?? 0) ? [batch.folder] : [];
}

function latestRun(home: string): string {
  const [latest] = listWorkspaces(home);
  if (latest) return latest.folder;
  throw new UsageError(
    `There is no run in ${workspacesFolder(home)} yet. Give an exported folder, or set BOLDCREATE_HOME.`,
  );
}

function openRun(settings: Settings, reference: string | undefined, mask: Mask): StoredRun {
  if (reference === undefined) return readStoredRun(latestRun(settings.home), mask);
  const ending = readFailedStart(reference);
  if (ending) return { run: unstartedRun(ending), source: { folder: path.resolve(reference), mask } };
  return readStoredRun(findRun(settings, reference), mask);
}

function* streamLines(run: Run, source: Source): Generator<string> {
  const soFar = emptyRun(run.startedAt);
  for (const event of readEventsOf(run, source.folder)) {
    applyEvent(soFar, event);
    for (const line of toStreamLines(event, soFar)) yield `${safeJson(line)}\n`;
  }
}

function* describe({ run, source }: StoredRun, { outputFormat, verbose = false, env }: Settings): Generator<string> {
  if (outputFormat === 'stream-json') yield* streamLines(run, source);
  if (outputFormat !== 'text') yield `${safeJson(toResult(run))}\n`;
  else {
    const options = { paint: createPaint(process.stdout, env), verbose, isLive: isLive(run, source.folder) };
    yield toText(run, readTimeline(run, source), options);
  }
}

/** Waits for a slow reader, and stops without a word for one that has gone, as `head` does. */
async function print(texts: Iterable<string>): Promise<void> {
  process.stdout.on('error', () => {});
  for (const text of texts) {
    const error = await new Promise<NodeJS.ErrnoException | null | undefined>((done) =>
      process.stdout.write(text, done),
    );
    if (error?.code === 'EPIPE') return;
    if (error) throw error;
  }
}

async function inspectMerged(settings: Settings, runs: string[]): Promise<number> {
  const { junit, outputDir, outputFormat, check, env } = settings;
  const merged = await mergeStored(runs, settings, { junit, outputDir }, (await findSecrets(settings)).mask, warn);
  await print(describeMerged(merged, outputFormat, createPaint(process.stdout, env)));
  return check && merged.ending.status !== 'success' ? 1 : 0;
}

/** Prints a stored run, and writes its reports again where asked to. */
export async function runInspect(settings: Settings, named: string[]): Promise<number> {
  const { home, junit, outputDir, check } = settings;
  const runs = named.length > 0 ? named : latestBatch(home);
  if (runs.length > 1 || runs.some(isBatchFolder)) return inspectMerged(settings, runs);
  const stored = openRun(settings, runs[0], (await findSecrets(settings)).mask);
  if (junit || outputDir) {
    checkTargets({ junit, outputDir });
    await rewriteReports(stored.run, { junit, outputDir }, { ...stored.source, warn });
  }
  await print(describe(stored, settings));
  return check && outcome(stored.run).status !== 'success' ? 1 : 0;
}
