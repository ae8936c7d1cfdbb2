// What the CI system says of this job: the only source, beside flags, of where a run is delivered.
import fs from 'node:fs';
import { messageOf, UsageError } from '../core/errors.ts';
import type { Environment } from '../settings/settings.ts';
import type { Target } from './forge.ts';

export interface Said {
  id?: number;
  title?: string;
  body?: string | null;
  user?: { login?: string; type?: string };
  created_at?: string;
  submitted_at?: string;
  /** Of a comment on the diff. */
  path?: string;
  line?: number | null;
  diff_hunk?: string;
}

interface Repository {
  full_name?: string;
  fork?: boolean;
}

/** The parts of GitHub's event that BoldCreate reads. Gitea's has the same. */
export interface Payload {
  action?: string;
  pull_request?: Said & { number?: number; base?: { sha?: string }; head?: { sha?: string; repo?: Repository } };
  issue?: Said & { number?: number; pull_request?: unknown };
  comment?: Said;
  review?: Said;
  merge_group?: { base_sha?: string };
  workflow_run?: {
    id?: number;
    event?: string;
    head_branch?: string;
    head_sha?: string;
    head_repository?: Repository;
    pull_requests?: { number?: number }[];
  };
}

export interface CiEvent {
  /** The pull request or issue that it is about. */
  target?: Target;
  /** The head that the pull request had then. */
  head?: string;
  /** The branch that was built. */
  branch?: string;
  /** Whether that branch is a fork's. */
  isOfFork?: boolean;
  workflow?: string;
  job?: string;
  runUrl?: string;
}

export function readPayload({ GITHUB_EVENT_PATH: file }: Environment): Payload {
  try {
    return file && fs.existsSync(file) ? Object(JSON.parse(new TextDecoder().decode(fs.readFileSync(file)))) : {};
  } catch (error) {
    throw new UsageError(`Cannot read the event in GITHUB_EVENT_PATH, ${file}: ${messageOf(error)}`);
  }
}

function toTarget(value: unknown, isPull: boolean): Target | undefined {
  const number = Number(value);
  return Number.isInteger(number) && number > 0 ? { number, isPull } : undefined;
}

function ofGitLab(env: Environment): CiEvent {
  return {
    target: toTarget(env.CI_MERGE_REQUEST_IID, true),
    // The first is set only where the pipeline runs on the merged result.
    head: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA,
    branch: env.CI_COMMIT_BRANCH,
    job: env.CI_JOB_NAME,
    runUrl: env.CI_PIPELINE_URL,
  };
}

export function readCiEvent(env: Environment): CiEvent {
  if (env.CI_API_V4_URL) return ofGitLab(env);
  const { pull_request: pull, issue, workflow_run: earlier } = readPayload(env);
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: runId } = env;
  return {
    target:
      toTarget(pull?.number, true) ??
      toTarget(issue?.number, Boolean(issue?.pull_request)) ??
      toTarget(earlier?.pull_requests?.[0]?.number, true),
    head: pull?.head?.sha ?? earlier?.head_sha,
    branch: earlier?.head_branch ?? /^refs\/heads\/(.+)/.exec(env.GITHUB_REF ?? '')?.[1],
    isOfFork: earlier && earlier.head_repository?.full_name !== repository,
    workflow: env.GITHUB_WORKFLOW,
    job: env.GITHUB_JOB,
    runUrl: server && runId && `${server}/${repository}/actions/runs/${runId}`,
  };
}
