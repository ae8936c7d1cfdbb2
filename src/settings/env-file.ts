import { UsageError } from '../core/errors.ts';
import { readUserFile, type Warn } from './user-files.ts';

export async function parseEnv(text: string): Promise<Record<string, string>> {
  const { default: dotenv } = await import('dotenv');
  // dotenv's time grows with the square of a run of blank lines.
  return dotenv.parse(text.replace(/\s{200,}/g, (blanks) => (/[\r\n]/.test(blanks) ? '\n' : ' ')));
}

export async function readEnvFile(file: string, label: string, warn?: Warn): Promise<Record<string, string>> {
  const text = await readUserFile(file, label, warn);
  const variables = await parseEnv(text);
  // dotenv passes over what it cannot read, which would lose a setting without a word.
  const quoted = Object.values(variables).join('\n');
  const lost = text.split('\n').findIndex((line) => {
    const name = /^\s*(?:export\s+)?([\w.-]+)\s*[=:]/.exec(line)?.[1];
    const isUnderstood = /^\s*(#|$)/.test(line) || (name !== undefined && name in variables);
    return !isUnderstood && !quoted.includes(line.replace(/["'`]\s*(#.*)?$/, ''));
  });
  if (lost !== -1) throw new UsageError(`${label} ${file}, line ${lost + 1}: expected NAME=value or a # comment.`);
  for (const [, name] of text.matchAll(/^[ \t]*(?:export +)?([\w.-]+) *= *(?:[^\s"'`#][^\n#]*)?(?<!\s)#/gm)) {
    warn?.(`In ${file}, the value of ${name} ends at a #, which starts a comment. Put it in quotes to keep the rest.`);
  }
  return variables;
}
