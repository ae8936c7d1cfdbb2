// The job's checkout is usually shallow and keeps no credentials. The agent has no token, so what it needs is fetched here.
import { credentialsFor } from '../git/credentials.ts';
import type { Environment } from '../settings/settings.ts';
import type { ActionContext } from './context.ts';
import { jobEnvironment } from './inputs.ts';

const LONGEST_GIT_MS = 180_000;
const DEEPENINGS = ['--depth=50', '--depth=1000', '--unshallow'];

export interface Checkout {
  /** Git's output. Undefined if it failed. */
  git(args: string[]): Promise<string | undefined>;
  /** Makes sure that the checkout holds a commit. False if it cannot be had. */
  obtain(commit: string): Promise<boolean>;
  /** Makes sure that it holds two commits, and their history back to where they parted. */
  connect(base: string, head: string): Promise<boolean>;
}

export function openCheckout(cwd: string, { env, inputs, cancel }: ActionContext): Checkout {
  async function git(args: string[], more: Environment = {}): Promise<string | undefined> {
    const { execa } = await import('execa');
    const { failed, stdout } = await execa(
      'git',
      ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=', ...args],
      {
        cwd,
        env: { ...jobEnvironment(env), GIT_TERMINAL_PROMPT: '0', GIT_NO_LAZY_FETCH: '1', ...more },
        extendEnv: false,
        stdio: ['ignore', 'pipe', 'ignore'],
        timeout: LONGEST_GIT_MS,
        cancelSignal: cancel,
        reject: false,
      },
    );
    return failed ? undefined : stdout;
  }
  const succeeds = async (args: string[], more?: Environment): Promise<boolean> =>
    (await git(args, more)) !== undefined;
  const isShallow = async (): Promise<boolean> => (await git(['rev-parse', '--is-shallow-repository'])) === 'true';

  async function fetch(depth: string, commits: string[]): Promise<boolean> {
    // A depth would make a full clone shallow.
    const sparing = ['--no-tags', '--no-recurse-submodules', '--no-auto-gc', ...((await isShallow()) ? [depth] : [])];
    const args = ['fetch', '--no-filter', ...sparing, 'origin', ...commits];
    const token = inputs['github-token'];
    const server = { url: `${env.GITHUB_SERVER_URL || 'https://github.com'}/`, user: 'x-access-token', token };
    return (await succeeds(args)) || (token !== '' && succeeds(args, credentialsFor(server)));
  }

  const obtain = async (commit: string): Promise<boolean> =>
    /^[0-9a-f]{40,64}$/.test(commit) &&
    ((await succeeds(['cat-file', '-e', `${commit}^{commit}`])) || fetch('--depth=1', [commit]));

  async function connect(base: string, head: string): Promise<boolean> {
    if (!(await obtain(base)) || !(await obtain(head))) return false;
    for (const depth of DEEPENINGS) {
      if ((await succeeds(['merge-base', base, head])) || !(await isShallow()) || !(await fetch(depth, [base, head])))
        break;
    }
    return succeeds(['merge-base', base, head]);
  }

  return { git, obtain, connect };
}
