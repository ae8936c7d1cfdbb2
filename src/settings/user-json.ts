import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import { parseUserJson, readUserFile, type Warn } from './user-files.ts';

/** The object of a flag that takes JSON or a file. `source` names it in messages. */
export async function readJsonOption(
  option: string,
  flag: string,
  cwd: string,
  warn: Warn,
): Promise<{ value: Record<string, unknown>; source: string }> {
  const isInline = option.startsWith('{');
  const source = isInline ? flag : path.resolve(cwd, option);
  const value = (await parseUserJson(isInline ? option : await readUserFile(source, flag, warn), source)) ?? {};
  if (!isObject(value)) throw new UsageError(`${source} must hold one JSON object.`);
  return { value, source };
}
