import { GitError, type GitOptions, toByteString } from './git.ts';

/** Git, bound to a repository and a signal. */
export type AskGit = (args: string[], options: Pick<GitOptions, 'input' | 'mayFindNothing'>) => Promise<string>;

/** Where git cannot say, as in a repository with no commit, it has found nothing. */
function orNothing(error: unknown): string {
  if (error instanceof GitError) return '';
  throw error;
}

/** Those of `texts` that the files of HEAD, or of the index, hold. What git stores encrypted does not count. */
export async function findInFiles(ask: AskGit, texts: string[], where: 'HEAD' | '--cached'): Promise<string[]> {
  const lines = texts.filter((text) => !/[\n\0]/.test(text));
  if (lines.length === 0) return [];
  const grep = ['grep', '--only-matching', '-h', '-I', '--fixed-strings', '--no-color', '-f', '-', where, '--'];
  const output = await ask(grep, { input: toByteString(`${lines.join('\n')}\n`), mayFindNothing: true }).catch(
    orNothing,
  );
  const found = [...new Set(output.split('\n'))].join('\n');
  return lines.filter((line) => found.includes(toByteString(line)));
}

/** Those of `texts` that are part of a path in HEAD. */
export async function findInPaths(ask: AskGit, texts: string[]): Promise<string[]> {
  const paths = await ask(['ls-tree', '-r', '-z', '--name-only', 'HEAD'], {}).catch(orNothing);
  return texts.filter((text) => paths.includes(toByteString(text)));
}
