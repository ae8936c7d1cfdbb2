// settings.json in the home, and --settings. Both take our own keys, and Claude Code's `permissions` and `hooks`.
import { UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import type { Hook } from './hooks.ts';
import { OPTIONS, type Option, type OptionKey, optionEntries } from './options.ts';
import { readJsonOption } from './user-json.ts';

export const spelling = (key: string): string => key.toLowerCase().replace(/[-_\s]/g, '');

export interface StoredSettings {
  /** Each value as the texts that its flag would have been given, and its key and file as messages name them. */
  options: Partial<Record<OptionKey, { texts: string[]; source: string }>>;
  hooks: Hook[];
  warnings: string[];
}

/** Nobody can be asked in print mode, so a rule that asks is one that denies. */
const PERMISSIONS: Record<string, OptionKey> = {
  allow: 'allowedTools',
  deny: 'disallowedTools',
  ask: 'disallowedTools',
  defaultmode: 'permissionMode',
  additionaldirectories: 'addDir',
};

function put({ options }: StoredSettings, key: OptionKey, value: unknown, source: string): void {
  const { list, kind }: Option = OPTIONS[key];
  const values: unknown[] = list && Array.isArray(value) ? value : [value];
  if (values.some((each) => typeof each === 'object' || kind.parse(String(each)) === undefined)) {
    throw new UsageError(
      `${source} must be ${kind.expects}, not ${JSON.stringify(typeof value === 'object' ? value : String(value))}.`,
    );
  }
  options[key] = { texts: [...((list && options[key]?.texts) || []), ...values.map(String)], source };
}

function putPermissions(stored: StoredSettings, permissions: unknown, file: string): void {
  if (!isObject(permissions)) {
    throw new UsageError(`"permissions" in ${file} must be an object, such as { "deny": ["Read(.env)"] }.`);
  }
  for (const [name, value] of Object.entries(permissions)) {
    const source = `"permissions.${name}" in ${file}`;
    if (!Object.hasOwn(PERMISSIONS, spelling(name))) stored.warnings.push(`${source} has no effect here.`);
    else if (value !== null) put(stored, PERMISSIONS[spelling(name)] as OptionKey, value, source);
  }
}

/** A file that was written for Claude Code has keys that mean nothing here. In our own, such a key is a slip. */
async function add(stored: StoredSettings, object: object, file: string, isOurs: boolean): Promise<void> {
  const known = optionEntries.filter(([, option]) => option.stored).map(([key]) => key);
  const unknown: string[] = [];
  const warn = (text: string): void => void stored.warnings.push(text);
  for (const [name, value] of Object.entries(object).filter(([name, value]) => name !== '$schema' && value !== null)) {
    const key = known.find((candidate) => spelling(candidate) === spelling(name));
    const source = `"${name}" in ${file}`;
    if (spelling(name) === 'permissions') putPermissions(stored, value, file);
    else if (spelling(name) === 'hooks')
      stored.hooks.push(...(await import('./hooks.ts')).parseHooks(value, file, warn));
    else if (key === 'sandbox' && isObject(value)) put(stored, key, value.enabled === true, source);
    else if (key) put(stored, key, value, source);
    else unknown.push(name);
  }
  if (unknown.length === 0) return;
  if (!isOurs) return warn(`These keys of ${file} have no effect here: ${unknown.join(', ')}.`);
  throw new UsageError(`${file} has no setting "${unknown[0]}". It takes: ${known.join(', ')}, permissions, hooks.`);
}

/** `given` wins over `homeFile`. Their lists and hooks add up. */
export async function readStoredSettings(
  homeFile: string | undefined,
  given: string | undefined,
  cwd: string,
): Promise<StoredSettings> {
  const stored: StoredSettings = { options: {}, hooks: [], warnings: [] };
  const warn = (text: string): void => void stored.warnings.push(text);
  if (homeFile)
    await add(stored, (await readJsonOption(homeFile, 'The settings file', cwd, warn)).value, homeFile, true);
  if (!given) return stored;
  const { value, source } = await readJsonOption(given, '--settings', cwd, warn);
  const { mode } = stored.options;
  await add(stored, value, source, false);
  // Otherwise the home's `defaultMode` would win over this `mode`.
  if (stored.options.mode !== mode) delete stored.options.permissionMode;
  return stored;
}
