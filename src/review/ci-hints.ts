// What a CI system says of the change that its job is about.
import fs from 'node:fs';
import { parseObject } from '../core/json.ts';
import type { Environment } from '../settings/settings.ts';

interface GitHubEvent {
  pull_request?: { base?: { sha?: string }; head?: { sha?: string } };
  issue?: { pull_request?: unknown };
  merge_group?: { base_sha?: string };
  repository?: { default_branch?: string };
  workflow_run?: { event?: string };
  before?: string;
}

export interface CiHints {
  /** Commits and branches that are the base, best first. */
  bases: string[];
  defaultBranch?: string;
  /** The pull request's last commit. */
  pullHead?: string;
  /** Whether the job is about a pull request, and yet checks out another branch by default. */
  runsOnBase: boolean;
}

/** GitLab's first, since in a merged-results pipeline the checkout holds the target's latest commit. */
const BASE_VARIABLES = [
  'CI_MERGE_REQUEST_TARGET_BRANCH_SHA',
  'CI_MERGE_REQUEST_DIFF_BASE_SHA',
  'CI_MERGE_REQUEST_TARGET_BRANCH_NAME',
  'CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME',
  'GITHUB_BASE_REF',
  'BITBUCKET_PR_DESTINATION_BRANCH',
  'BUILDKITE_PULL_REQUEST_BASE_BRANCH',
  'SYSTEM_PULLREQUEST_TARGETBRANCH',
  'CHANGE_TARGET',
];

function readEvent(file: string | undefined): GitHubEvent {
  return file && fs.existsSync(file) ? parseObject(fs.readFileSync(file, 'utf8')) : {};
}

export function readCiHints(env: Environment): CiHints {
  const event = readEvent(env.GITHUB_EVENT_PATH);
  const defaultBranch = event.repository?.default_branch || env.CI_DEFAULT_BRANCH;
  const branch = env.CI_COMMIT_BRANCH || env.GITHUB_REF?.replace(/^refs\/heads\//, '');
  // A push to the default branch has no other branch to differ from.
  const pushedOnto = defaultBranch && branch === defaultBranch ? event.before || env.CI_COMMIT_BEFORE_SHA : undefined;
  const named = BASE_VARIABLES.map((name) => env[name]?.replace(/^refs\/heads\//, ''));
  const bases = [event.pull_request?.base?.sha, event.merge_group?.base_sha, ...named, pushedOnto];
  return {
    bases: bases.filter((each): each is string => typeof each === 'string' && !/^0*$/.test(each)),
    defaultBranch,
    pullHead: event.pull_request?.head?.sha,
    runsOnBase:
      env.GITHUB_EVENT_NAME === 'pull_request_target' ||
      Boolean(event.issue?.pull_request || event.workflow_run?.event?.startsWith('pull_request')),
  };
}
