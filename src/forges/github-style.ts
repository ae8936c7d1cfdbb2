// The part of GitHub's REST API that Gitea has too.
import type { Api } from './api.ts';
import type { Comment, Forge, Issue, JobLog, Pull } from './forge.ts';

const MOST_LOGS = 10;
const LOG_CHARACTERS = 200_000;

export interface RestComment {
  id: number;
  body?: string | null;
  user?: { login: string } | null;
  updated_at?: string;
}

export interface RestIssue extends RestComment {
  number: number;
  html_url: string;
  title: string;
  state: string;
  pull_request?: unknown;
}

interface RestBranch {
  ref: string;
  label: string;
  sha: string;
  /** Null for a fork that was deleted. */
  repo: { id: number } | null;
}

export interface RestPull extends RestIssue {
  head: RestBranch;
  base: RestBranch;
}

export const toComment = ({ id, body, user, updated_at = '' }: RestComment): Comment => ({
  id,
  author: user?.login ?? '',
  body: body ?? '',
  editedAt: Date.parse(updated_at),
});

export function toIssue(issue: RestIssue): Issue {
  const { author, body } = toComment(issue);
  return {
    number: issue.number,
    url: issue.html_url,
    author,
    title: issue.title,
    body,
    isOpen: issue.state === 'open',
  };
}

export const toPull = ({ head, base, ...rest }: RestPull): Pull => ({
  ...toIssue(rest),
  branch: head.ref,
  head: head.sha,
  baseBranch: base.ref,
  base: base.sha,
  isFromFork: !head.repo || head.repo.id !== base.repo?.id,
});

// biome-ignore format: grouped by subject
type Shared = Pick<Forge,
  | 'pullRef' | 'defaultBranch' | 'readFailedLogs'
  | 'listComments' | 'addComment' | 'editComment'
  | 'addIssue' | 'editIssue'
  | 'getPull' | 'addPull' | 'editPull'
>;

/** `repo` is the repository's path in the API. */
export function githubStyle(api: Api, repo: string): Shared {
  return {
    pullRef: (number) => `refs/pull/${number}/head`,
    defaultBranch: async () => (await api.get<{ default_branch: string }>(repo)).default_branch,

    listComments: async ({ number }) =>
      (await api.list<RestComment>(`${repo}/issues/${number}/comments`)).map(toComment),
    addComment: ({ number }, body) => api.send('POST', `${repo}/issues/${number}/comments`, { body }),
    editComment: (_, id, body) => api.send('PATCH', `${repo}/issues/comments/${id}`, { body }),

    addIssue: async (text) => toIssue(await api.send('POST', `${repo}/issues`, text)),
    editIssue: (number, text, isOpen) =>
      api.send('PATCH', `${repo}/issues/${number}`, { ...text, state: isOpen ? 'open' : 'closed' }),

    getPull: async (number) => toPull(await api.get(`${repo}/pulls/${number}`)),
    addPull: async (text, head, base) => toPull(await api.send('POST', `${repo}/pulls`, { ...text, head, base })),
    editPull: (number, text) => api.send('PATCH', `${repo}/pulls/${number}`, text),

    async readFailedLogs(runId: string): Promise<JobLog[]> {
      type Job = { id: number; name: string; conclusion: string | null };
      const jobs = await api.list<Job>(`${repo}/actions/runs/${runId}/jobs`, {}, 'jobs');
      const failed = jobs.filter(({ conclusion }) => conclusion === 'failure' || conclusion === 'timed_out');
      const logs: JobLog[] = [];
      for (const { id, name } of failed.slice(0, MOST_LOGS)) {
        logs.push({ name, text: await api.download(`${repo}/actions/jobs/${id}/logs`, LOG_CHARACTERS) });
      }
      return logs;
    },
  };
}
