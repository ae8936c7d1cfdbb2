import { UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import { type OptionKey, optionEntries } from './options.ts';
import { parseUserJson, readUserFile, type Warn } from './user-files.ts';

export const spelling = (key: string): string => key.toLowerCase().replace(/[-_\s]/g, '');

/** settings.json, each value as the texts that its flag would have been given. */
export async function readStoredSettings(file: string, warn?: Warn): Promise<Partial<Record<OptionKey, string[]>>> {
  const stored = (await parseUserJson(await readUserFile(file, 'The settings file', warn), file)) ?? {};
  if (!isObject(stored)) {
    throw new UsageError(`${file} must hold one JSON object, such as { "model": "sonnet" }.`);
  }
  const known = optionEntries.filter(([, option]) => option.stored);
  const entries = Object.entries(stored).filter(([name, value]) => name !== '$schema' && value !== null);
  return Object.fromEntries(
    entries.map(([name, value]) => {
      const [key, option] = known.find(([candidate]) => spelling(candidate) === spelling(name)) ?? [];
      if (!option) {
        throw new UsageError(`${file} has no setting "${name}". It takes: ${known.map(([each]) => each).join(', ')}.`);
      }
      const values: unknown[] = option.list && Array.isArray(value) ? value : [value];
      if (values.some((each) => typeof each === 'object')) {
        throw new UsageError(`"${name}" in ${file} must be ${option.kind.expects}, not ${JSON.stringify(value)}.`);
      }
      return [key, values.map(String)];
    }),
  );
}
