import { addToList } from '../core/lists-by-key.ts';
import { createApi, ForgeError, unlessStatus } from './api.ts';
import { readWholeDiff } from './diff-lines.ts';
import { type Connection, type Forge, MARKER_START, type Pull, type Review, type Thread } from './forge.ts';
import {
  githubStyle,
  type RestComment,
  type RestIssue,
  type RestPull,
  toComment,
  toIssue,
  toPull,
} from './github-style.ts';

interface GiteaReview extends RestComment {
  state: string;
  comments_count: number;
}

interface LineComment extends RestComment {
  pull_request_review_id: number;
  path: string;
  /** The line on the new side. */
  position: number;
  resolver: { login: string } | null;
}

/** Gitea has no threads: it shows the comments on one line together, and notes who resolved them on the first. */
function toThreads(onOneLine: LineComment[]): Thread[] {
  return onOneLine.map((comment, at) => {
    const opening = onOneLine.find((each) => each.pull_request_review_id === comment.pull_request_review_id);
    return {
      id: `${comment.id}`,
      first: toComment(comment),
      replies: onOneLine.slice(at + 1).map(toComment),
      resolvedBy: (comment.resolver ?? opening?.resolver)?.login,
    };
  });
}

export function openGitea({ apiUrl, gitUrl, project, token, signal }: Connection): Forge {
  const api = createApi({
    name: 'Gitea',
    url: apiUrl,
    headers: { authorization: `token ${token}` },
    rightsHint: 'The token needs the scopes write:repository, write:issue and read:user.',
    pageSize: { limit: 50 },
    signal,
  });
  const repo = `/repos/${project}`;
  const reviewsOf = (number: number): string => `${repo}/pulls/${number}/reviews`;
  const listReviews = (number: number): Promise<GiteaReview[]> => api.list(reviewsOf(number));
  const listSubmitted = async (number: number): Promise<GiteaReview[]> =>
    (await listReviews(number)).filter(({ state }) => state !== 'PENDING');
  const listLineComments = (number: number, { id }: GiteaReview): Promise<LineComment[]> =>
    api.get(`${reviewsOf(number)}/${id}/comments`);
  const ownLogin = async (): Promise<string> => (await api.get<{ login: string }>('/user')).login;

  /** A review that failed half way stays as a draft, and the next one would take its comments along. */
  async function dropDrafts(number: number): Promise<void> {
    for (const draft of (await listReviews(number)).filter(({ state }) => state === 'PENDING')) {
      if (draft.user?.login !== (await ownLogin())) continue;
      const comments = await listLineComments(number, draft);
      if (!comments.every(({ body }) => body?.startsWith(MARKER_START))) {
        throw new ForgeError(
          "The token's owner has a draft review, which Gitea would submit too. Finish that first.",
          409,
        );
      }
      await api.send('DELETE', `${reviewsOf(number)}/${draft.id}`);
    }
  }

  return {
    ...githubStyle(api, repo),
    remote: { url: gitUrl, user: 'x-access-token', token },
    ownLogin,

    async canWrite(login: string): Promise<boolean> {
      const path = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
      const access = await api.get<{ permission: string }>(path).catch(unlessStatus(403, 404));
      if (access) return ['write', 'admin', 'owner'].includes(access.permission);
      // Only an admin may ask that. Those who can be assigned are those who can write, unless a team that reads adds more.
      const assignees = await api.get<{ login: string }[]>(`${repo}/assignees`);
      if (!assignees.some((each) => each.login === login)) return false;
      if (!(await api.get(`${repo}/teams`).catch(unlessStatus(405)))) return true;
      throw new ForgeError(
        "In an organisation, Gitea tells only a repository's admin who may write. Use an admin's token.",
        403,
      );
    },

    listIssuesBy: async (created_by) =>
      (await api.list<RestIssue>(`${repo}/issues`, { created_by, state: 'all', type: 'issues' })).map(toIssue),
    async listPulls(branch: string): Promise<Pull[]> {
      const pulls = await api.list<RestPull>(`${repo}/pulls`, { state: 'all', poster: await ownLogin() });
      // Once a branch is deleted, only the label has its name.
      return pulls
        .filter(({ head }) => head.label === branch)
        .map(toPull)
        .filter(({ isFromFork }) => !isFromFork);
    },

    readDiff: async (number) => readWholeDiff(await api.download(`${repo}/pulls/${number}.diff`)),
    listSummaries: async (number) => (await listSubmitted(number)).map(toComment),
    async listThreads(number: number): Promise<Thread[]> {
      const comments: LineComment[] = [];
      for (const review of await listSubmitted(number)) {
        if (review.comments_count > 0) comments.push(...(await listLineComments(number, review)));
      }
      const byLine = new Map<string, LineComment[]>();
      for (const each of comments.sort((a, b) => a.id - b.id)) addToList(byLine, `${each.position} ${each.path}`, each);
      return [...byLine.values()].flatMap(toThreads);
    },

    async addReview({ number, head }: Pull, { body, comments }: Review): Promise<unknown> {
      await dropDrafts(number);
      return api.send('POST', reviewsOf(number), {
        commit_id: head,
        event: 'COMMENT',
        body,
        comments: comments.map(({ path, endLine, body }) => ({ path, new_position: endLine, body })),
      });
    },
    editThread: (_, { id }, body) => api.send('PATCH', `${repo}/issues/comments/${id}`, { body }),
  };
}
