// Commits are made in an empty, bare repository: no file is checked out, so no hook, filter or setting of a checkout counts.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Run } from '../core/run.ts';
import { withTimeLimit } from '../core/time.ts';
import { credentialsFor } from '../git/credentials.ts';
import { createGit, fromByteString, GitError, splitRecords, toByteString } from '../git/git.ts';
import { Containment } from '../processes/containment.ts';
import { firstFew } from '../reports/wording.ts';
import type { Environment } from '../settings/settings.ts';
import { isCiFile } from './ci-files.ts';
import { type Delivery, Undelivered } from './delivery.ts';
import type { Patch } from './finished-run.ts';
import { plainTitle } from './texts.ts';

const LONGEST_GIT_MS = 10 * 60_000;
const NAME = 'BoldCreate';
const EMAIL = 'boldcreate@noreply.invalid';
const TRAILER = 'BoldCreate-Patch';
const TO_START = /^(PATH|PATHEXT|SYSTEMROOT|PROGRAMFILES|GIT_EXEC_PATH)$/i;
const FOR_NETWORK = /^((https?|all|no)_proxy|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR))$/i;

export interface Tip {
  commit: string;
  /** The ID of the patch, if BoldCreate made this commit and nobody has amended it. */
  patchId: string | undefined;
}

export interface RemoteRepository {
  /** Undefined where there is no such ref. */
  fetch(ref: string): Promise<Tip | undefined>;
  /** Undefined where the parent holds the patch already. */
  commit(parent: string, patch: Patch, title: string): Promise<string | undefined>;
  /** It fails unless the branch is still at `expected` or, without that, does not exist. */
  push(commit: string, branch: string, expected: string | undefined): Promise<void>;
}

/** The first line of the answer. */
export function titleOf(run: Run): string {
  const prose = run.structured ? Object(run.structured.value).title : run.answer;
  const lines = typeof prose === 'string' ? prose.split('\n', 20) : [];
  // Models like to open with a heading that says nothing.
  const titles = lines.map(plainTitle).filter((line) => !/^(summary|done|changes|result)?[.:!]?$/i.test(line));
  return titles[0]?.replace(/[.:]$/, '') || 'Changes by BoldCreate';
}

const pick = (env: Environment, names: RegExp): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));

type RunGit = (args: string[], input?: string) => Promise<string>;

function openRepository(git: RunGit, { forge, env, choices }: Delivery): RemoteRepository {
  const { url } = forge.remote;
  const apply = (patch: Patch, ...flags: string[]): Promise<string> =>
    git(['apply', '--cached', '--whitespace=nowarn', ...flags], patch.text);
  return {
    async fetch(ref: string): Promise<Tip | undefined> {
      const listed = await git(['ls-remote', url, ref]);
      if (!listed.split('\n').some((line) => line.endsWith(`\t${toByteString(ref)}`))) return undefined;
      await git(['fetch', '--quiet', '--depth=1', '--no-tags', '--no-auto-gc', url, ref]);
      const shown = await git(['log', '-1', `--format=%H%n%ce%n%(trailers:key=${TRAILER},valueonly)`, 'FETCH_HEAD']);
      const [commit = '', committer, patchId] = shown.split('\n');
      return { commit, patchId: (committer === EMAIL && patchId) || undefined };
    },

    async commit(parent: string, patch: Patch, title: string): Promise<string | undefined> {
      await git(['read-tree', parent]);
      const failure = await apply(patch).then(
        () => undefined,
        (error: Error) => error,
      );
      if (failure) {
        if (
          await apply(patch, '--reverse', '--check').then(
            () => true,
            () => false,
          )
        )
          return undefined;
        throw new Undelivered(
          `The patch does not apply to ${parent.slice(0, 7)}; run the job again. Git says: ${failure.message}`,
        );
      }
      const tree = (await git(['write-tree'])).trim();
      // From the result, since a patch has more than one way to name a file.
      const files = splitRecords(await git(['diff-tree', '-r', '-z', '--no-renames', '--name-only', parent, tree]));
      const guarded = choices.allowCiChanges ? [] : files.map(fromByteString).filter((file) => isCiFile(file, env));
      if (guarded.length > 0) {
        throw new Undelivered(
          `The patch changes CI's own files: ${firstFew(guarded, 5).join(', ')}. Allow that with --allow-ci-changes.`,
        );
      }
      return (
        await git(['commit-tree', '-p', parent, tree], toByteString(`${title}\n\n${TRAILER}: ${patch.id}\n`))
      ).trim();
    },

    async push(commit: string, branch: string, expected = ''): Promise<void> {
      const ref = `refs/heads/${branch}`;
      await git(['push', '--quiet', `--force-with-lease=${ref}:${expected}`, url, `${commit}:${ref}`]);
    },
  };
}

export async function withRemote(delivery: Delivery, work: (remote: RemoteRepository) => Promise<void>): Promise<void> {
  const { env, forge } = delivery;
  const cwd = fs.mkdtempSync(path.join(env.RUNNER_TEMP || os.tmpdir(), 'boldcreate-publish-'));
  const plain = pick(env, TO_START);
  const containment = new Containment(plain, path.join(cwd, 'scratch'));
  const git = createGit(plain, containment.spawn);
  // The home's settings are left out: an agent in the same job could have pointed them at the token.
  const variables = {
    ...pick(env, FOR_NETWORK),
    ...credentialsFor(forge.remote),
    ...{ HOME: cwd, GIT_DIR: cwd, GIT_ALLOW_PROTOCOL: 'http:https' },
    ...{ GIT_AUTHOR_NAME: NAME, GIT_AUTHOR_EMAIL: EMAIL, GIT_COMMITTER_NAME: NAME, GIT_COMMITTER_EMAIL: EMAIL },
  };
  const run: RunGit = (args, input) =>
    withTimeLimit(LONGEST_GIT_MS, delivery.signal, (signal) => git(args, { cwd, env: variables, input, signal }));
  try {
    await run(['init', '--quiet', '--bare', '--template=']);
    await work(openRepository(run, delivery));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new Undelivered(
      `Git failed at ${forge.remote.url}, where the token needs the right to push (contents: write): ${error.message}`,
    );
  } finally {
    await containment.close();
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}
