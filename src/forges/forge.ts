// What GitHub, GitLab and Gitea have in common. An adapter only translates: all decisions are made in src/publish/.

/** How all that BoldCreate posts begins. */
export const MARKER_START = '<!-- boldcreate ';

export interface Target {
  number: number;
  /** GitLab numbers its issues and its merge requests apart. */
  isPull: boolean;
}

export interface Comment {
  id: number;
  author: string;
  body: string;
  /** In milliseconds since 1970. */
  editedAt: number;
}

/** A comment on a line of the diff, and what followed it. */
export interface Thread {
  /** As the adapter needs it. */
  id: string;
  first: Comment;
  replies: Comment[];
  /** Where the forge has followed the line through later pushes. */
  line?: number;
  resolvedBy?: string;
}

export interface Issue {
  number: number;
  url: string;
  author: string;
  title: string;
  body: string;
  isOpen: boolean;
}

export interface Pull extends Issue {
  branch: string;
  head: string;
  baseBranch: string;
  /** A commit of the base branch. */
  base: string;
  isFromFork: boolean;
}

export interface Text {
  title: string;
  body: string;
}

export interface FileDiff {
  oldPath: string;
  /** The lines that can take a comment, by their new number. Only an unchanged line has an old one. */
  lines: Map<number, { hunk: number; text: string; oldLine?: number }>;
}

export interface InlineComment {
  path: string;
  diff: FileDiff;
  line: number;
  endLine: number;
  body: string;
}

export interface Review {
  body: string;
  comments: InlineComment[];
}

/** How git reaches the repository. */
export interface Remote {
  url: string;
  user: string;
  token: string;
}

export interface JobLog {
  name: string;
  text: string;
}

export interface Forge {
  remote: Remote;
  /** The ref that keeps a pull request's commits, also once it is closed. */
  pullRef(number: number): string;
  /** The tag of a fence that replaces this many lines. Missing where the forge has no suggestions. */
  suggestionTag?(lineCount: number): string;
  /** The login that the token writes under. */
  ownLogin(): Promise<string>;
  canWrite(login: string): Promise<boolean>;
  defaultBranch(): Promise<string>;

  /** Oldest first, as are all lists of comments. */
  listComments(target: Target): Promise<Comment[]>;
  addComment(target: Target, body: string): Promise<unknown>;
  editComment(target: Target, id: number, body: string): Promise<unknown>;

  /** Open and closed ones, newest first. */
  listIssuesBy(login: string): Promise<Issue[]>;
  addIssue(text: Text): Promise<Issue>;
  editIssue(number: number, text: Text, isOpen: boolean): Promise<unknown>;

  getPull(number: number): Promise<Pull>;
  /** Open and closed ones from a branch of this repository, newest first. */
  listPulls(branch: string): Promise<Pull[]>;
  addPull(text: Text, branch: string, baseBranch: string): Promise<Pull>;
  editPull(number: number, text: Text): Promise<unknown>;

  /** By each file's new path. */
  readDiff(number: number): Promise<Map<string, FileDiff>>;
  /** The bodies of the reviews. */
  listSummaries(number: number): Promise<Comment[]>;
  listThreads(number: number): Promise<Thread[]>;
  addReview(pull: Pull, review: Review): Promise<unknown>;
  /** Replaces the thread's first comment. */
  editThread(number: number, thread: Thread, body: string): Promise<unknown>;
  /** Missing where the forge has no such call. */
  resolveThread?(number: number, thread: Thread): Promise<unknown>;

  /** The logs of a workflow run's failed jobs. Missing where the Action does not run. */
  readFailedLogs?(runId: string): Promise<JobLog[]>;
}

/** What an adapter needs. */
export interface Connection {
  apiUrl: string;
  gitUrl: string;
  /** OWNER/NAME, or on GitLab the project's ID or path. */
  project: string;
  token: string;
  signal: AbortSignal;
}
