import { text as readAll } from 'node:stream/consumers';
import { ToolError } from '../core/errors.ts';
import { waitFor } from '../core/time.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import type { FileToolDeps } from './deps.ts';

const LONGEST_SECONDS = 120;

export interface Search {
  folder: string;
  args: string[];
  /** What ends each record of the output. */
  separator: string;
  /** Takes the next records, and says whether it wants more. */
  take(records: string[]): boolean;
}

export async function runRipgrep(
  search: Search,
  { spawn, env }: Pick<FileToolDeps, 'spawn' | 'env'>,
  signal: AbortSignal,
): Promise<void> {
  const { rgPath } = await import('@vscode/ripgrep');
  const rules = ['--no-config', '--no-messages', '--no-ignore-messages', '--no-ignore-dot', '--hidden', '--glob=!.git'];
  // Inside a repository this flag would also apply the .gitignore files above its root.
  if (!findRepositoryRoot(search.folder)) rules.push('--no-require-git');
  const { PATH, HOME, XDG_CONFIG_HOME, USERPROFILE } = env;
  const { child, exited, stop } = await spawn([rgPath, ...rules, '--null', '--path-separator=/', ...search.args], {
    cwd: search.folder,
    env: { PATH, HOME, XDG_CONFIG_HOME, USERPROFILE },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let isFinished = false;
  const read = async (): Promise<void> => {
    const complaint = child.stderr ? readAll(child.stderr).catch(() => '') : '';
    let open = '';
    for await (const chunk of child.stdout?.setEncoding('utf8') ?? []) {
      const records = (open + chunk).split(search.separator);
      open = records.pop() ?? '';
      if (!search.take(records)) return;
    }
    const [{ code }, message] = await Promise.all([exited, complaint]);
    isFinished = true;
    // Exit 2 without a word means only that some files could not be read.
    if (code === 0 || code === 1 || (code === 2 && !message)) return;
    throw new ToolError(`The search failed: ${message.trim() || 'ripgrep was stopped'}`);
  };
  const reading = read();
  const end = await waitFor(reading, LONGEST_SECONDS * 1000, signal);
  if (!isFinished) await stop();
  signal.throwIfAborted();
  if (end === 'timeout') throw new ToolError(`The search took over ${LONGEST_SECONDS} s. Give a narrower path.`);
  await reading;
}
