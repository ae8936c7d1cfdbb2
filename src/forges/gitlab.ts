import { createApi, ForgeError, unlessStatus } from './api.ts';
import { readHunks } from './diff-lines.ts';
import type { Comment, Connection, Forge, Issue, Pull, Review, Target, Text, Thread } from './forge.ts';

const DEVELOPER = 30;

interface Note {
  id: number;
  body: string;
  author: { username: string };
  updated_at: string;
  system: boolean;
  position?: { new_line: number | null } | null;
  resolved?: boolean;
  resolved_by?: { username: string } | null;
}

interface GitLabIssue {
  iid: number;
  web_url: string;
  author: { username: string };
  title: string;
  description: string | null;
  state: string;
}

interface MergeRequest extends GitLabIssue {
  source_branch: string;
  target_branch: string;
  source_project_id: number;
  target_project_id: number;
  sha: string;
  /** Missing in a list, and just after a merge request is made. */
  diff_refs?: { base_sha: string; start_sha: string; head_sha: string } | null;
}

const toComment = ({ id, body, author, updated_at }: Note): Comment => ({
  id,
  author: author.username,
  body,
  editedAt: Date.parse(updated_at),
});

const toIssue = (issue: GitLabIssue): Issue => ({
  number: issue.iid,
  url: issue.web_url,
  author: issue.author.username,
  title: issue.title,
  body: issue.description ?? '',
  isOpen: issue.state === 'opened',
});

const toPull = (request: MergeRequest): Pull => ({
  ...toIssue(request),
  branch: request.source_branch,
  head: request.sha,
  baseBranch: request.target_branch,
  base: request.diff_refs?.start_sha ?? '',
  isFromFork: request.source_project_id !== request.target_project_id,
});

const fromText = ({ title, body }: Text): object => ({ title, description: body });

function toThreads({ id, notes }: { id: string; notes: Note[] }): Thread[] {
  const [first, ...replies] = notes.filter(({ system }) => !system);
  if (!first?.position) return [];
  const resolvedBy = first.resolved ? (first.resolved_by?.username ?? '') : undefined;
  return [
    {
      id,
      first: toComment(first),
      replies: replies.map(toComment),
      line: first.position.new_line ?? undefined,
      resolvedBy,
    },
  ];
}

export function openGitLab({ apiUrl, gitUrl, project, token, signal }: Connection): Forge {
  const api = createApi({
    name: 'GitLab',
    url: apiUrl,
    headers: { authorization: `Bearer ${token}` },
    rightsHint: "GITLAB_TOKEN needs the scope api and the role Developer; CI_JOB_TOKEN won't do.",
    pageSize: { per_page: 100 },
    signal,
  });
  const root = `/projects/${encodeURIComponent(project)}`;
  const request = (number: number): string => `${root}/merge_requests/${number}`;
  const notes = ({ number, isPull }: Target): string =>
    `${isPull ? request(number) : `${root}/issues/${number}`}/notes`;
  const listComments = async (target: Target): Promise<Comment[]> =>
    (await api.list<Note>(notes(target), { sort: 'asc' }))
      .filter((note) => !note.system && !note.position)
      .map(toComment);

  return {
    remote: { url: gitUrl, user: 'oauth2', token },
    pullRef: (number) => `refs/merge-requests/${number}/head`,
    // A thread hangs on the first line, and the fence counts those below it.
    suggestionTag: (lineCount) => `suggestion:-0+${lineCount - 1}`,
    ownLogin: async () => (await api.get<{ username: string }>('/user')).username,
    defaultBranch: async () => (await api.get<{ default_branch: string }>(root)).default_branch,

    async canWrite(username: string): Promise<boolean> {
      const [user] = await api.list<{ id: number }>('/users', { username });
      if (!user) return false;
      const member = await api.get<{ access_level: number }>(`${root}/members/all/${user.id}`).catch(unlessStatus(404));
      return (member?.access_level ?? 0) >= DEVELOPER;
    },

    listComments,
    addComment: (target, body) => api.send('POST', notes(target), { body }),
    editComment: (target, id, body) => api.send('PUT', `${notes(target)}/${id}`, { body }),

    listIssuesBy: async (author_username) =>
      (await api.list<GitLabIssue>(`${root}/issues`, { author_username })).map(toIssue),
    addIssue: async (text) => toIssue(await api.send('POST', `${root}/issues`, fromText(text))),
    editIssue: (number, text, isOpen) =>
      api.send('PUT', `${root}/issues/${number}`, { ...fromText(text), state_event: isOpen ? 'reopen' : 'close' }),

    getPull: async (number) => toPull(await api.get(request(number))),
    listPulls: async (source_branch) =>
      (await api.list<MergeRequest>(`${root}/merge_requests`, { source_branch, state: 'all' }))
        .map(toPull)
        .filter(({ isFromFork }) => !isFromFork),
    addPull: async (text, source_branch, target_branch) =>
      toPull(await api.send('POST', `${root}/merge_requests`, { ...fromText(text), source_branch, target_branch })),
    editPull: (number, text) => api.send('PUT', request(number), fromText(text)),

    async readDiff(number: number): ReturnType<Forge['readDiff']> {
      const files = await api.list<{ new_path: string; old_path: string; diff: string }>(`${request(number)}/diffs`);
      return new Map(files.map((file) => readHunks(file.new_path, file.old_path, file.diff)));
    },
    listSummaries: (number) => listComments({ number, isPull: true }),
    listThreads: async (number) =>
      (await api.list<{ id: string; notes: Note[] }>(`${request(number)}/discussions`)).flatMap(toThreads),

    // GitLab takes one thread at a time.
    async addReview({ number, head }: Pull, { body, comments }: Review): Promise<unknown> {
      const { diff_refs: refs } = await api.get<MergeRequest>(request(number));
      if (refs?.head_sha !== head)
        throw new ForgeError(`GitLab has no diff of ${head} yet, or no longer. Publish again.`, 409);
      for (const { path, diff, line, body } of comments) {
        const lines = { new_line: line, old_line: diff.lines.get(line)?.oldLine };
        const position = { position_type: 'text', ...refs, new_path: path, old_path: diff.oldPath, ...lines };
        await api.send('POST', `${request(number)}/discussions`, { body, position });
      }
      return api.send('POST', notes({ number, isPull: true }), { body });
    },
    editThread: (number, { id, first }, body) =>
      api.send('PUT', `${request(number)}/discussions/${id}/notes/${first.id}`, { body }),
    resolveThread: (number, { id }) => api.send('PUT', `${request(number)}/discussions/${id}`, { resolved: true }),
  };
}
