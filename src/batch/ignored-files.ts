// A patch cannot hold what git ignores, such as a report, and the job's copy is about to go.
import fs from 'node:fs';
import path from 'node:path';
import { isToolCache } from '../checks/caches.ts';
import { listFiles, TooManyFiles } from '../checks/file-states.ts';
import { upwards } from '../disk/checkout.ts';
import { isWithin, realPath, statOf } from '../disk/real-path.ts';
import { fromByteString, type Git, GitError, splitRecords } from '../git/git.ts';
import { copyLog } from '../reports/export/copy-log.ts';
import type { Mask } from '../text/mask.ts';
import { plural } from '../text/units.ts';
import { readTranscript } from '../workspace/transcript.ts';

const MOST_FILES = 1000;
const MOST_MB = 100;
/** The watchdog deletes the copies soon after a signal. */
const PATIENCE_MS = { usual: 60_000, hurried: 300 };

interface FinishedJob {
  git: Git;
  /** The top of its copy. */
  root: string;
  workspace: string;
  /** When its setup was over, by the file system's clock. */
  startedAt: number;
  isHurried: boolean;
}

/** What Write and Edit made comes first, and then what is nearest the top, as a report is and build output is not. */
async function findIgnoredWork({ git, root, workspace, startedAt, isHurried }: FinishedJob): Promise<string[]> {
  const signal = AbortSignal.timeout(isHurried ? PATIENCE_MS.hurried : PATIENCE_MS.usual);
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const listing = await git(args, { cwd: root, signal }).catch((error) => {
    if (error instanceof GitError || signal.aborted) return '';
    throw error;
  });
  const entries = splitRecords(fromByteString(listing)).map((entry) => path.resolve(root, entry));
  if (entries.length === 0) return [];
  const ignored = new Set(entries);
  const written = new Set<string>();
  for (const event of readTranscript(workspace))
    if (event.type === 'tool_result' && event.wrote) written.add(event.wrote);
  const places = entries.filter((entry) => !isToolCache(entry));
  const found = await listFiles(places, signal, { keeps: (file) => !isToolCache(file), skips: isToolCache }).catch(
    (error) => (error instanceof TooManyFiles || signal.aborted ? places : Promise.reject(error)),
  );
  const depth = (file: string): number => file.split(path.sep).length;
  const edited = [...written].filter((file) => upwards(file).some((step) => ignored.has(step)));
  return [...new Set([...edited, ...found.sort((a, b) => depth(a) - depth(b))])].filter((file) => {
    const stats = isWithin(root, file) && realPath(file) === file ? statOf(file) : undefined;
    return stats?.isFile() && stats.ctimeMs > startedAt;
  });
}

/** Copies the ignored files that a job wrote, masked and less the caches of tools. Gives a warning if some are left out. */
export async function exportIgnoredFiles(
  job: FinishedJob,
  to: string,
  findMask: () => Promise<Mask>,
): Promise<string | undefined> {
  const files = await findIgnoredWork(job);
  if (files.length === 0) return undefined;
  const mask = await findMask();
  const room = { files: MOST_FILES, bytes: (job.isHurried ? 1 : MOST_MB) * 2 ** 20 };
  const left: string[] = [];
  for (const file of files) {
    const { size } = fs.statSync(file);
    const name = path.relative(job.root, file);
    if (room.files === 0 || size > room.bytes) left.push(name);
    else {
      await copyLog(file, path.join(to, name), mask, () => false).catch(() => left.push(name));
      room.files--;
      room.bytes -= size;
    }
  }
  return left[0] && `${plural(left.length, 'ignored file')} that it wrote could not be exported, such as ${left[0]}.`;
}
