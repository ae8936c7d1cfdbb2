import path from 'node:path';
import { unstartedRun } from '../../core/run.ts';
import { destination, replaceText, writeTarget } from '../../disk/output-file.ts';
import { makeWayFor } from '../../disk/whose-file.ts';
import { toJsonFile } from '../../text/defuse.ts';
import { createMask } from '../../text/mask.ts';
import { JUNIT_FILE, PAGE_FILE, RESULT_FILE, SUMMARY_FILE } from '../../workspace/workspace.ts';
import { makeWayForExport } from '../export/export-folder.ts';
import { toJunit } from '../junit/junit.ts';
import { toSuite } from '../junit/junit-cases.ts';
import { type Targets, tryAll, type Writing } from '../write-reports.ts';
import type { Merged } from './merged.ts';
import { toMergedPage } from './merged-page.ts';
import { toMergedResult } from './merged-result.ts';
import { toMergedSummary } from './merged-summary.ts';

/** A suite for each job, and one for the whole where it has a problem of its own or nothing else. */
function toMergedJunit({ jobs, problems, ending }: Merged): string {
  const suites = jobs.map(({ suite }) => suite);
  if (problems.length === 0 && jobs.length > 0) return toJunit(suites);
  const whole = { ...unstartedRun(ending), faults: problems };
  return toJunit([toSuite(whole, { folder: undefined, mask: createMask([]) }, 'batch'), ...suites]);
}

/** If one report cannot be written, the rest are still tried before it throws. */
export function writeMerged(
  merged: Merged,
  { junit, outputDir }: Targets,
  warn?: (text: string) => void,
): Promise<void> {
  const xml = toMergedJunit(merged);
  const reports: Record<string, () => string> = {
    [RESULT_FILE]: () => toJsonFile(toMergedResult(merged)),
    [JUNIT_FILE]: () => xml,
    [SUMMARY_FILE]: () => toMergedSummary(merged),
    [PAGE_FILE]: () => toMergedPage(merged),
  };
  const writings: Writing[] = [];
  if (junit) {
    const write = async (): Promise<void> => {
      makeWayFor('junit', junit, warn);
      await writeTarget(junit, xml);
    };
    writings.push({ target: junit, write });
  }
  if (outputDir) {
    writings.push({ target: outputDir, write: async () => makeWayForExport(destination(outputDir), warn) });
    for (const [name, make] of Object.entries(reports)) {
      const write = (): Promise<void> => replaceText(path.join(destination(outputDir), name), make());
      writings.push({ target: path.join(outputDir, name), write });
    }
  }
  return tryAll(writings);
}
