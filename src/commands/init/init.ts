import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { findRepositoryRoot } from '../../disk/checkout.ts';
import type { Settings } from '../../settings/settings.ts';
import { describeFileError } from '../../settings/user-files.ts';
import { defuse } from '../../text/defuse.ts';
import { githubWorkflow, gitlabJob } from './ci-files.ts';
import { cronLines } from './cron.ts';
import { JOBS, type Job } from './example.ts';

const PLACES = ['github', 'gitlab', 'cron'] as const;
const PIPELINE = '.gitlab-ci.yml';

/** A link counts even where it leads nowhere. */
const isTaken = (file: string): boolean => fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;

function create(root: string, name: string, text: string): string {
  const file = path.join(root, name);
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { flag: 'wx' });
    return `Wrote ${file}`;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST' && syscall === 'open') {
      throw new UsageError(`${file} already exists, and init overwrites nothing. Move it away first.`);
    }
    throw new UsageError(`Cannot write ${file}: ${describeFileError(error)}.`);
  }
}

function setUpGithub(job: Job, root: string, settings: Settings): string[] {
  return [
    create(root, `.github/workflows/boldcreate-${job}.yml`, githubWorkflow(job, root, settings)),
    'Next: add the repository secret ANTHROPIC_API_KEY, then commit and push.',
    ...(job === 'fix' ? ['In the settings, turn on "Allow GitHub Actions to create and approve pull requests".'] : []),
  ];
}

function setUpGitlab(job: Job, root: string, settings: Settings): string[] {
  const name = `.gitlab/boldcreate-${job}.yml`;
  const include = `include:\n  - local: ${name}\n`;
  return [
    create(root, name, gitlabJob(job, root, settings)),
    isTaken(path.join(root, PIPELINE))
      ? `${PIPELINE} was left as it is. Add this to it, or to the include list that it has:\n\n${include}`
      : create(root, PIPELINE, include),
    'Next: add the masked CI/CD variable ANTHROPIC_API_KEY, then commit and push.',
    job === 'audit'
      ? 'Add a pipeline schedule, since the job runs only in one.'
      : 'Add GITLAB_TOKEN too, with the scope api and the environment scope "forge".',
  ];
}

/** Sets a job up from the examples: files for GitHub or GitLab, or lines on stdout for a crontab. */
export function runInit(settings: Settings, words: string[]): number {
  const place = PLACES.find((name) => words.includes(name));
  const job = JOBS.find((name) => words.includes(name));
  if (!place || !job) {
    throw new UsageError(
      `Name a place (${PLACES.join(', ')}) and a job (${JOBS.join(', ')}), as in: boldcreate init github audit`,
    );
  }
  const unused = (['install', 'verify', 'protect'] as const).find((key) => job !== 'fix' && settings[key]);
  if (unused) throw new UsageError(`--${unused} is only for the fix job.`);
  if (place === 'cron' && settings.source) throw new UsageError('--source is not for cron, which runs this copy.');
  const root = findRepositoryRoot(settings.cwd);
  if (place === 'cron' && (root || job === 'audit')) {
    process.stdout.write(cronLines(job, (job === 'fix' && root) || settings.cwd, settings));
    if (process.stdout.isTTY) process.stderr.write('\nNext: add these lines with crontab -e.\n');
    return 0;
  }
  if (!root) throw new UsageError(`${settings.cwd} is not in a git repository. Run init in the project's folder.`);
  const lines = (place === 'github' ? setUpGithub : setUpGitlab)(job, root, settings);
  process.stdout.write(defuse(`${lines.join('\n')}\n`));
  return 0;
}
