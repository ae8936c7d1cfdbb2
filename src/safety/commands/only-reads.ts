import type { Environment } from '../../settings/settings.ts';
import { readingOf } from './list.ts';
import { analyseScript } from './steps.ts';
import { withoutTimeout } from './wrappers.ts';

/** Whether every part of a command is on the list of those that only read, and none writes a file. It approves nothing. */
export function isListedReading(command: string, cwd: string, env: Environment): boolean {
  const { isParsed, isUnderstood, steps, files } = analyseScript(command, cwd, env);
  return (
    isParsed &&
    isUnderstood &&
    !files.some(({ writes }) => writes) &&
    steps.every((step) => step.argv.length === 0 || typeof readingOf(withoutTimeout(step.argv), step.cwd) !== 'string')
  );
}
