// Git refuses a checkout that another user owns, as in a CI job's container, since its settings can name programs to run.
import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { shellWord } from '../core/shell.ts';
import type { Spawn } from '../core/spawn.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import { createGit, GitError } from './git.ts';

const NAMES_A_PROGRAM =
  '^(filter\\.|credential\\..*helper|diff\\.(external|.*\\.(command|textconv))|gpg\\..*program|remote\\..*\\.(uploadpack|vcs)|core\\.(sshcommand|askpass|gitproxy|alternaterefscommand)|extensions\\.worktreeconfig)';

function findForeignRoot(cwd: string): string | undefined {
  const root = findRepositoryRoot(cwd);
  if (!root || !process.getuid) return undefined;
  const [own, ...above] = [cwd, root, path.join(root, '.git')].map((each) => fs.statSync(each).uid);
  // A repository that a third user has put above the working folder is not the one that was meant.
  const isMeant = root === cwd || above.every((uid) => uid === own);
  return isMeant && above.some((uid) => uid !== process.getuid?.()) ? root : undefined;
}

function trusting(env: Environment, root: string): Environment {
  const setting = `'safe.directory=${root.replaceAll("'", "'\\''")}'`;
  return { ...env, GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, setting].filter(Boolean).join(' ') };
}

/** In CI the checkout is the job's own, whoever owns its files. Gives the variables that tell git so. */
export function trustInCi({ cwd, env }: Pick<Settings, 'cwd' | 'env'>): Environment {
  const root = env.CI || env.GITHUB_ACTIONS ? findForeignRoot(cwd) : undefined;
  return root ? trusting(env, root) : env;
}

/** Gives the variables with which git works in the checkout. Another user's is trusted only if it names no program. */
export async function trustCheckout({ cwd, env }: Pick<Settings, 'cwd' | 'env'>, spawn: Spawn): Promise<Environment> {
  const root = findForeignRoot(cwd);
  if (!root) return env;
  try {
    await createGit(env, spawn)(['rev-parse', '--git-dir'], { cwd });
    return env;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
  }
  const trusted = trusting(env, root);
  const query = ['config', '--local', '--includes', '--name-only', '--get-regexp', NAMES_A_PROGRAM];
  const [setting] = (await createGit(trusted, spawn)(query, { cwd, mayFindNothing: true })).split('\n');
  if (!setting) return trusted;
  throw new UsageError(
    `Another user owns ${root}, and its git setting ${setting} may run a program. If you trust it, run: git config --global --add safe.directory ${shellWord(root)}`,
  );
}
