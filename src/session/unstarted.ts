import path from 'node:path';
import { endingOf } from '../core/errors.ts';
import { type Run, unstartedRun } from '../core/run.ts';
import { pin } from '../disk/output-file.ts';
import { type Targets, writeReports } from '../reports/write-reports.ts';
import type { RawOptions } from '../settings/settings.ts';
import { createMask } from '../text/mask.ts';

/** What is known of a start that failed: the bare flags, since the settings may be what is wrong. */
export interface FailedStart {
  command: string;
  flags: RawOptions;
  cwd: string;
}

function targetsOf({ command, flags, cwd }: FailedStart, isLocked: boolean): Targets {
  const pinned = (text: string | undefined): string | undefined => text && pin(path.resolve(cwd, text));
  const [junit, outputDir, sarif, codeQuality] = (['junit', 'outputDir', 'sarif', 'codeQuality'] as const).map((key) =>
    pinned(flags[key]?.at(-1)),
  );
  // The folder and the reports of a locked-out run belong to the run that holds the lock.
  if (isLocked) return { junit };
  // A slip in a command that reads an export must not replace that export.
  const runs = [flags.resume ?? [], flags.replay ?? [], flags.baseline ?? []].flat();
  const mayHoldInput = command === 'inspect' || runs.some((each) => pinned(each) === outputDir);
  return { junit, outputDir: mayHoldInput ? undefined : outputDir, sarif, codeQuality };
}

/** Gives an error from before the start as a run, and writes the reports that were asked for. */
export async function recordUnstarted(error: unknown, start: FailedStart): Promise<Run> {
  const ending = endingOf(error);
  const run = unstartedRun(ending);
  try {
    await writeReports(run, targetsOf(start, ending.status === 'locked'), { folder: undefined, mask: createMask([]) });
  } catch {
    // A path that cannot be written may be the very error that is being reported.
  }
  return run;
}
