import { createApi, unlessStatus } from './api.ts';
import { readHunks } from './diff-lines.ts';
import type { Comment, Connection, Forge, InlineComment, Thread } from './forge.ts';
import {
  githubStyle,
  type RestComment,
  type RestIssue,
  type RestPull,
  toComment,
  toIssue,
  toPull,
} from './github-style.ts';

const WORKFLOW_BOT = 'github-actions[bot]';

const COMMENT =
  'fragment Said on PullRequestReviewComment { fullDatabaseId body updatedAt author { __typename login } }';
/** Of a very long thread it gives the first comment and the latest replies. */
const THREADS = `query ($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        id line startLine isResolved resolvedBy { login }
        opening: comments(first: 1) { nodes { ...Said } }
        latest: comments(last: 30) { nodes { ...Said } }
      }
    }
  } }
} ${COMMENT}`;
const RESOLVE = 'mutation ($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }';

interface CommentNode {
  fullDatabaseId: string;
  body: string;
  updatedAt: string;
  author: { __typename: string; login: string } | null;
}

interface ThreadNode {
  id: string;
  line: number | null;
  startLine: number | null;
  isResolved: boolean;
  resolvedBy: { login: string } | null;
  opening: { nodes: CommentNode[] };
  latest: { nodes: CommentNode[] };
}

interface ThreadPage {
  repository: {
    pullRequest: { reviewThreads: { pageInfo: { hasNextPage: boolean; endCursor: string }; nodes: ThreadNode[] } };
  };
}

/** GraphQL leaves out the suffix that REST gives an app. */
const asBot = (login: string): string => login.replace(/(\[bot\])?$/, '[bot]');

function fromNode({ fullDatabaseId, body, updatedAt, author }: CommentNode): Comment {
  const login = author?.__typename === 'Bot' ? asBot(author.login) : (author?.login ?? '');
  return { id: Number(fullDatabaseId), author: login, body, editedAt: Date.parse(updatedAt) };
}

function toThreads({ id, line, startLine, isResolved, resolvedBy, opening, latest }: ThreadNode): Thread[] {
  return opening.nodes.map(fromNode).map((first) => ({
    id,
    first,
    replies: latest.nodes.map(fromNode).filter((reply) => reply.id !== first.id),
    line: startLine ?? line ?? undefined,
    resolvedBy: isResolved ? (resolvedBy?.login ?? '') : undefined,
  }));
}

function toReviewComment({ path, line, endLine, body }: InlineComment): object {
  return { path, body, line: endLine, side: 'RIGHT', ...(endLine > line && { start_line: line, start_side: 'RIGHT' }) };
}

export function openGitHub({ apiUrl, gitUrl, project, token, signal }: Connection): Forge {
  const api = createApi({
    name: 'GitHub',
    url: apiUrl,
    headers: { accept: 'application/vnd.github+json', authorization: `Bearer ${token}` },
    rightsHint:
      'The token needs pull-requests: write for a pull request, issues: write for an issue and actions: read for logs; that of a fork cannot write.',
    pageSize: { per_page: 100 },
    signal,
  });
  const graphqlUrl = `${apiUrl.replace(/\/v3$/, '')}/graphql`;
  const repo = `/repos/${project}`;
  const [owner, name] = project.split('/');

  return {
    ...githubStyle(api, repo),
    remote: { url: gitUrl, user: 'x-access-token', token },
    suggestionTag: () => 'suggestion',

    // A person's token can ask /user. An app's cannot, but GraphQL knows its name.
    async ownLogin(): Promise<string> {
      const user = await api.get<{ login: string }>('/user').catch(unlessStatus(401, 403, 404));
      if (user) return user.login;
      const app = await api
        .graphql<{ viewer: { login: string } }>(graphqlUrl, '{ viewer { login } }')
        .catch(unlessStatus(403, 404));
      return app ? asBot(app.viewer.login) : WORKFLOW_BOT;
    },

    async canWrite(login: string): Promise<boolean> {
      const path = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
      const access = await api.get<{ permission: string }>(path).catch(unlessStatus(404));
      return access?.permission === 'write' || access?.permission === 'admin';
    },

    listIssuesBy: async (creator) =>
      (await api.list<RestIssue>(`${repo}/issues`, { creator, state: 'all' }))
        .filter((each) => !each.pull_request)
        .map(toIssue),
    listPulls: async (branch) =>
      (await api.list<RestPull>(`${repo}/pulls`, { head: `${owner}:${branch}`, state: 'all' })).map(toPull),

    async readDiff(number: number): ReturnType<Forge['readDiff']> {
      type File = { filename: string; previous_filename?: string; patch?: string };
      const files = await api.list<File>(`${repo}/pulls/${number}/files`);
      return new Map(
        files.map((file) => readHunks(file.filename, file.previous_filename ?? file.filename, file.patch)),
      );
    },
    listSummaries: async (number) => (await api.list<RestComment>(`${repo}/pulls/${number}/reviews`)).map(toComment),

    async listThreads(number: number): Promise<Thread[]> {
      const threads: Thread[] = [];
      for (let after: string | undefined; ; ) {
        const page: ThreadPage = await api.graphql(graphqlUrl, THREADS, { owner, name, number, after });
        const { nodes, pageInfo } = page.repository.pullRequest.reviewThreads;
        threads.push(...nodes.flatMap(toThreads));
        if (!pageInfo.hasNextPage || pageInfo.endCursor === after) return threads;
        after = pageInfo.endCursor;
      }
    },

    addReview: ({ number, head }, { body, comments }) =>
      api.send('POST', `${repo}/pulls/${number}/reviews`, {
        commit_id: head,
        event: 'COMMENT',
        body,
        comments: comments.map(toReviewComment),
      }),
    editThread: (_, { first }, body) => api.send('PATCH', `${repo}/pulls/comments/${first.id}`, { body }),
    resolveThread: (_, { id }) => api.graphql(graphqlUrl, RESOLVE, { id }),
  };
}
