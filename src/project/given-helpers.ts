import { UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import type { Warn } from '../settings/user-files.ts';
import { readJsonOption } from '../settings/user-json.ts';
import { type NamedHelper, toNamedHelper } from './catalog.ts';
import { Document } from './front-matter.ts';

const EXAMPLE = '{ "reviewer": { "description": "Reviews code", "prompt": "You review code." } }';

/** The helpers of --agents. */
export async function readGivenHelpers(option: string, cwd: string, warn: Warn): Promise<NamedHelper[]> {
  const { value, source } = await readJsonOption(option, '--agents', cwd, warn);
  return Object.entries(value).map(([name, fields]) => {
    if (!isObject(fields) || typeof fields.prompt !== 'string') {
      throw new UsageError(`The helper "${name}" in ${source} has no prompt. Write it as in ${EXAMPLE}`);
    }
    return toNamedHelper(name, new Document(fields.prompt, Object.entries(fields)));
  });
}
