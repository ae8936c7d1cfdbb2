import fs from 'node:fs';
import path from 'node:path';
import { endingOf } from '../core/errors.ts';
import { type Run, unstartedRun } from '../core/run.ts';
import { pin } from '../disk/output-file.ts';
import { expandHome, userHomeOf } from '../disk/real-path.ts';
import { type Targets, writeReports } from '../reports/write-reports.ts';
import { findSecrets, NEAREST_FOLDERS } from '../safety/secrets.ts';
import type { Host, RawOptions } from '../settings/settings.ts';
import type { Mask } from '../text/mask.ts';

/** What is known of a start that failed: the bare flags, since the settings may be what is wrong. */
export interface FailedStart extends Host {
  command: string;
  flags: RawOptions;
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

/** The env files are read as any credential file is, since they too may be what is wrong. */
async function maskOf({ flags, env, ...start }: FailedStart): Promise<Mask> {
  const userHome = userHomeOf(env);
  const cwd = await fs.promises.realpath(start.cwd).catch(() => userHome);
  const home = expandHome(env.BOLDCREATE_HOME || '~/.boldcreate', userHome);
  const files = [...(flags.dotenv ?? []), path.join(home, '.env')].map((file) => path.resolve(cwd, file));
  return (await findSecrets({ cwd, userHome, env, envFiles: [] }, [], { files, mostFolders: NEAREST_FOLDERS })).mask;
}

/** Gives an error from before the start as a run, and writes the reports that were asked for. */
export async function recordUnstarted(error: unknown, start: FailedStart): Promise<Run> {
  const ending = endingOf(error);
  const mask = await maskOf(start);
  const run = unstartedRun({ ...ending, reason: mask.hide(ending.reason) });
  try {
    await writeReports(run, targetsOf(start, ending.status === 'locked'), { folder: undefined, mask });
  } catch {
    // A path that cannot be written may be the very error that is being reported.
  }
  return run;
}
