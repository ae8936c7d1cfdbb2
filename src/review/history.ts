// Finds commits in a checkout, and fetches those that it lacks.
import fs from 'node:fs';
import path from 'node:path';
import { waitFor } from '../core/time.ts';
import { findRepository } from '../disk/checkout.ts';
import { credentialsFor } from '../git/credentials.ts';
import { fromByteString, type Git, GitError, type GitOptions } from '../git/git.ts';
import type { Environment } from '../settings/settings.ts';

const LONGEST_FETCH_MS = 180_000;
const DEPTH = '--depth=50';
const DEEPENINGS = ['--deepen=50', '--deepen=1000', '--unshallow'];
const FOR_THE_NETWORK =
  /^((https?|all|no)_proxy|SSH_AUTH_SOCK|GIT_SSH\w*|GIT_SSL_\w+|GIT_ASKPASS|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|CI_JOB_TOKEN)$/i;

/** Runs git at the repository's root. */
export type AskGit = (args: string[], options?: Partial<GitOptions>) => Promise<string>;

interface HistorySetup {
  git: Git;
  root: string;
  env: Environment;
  signal: AbortSignal;
  note(text: string): void;
}

/** For a checkout that keeps no credentials. The token goes to GitHub's own address alone. */
function tokenSettings({ GITHUB_TOKEN, GH_TOKEN, GITHUB_SERVER_URL }: Environment): Environment | undefined {
  const token = GITHUB_TOKEN || GH_TOKEN;
  if (!token || !GITHUB_SERVER_URL) return undefined;
  return credentialsFor({ url: `${GITHUB_SERVER_URL}/`, user: 'x-access-token', token });
}

export class History {
  /** Why the latest fetch failed. */
  fetchProblem: string | undefined;
  /** Git may use the network, since a partial clone fetches files as it needs them. */
  readonly ask: AskGit;
  readonly #setup: HistorySetup;
  #remote: Promise<string | undefined> | undefined;

  constructor(setup: HistorySetup) {
    const { git, root: cwd, env, signal } = setup;
    const passed = Object.entries(env).filter(([name]) => FOR_THE_NETWORK.test(name));
    const online = { ...Object.fromEntries(passed), GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh' };
    this.#setup = setup;
    this.ask = (args, options): Promise<string> =>
      git(args, { cwd, signal, ...options, env: { ...online, ...options?.env } });
  }

  get isShallow(): boolean {
    const folders = findRepository(this.#setup.root)?.gitFolders ?? [];
    return folders.some((folder) => fs.existsSync(path.join(folder, 'shallow')));
  }

  remote(): Promise<string | undefined> {
    this.#remote ??= this.ask(['remote']).then((listing) => {
      const names = fromByteString(listing).split('\n').filter(Boolean);
      return names.includes('origin') ? 'origin' : names[0];
    });
    return this.#remote;
  }

  /** The commit that a name stands for in the checkout. */
  resolve(name: string): Promise<string | undefined> {
    return this.#line(['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
  }

  /** As the commit has them, though a shallow clone hides them. */
  async parentsOf(commit: string): Promise<string[]> {
    const [headers = ''] = (await this.ask(['cat-file', 'commit', commit])).split('\n\n', 1);
    return headers.match(/(?<=^parent )\w+$/gm) ?? [];
  }

  /** The commit that a name stands for, here or else on the remote. */
  async obtain(name: string): Promise<string | undefined> {
    const local = await this.resolve(name);
    if (local) return local;
    const [, stem, steps] = /^([^~^]+)([~^].*)$/.exec(name) ?? [];
    const tip = stem && (await this.obtain(stem));
    if (stem) return tip && this.#deepenUntil(tip, () => this.resolve(tip + steps));
    const remote = await this.remote();
    if (!remote) return undefined;
    const own = name.replace(/^refs\/remotes\//, '');
    const branch = own.startsWith(`${remote}/`) ? own.slice(remote.length + 1) : own;
    return (await this.resolve(`refs/remotes/${remote}/${branch}`)) ?? this.fetchCommit(branch);
  }

  async fetchCommit(name: string): Promise<string | undefined> {
    // With a colon or a star it would be a refspec, which writes branches.
    if (/^[-+^]|[:*\s]/.test(name)) return undefined;
    // A depth would make a full clone shallow.
    const isFetched = await this.#fetch(this.isShallow ? [DEPTH] : [], [name]);
    return isFetched ? this.resolve('FETCH_HEAD') : undefined;
  }

  /** The last commit that the two have in common. */
  async mergeBase(base: string, head: string): Promise<string | undefined> {
    if (this.isShallow && (await this.parentsOf(head)).includes(base)) return base;
    return this.#deepenUntil(base, () => this.#line(['merge-base', base, head]));
  }

  async #deepenUntil(tip: string, find: () => Promise<string | undefined>): Promise<string | undefined> {
    let found = await find();
    for (const step of DEEPENINGS) {
      if (found || !this.isShallow) break;
      // The remote may lack the commit, or refuse to serve one by its ID.
      if (!(await this.#fetch([step], [tip])) && !(await this.#fetch([step], []))) break;
      found = await find();
    }
    return found;
  }

  async #fetch(flags: string[], names: string[]): Promise<boolean> {
    const remote = await this.remote();
    if (!remote) return false;
    const { env, signal, note } = this.#setup;
    note(`Fetching ${[...flags, remote, ...names].join(' ')}`);
    const args = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc', ...flags, '--', remote];
    const token = tokenSettings(env);
    for (const credentials of token ? [{}, token] : [{}]) {
      const limit = new AbortController();
      const fetching = this.ask([...args, ...names], { env: credentials, signal: limit.signal }).then(
        () => undefined,
        (error) => (error instanceof GitError ? error.message : 'it took too long'),
      );
      await waitFor(fetching, LONGEST_FETCH_MS, signal);
      limit.abort();
      signal.throwIfAborted();
      this.fetchProblem = await fetching;
      if (!this.fetchProblem) return true;
    }
    return false;
  }

  async #line(args: string[]): Promise<string | undefined> {
    return (await this.ask(args, { mayFindNothing: true })).trim() || undefined;
  }
}
