import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Spawn } from '../core/spawn.ts';
import { waitFor } from '../core/time.ts';
import { userHomeOf } from '../disk/real-path.ts';

type Variables = Record<string, string | undefined>;

/** Git's own words on why it failed. */
export class GitError extends Error {}

export interface GitOptions {
  cwd: string;
  /** Added to the few variables that git is given. */
  env?: Variables;
  signal?: AbortSignal;
  input?: string;
  /** A file descriptor that takes the output. */
  output?: number;
  /** Whether exit 1 only means that nothing was found. */
  mayFindNothing?: boolean;
  onStderr?(text: string): void;
}

/** Enough to find git and the user's settings for it. No secret is among them, nor a hook's GIT_DIR. */
const PASSED_ON = /^(PATH|HOME|XDG_CONFIG_HOME|TMPDIR|SUDO_UID|USERPROFILE|SYSTEMROOT|GIT_EXEC_PATH|GIT_CONFIG_\w+)$/i;
export const RUN_NOTHING = ['-c', 'core.fsmonitor=', '-c', 'core.hooksPath=/dev/null'];

/** Runs git for the runner itself. Input and output are byte strings, since a file's name need not be UTF-8. */
export interface Git {
  (args: string[], options: GitOptions): Promise<string>;
  /** Where the user's global rules for git lie, unless their settings name other files. */
  configFolder: string;
}

const NOT_FOUND = 127;

/** The variables of a git that the runner starts for itself. */
export function gitEnvironment(userEnv: Variables): Variables {
  const passed = Object.fromEntries(Object.entries(userEnv).filter(([name]) => PASSED_ON.test(name)));
  return { ...passed, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_ALLOW_PROTOCOL: 'none' };
}

export function createGit(userEnv: Variables, spawn: Spawn): Git {
  const passed = gitEnvironment(userEnv);
  const git = async (args: string[], options: GitOptions): Promise<string> => {
    const { cwd, env, signal, input = '', output = 'pipe', mayFindNothing, onStderr } = options;
    signal?.throwIfAborted();
    if (!fs.existsSync(cwd)) throw new GitError(`${cwd} is gone`);
    const { child, exited } = await spawn(['git', ...RUN_NOTHING, ...args], {
      cwd,
      env: { ...passed, ...env },
      stdio: ['pipe', output, 'pipe'],
    });
    // A git that has stopped reading says why in its exit code.
    child.stdin?.on('error', () => {}).end(input, 'latin1');
    const ended = Promise.all([exited, readAll(child.stdout, 'latin1'), readAll(child.stderr, 'utf8')]);
    if ((await waitFor(ended, Infinity, signal)) === 'aborted') child.kill('SIGKILL');
    signal?.throwIfAborted();
    const [{ code }, stdout, stderr] = await ended;
    onStderr?.(stderr);
    if (code === 0 || (code === 1 && mayFindNothing)) return stdout;
    if (code === NOT_FOUND) throw new GitError('git is not installed, or not on the PATH');
    throw new GitError(stderr.trim().replace(/\s+/g, ' ').slice(-600) || `git ${args[0]} failed`);
  };
  const configFolder = path.join(userEnv.XDG_CONFIG_HOME || path.join(userHomeOf(userEnv), '.config'), 'git');
  return Object.assign(git, { configFolder });
}

const readAll = async (stream: Readable | null, encoding: BufferEncoding): Promise<string> =>
  stream ? text(stream.setEncoding(encoding)) : '';

export const toByteString = (plain: string): string => Buffer.from(plain).toString('latin1');
export const fromByteString = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

/** The records of output made with -z, and the input for the same flag. */
export const splitRecords = (output: string): string[] => output.split('\0').slice(0, -1);
/** The path of an index entry, as ls-files --stage gives it. */
export const fileOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
export const joinRecords = (records: string[]): string => records.map((record) => `${record}\0`).join('');
