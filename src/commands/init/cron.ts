import { createHash } from 'node:crypto';
import path from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { shellWord } from '../../core/shell.ts';
import { ownFile } from '../../processes/own-command.ts';
import type { Settings } from '../../settings/settings.ts';
import { findBuild, shellChanges } from './build.ts';
import { fillExample, type Job } from './example.ts';

const EXAMPLES: Record<Job, string> = { audit: 'crontab', review: 'crontab-review', fix: 'crontab-fix' };
/** Debian's cron refuses more. */
const LONGEST_COMMAND = 998;

/** Cron takes a bare % for a line end. It stands outside the quotes, where a backslash before it cannot be misread. */
const cronWord = (text: string): string => text.split('%').map(shellWord).join('\\%');

/** The job's lines for a crontab, for the project in `folder`. */
export function cronLines(job: Job, folder: string, settings: Settings): string {
  if (/\p{Cc}/u.test(folder)) throw new UsageError(`A crontab cannot name the folder ${JSON.stringify(folder)}.`);
  // Two projects must share neither a lock nor an output folder.
  const hash = createHash('sha256').update(folder).digest('hex').slice(0, 4);
  const name = `${job}-${path
    .basename(folder)
    .replace(/[^\w-]+/g, '-')
    .slice(0, 30)}-${hash}`;
  const text = fillExample(EXAMPLES[job], {
    'PATH=': `PATH=${path.dirname(process.execPath)}:`,
    'node, boldcreate': 'node',
    '~/project': 'the project',
    '"$HOME/project"': cronWord(folder),
    [job === 'review' ? 'boldcreate review' : 'boldcreate -p']:
      `${cronWord(ownFile('bin/boldcreate.js'))} ${job === 'review' ? 'review' : '-p'}`,
    [`nightly-${job}`]: name,
    [`last-${job}`]: `last-${name}`,
    ...(job === 'fix' && shellChanges(findBuild(folder, settings), cronWord)),
  });
  // What follows the job in an example, such as the deleting of old runs, was not asked for.
  const [head, line = ''] = text.trimEnd().split('\n\n');
  if (Buffer.byteLength(line) > LONGEST_COMMAND) {
    throw new UsageError(`The line would be over cron's ${LONGEST_COMMAND} bytes. Put the commands in scripts.`);
  }
  return `${head}\n${line}\n`;
}
