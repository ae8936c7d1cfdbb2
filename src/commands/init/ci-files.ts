// The text of a GitHub workflow or a GitLab job.
import { stringify } from 'yaml';
import { UsageError } from '../../core/errors.ts';
import type { Settings } from '../../settings/settings.ts';
import { findBuild, findDefaultBranch, shellChanges } from './build.ts';
import { type Changes, fillExample, type Job } from './example.ts';

const WORKFLOWS: Record<Job, string> = { audit: 'audit.yml', review: 'review.yml', fix: 'fix-build.yml' };
const GITLAB_JOBS: Record<Job, string> = { audit: 'gitlab-ci.yml', review: 'gitlab-review.yml', fix: 'gitlab-fix.yml' };
const SOURCE = /^(?:https:\/\/([\w.:-]+)\/)?(\w[\w.-]*(?:\/[\w.-]+)+?)(?:\.git)?@(\w[\w./+-]*)$/;

/** BoldCreate is in no registry, so only the user knows where CI can fetch it. */
function readSource(source: string | undefined): { host: string; repository: string; ref: string } {
  const [, host = 'github.com', repository, ref] = SOURCE.exec(source ?? '') ?? [];
  if (repository && ref) return { host, repository, ref };
  const problem = source ? `--source ${JSON.stringify(source)} is not OWNER/REPO@REF.` : 'init needs --source.';
  throw new UsageError(
    `${problem} Name the repository that holds your copy of BoldCreate, and a tag or commit of it, as in --source acme/boldcreate@v0.1.0`,
  );
}

const scalar = (text: string): string =>
  stringify(text, { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, singleQuote: false }).trimEnd();

function fixChanges(root: string, settings: Settings): Changes {
  const { install, verify, protect } = findBuild(root, settings);
  const branch = findDefaultBranch(root);
  return {
    'npm ci': scalar(install),
    'npm test': scalar(verify),
    'test/**': protect.length > 1 ? JSON.stringify(protect.join('\n')) : scalar(protect.join('')),
    'on main': `on ${branch}`,
    '[main]': `[${JSON.stringify(branch)}]`,
  };
}

export function githubWorkflow(job: Job, root: string, settings: Settings): string {
  const { host, repository, ref } = readSource(settings.source);
  if (host !== 'github.com' || repository.split('/').length > 2) {
    throw new UsageError('A workflow can only use a repository on its own GitHub. Give --source OWNER/REPO@REF.');
  }
  return fillExample(`workflows/${WORKFLOWS[job]}`, {
    'OWNER/boldcreate': repository,
    '@REF # zizmor: ignore[unpinned-uses] a placeholder': `@${ref}`,
    ...(job === 'fix' && fixChanges(root, settings)),
  });
}

export function gitlabJob(job: Job, root: string, settings: Settings): string {
  const { host, repository, ref } = readSource(settings.source);
  return fillExample(GITLAB_JOBS[job], {
    'github.com/OWNER/boldcreate': `${host}/${repository}`,
    '--quiet REF': `--quiet ${ref}`,
    ...(job === 'fix' && shellChanges(findBuild(root, settings))),
  });
}
