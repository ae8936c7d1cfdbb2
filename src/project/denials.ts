// The checkout's settings may forbid, and nothing else.
import path from 'node:path';
import { messageOf, UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import { offersWebFetch } from '../safety/fetch-rules.ts';
import { patternFor } from '../safety/path-rules.ts';
import { PATH_TOOLS, parseRules, type Rule } from '../safety/rules.ts';
import type { Settings } from '../settings/settings.ts';
import { parseUserJson } from '../settings/user-files.ts';
import { plural } from '../text/units.ts';
import type { Place } from './catalog.ts';
import type { Inventory } from './inventory.ts';
import { OutOfBounds } from './source.ts';

const ALWAYS_THERE = ['Bash', ...PATH_TOOLS, 'Agent', 'Task', 'Skill'];

function canApply({ tool, pattern }: Rule, settings: Settings): boolean {
  if (tool === 'WebFetch') return offersWebFetch(settings);
  return ALWAYS_THERE.includes(tool) || (tool.startsWith('mcp__') && !!settings.mcpConfig && !pattern);
}

/** A rule's paths count from its own folder too, which may lie above the working folder. */
function anchor({ text, tool, pattern }: Rule, folder: string, cwd: string): string[] {
  if (folder === cwd || !pattern || !PATH_TOOLS.includes(tool) || /^(~|\/\/)/.test(pattern)) return [text];
  const below = /\/./.test(pattern) ? pattern.replace(/^\.?\//, '') : `**/${pattern}`;
  return [text, `${tool}(${patternFor(folder, cwd)}/${below})`];
}

/** A denial must hold in whatever case its key is written. */
const inLowerCase = (object: object, key: string): Record<string, unknown> =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name.toLowerCase() === key ? key : name, value]));

async function readSettings({ source }: Place, file: string, inventory: Inventory): Promise<Record<string, unknown>> {
  const name = source.name(file);
  let text: string | undefined;
  try {
    text = (await source.open(file))?.text ?? '';
    const value = (await parseUserJson(text, name)) ?? {};
    if (isObject(value)) return value;
    throw new Error(`${name} must hold one JSON object.`);
  } catch (error) {
    if (error instanceof OutOfBounds || (text !== undefined && !/deny/i.test(text)))
      return inventory.fail(name, error) ?? {};
    throw new UsageError(`${messageOf(error)} Its deny rules cannot be kept. Fix it, or use --bare.`);
  }
}

function parseDenial(entry: unknown, name: string, settings: Settings, inventory: Inventory): Rule[] {
  try {
    if (typeof entry !== 'string') throw new Error('A rule is a string.');
    return parseRules([entry]).filter((rule) => {
      const applies = canApply(rule, settings);
      if (!applies) inventory.passOver(`the deny rule ${rule.text} in ${name}`, 'This run has no such tool.');
      return applies;
    });
  } catch (error) {
    return inventory.fail(`The deny rule ${JSON.stringify(entry)} in ${name}`, error) ?? [];
  }
}

/** The deny rules of one of Claude Code's settings files in `place`, as --disallowedTools would take them. */
export async function readDenials(
  place: Place,
  fileName: string,
  settings: Settings,
  inventory: Inventory,
): Promise<string[]> {
  const file = path.join(place.folder, '.claude', fileName);
  const name = place.source.name(file);
  const { permissions, $schema: _, ...others } = inLowerCase(await readSettings(place, file, inventory), 'permissions');
  const { deny, ...grants } = isObject(permissions) ? inLowerCase(permissions, 'deny') : {};
  const rules = [deny ?? []].flat().flatMap((entry) => parseDenial(entry, name, settings, inventory));
  if (rules.length > 0) inventory.load(name, plural(rules.length, 'deny rule'));
  const unused = [...Object.keys(grants).map((key) => `permissions.${key}`), ...Object.keys(others)];
  const isNamed = settings.settings && path.resolve(settings.cwd, settings.settings) === file;
  if (unused.length > 0 && !isNamed) {
    inventory.passOver(`${unused.join(', ')} in ${name}`, 'A checkout can only forbid. To trust it, use --settings.');
  }
  return rules.flatMap((rule) => anchor(rule, place.folder, settings.cwd));
}
