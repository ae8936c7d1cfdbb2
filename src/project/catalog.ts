// Finds the skills, commands and named helpers of the project and of the user's home.
import path from 'node:path';
import { oneLine } from '../text/cut.ts';
import { type Document, parseDocument } from './front-matter.ts';
import type { Inventory } from './inventory.ts';
import { pickMarkdown, type Source } from './source.ts';

const MOST_OF_A_KIND = 1000;
const LONGEST_DESCRIPTION = 1536;
const LONGEST_NAME = 128;

/** These would grant a right, run a command, or choose what the run spends. */
const NOT_APPLIED = ['allowed-tools', 'hooks', 'permissionMode', 'mcpServers', 'model', 'effort', 'maxTurns'];
const NOT_APPLIED_TO_SKILLS = [...NOT_APPLIED, 'disallowed-tools', 'context', 'agent'];

/** A folder that may hold `.claude` and `.agents`. */
export interface Place {
  source: Source;
  folder: string;
}

export interface Skill extends Place {
  kind: 'skill' | 'command';
  name: string;
  /** Another name that it answers to, where no skill has that one. */
  alias: string;
  description: string;
  /** Whether the agent is kept from starting it. */
  isUserOnly: boolean;
  /** Whether the system prompt offers it. */
  isListed: boolean;
  file: string;
  document: Document;
}

export interface NamedHelper {
  name: string;
  description: string;
  prompt: string;
  /** Where it is missing, the helper has all tools. */
  tools?: string[];
  disallowedTools?: string[];
  /** The skills that it starts with. */
  skills: string[];
}

interface Found extends Place {
  file: string;
  real: string;
  /** From the folder of its kind, with no extension. */
  steps: string[];
  document: Document;
}

function pickSkill(names: string[]): { files: string[]; isLeaf: boolean } {
  const files = names.filter((name) => name.toLowerCase() === 'skill.md').slice(0, 1);
  return { files, isLeaf: files.length > 0 };
}

/** Tells of each folder and Markdown file among the skills that is none. */
async function noteStrays(source: Source, top: string, skills: string[], inventory: Inventory): Promise<void> {
  const used = new Set(skills.map((file) => path.relative(top, file).split(path.sep)[0]));
  for (const name of await source.list(top)) {
    if (used.has(name) || !/^(?!readme)[^.]+(\.md)?$/i.test(name)) continue;
    inventory.passOver(source.name(path.join(top, name)), 'A skill is a folder with a SKILL.md in it.');
  }
}

async function readAll(place: Place, below: string, inventory: Inventory): Promise<Found[]> {
  const { source, folder } = place;
  const fail = (file: string, error: unknown): undefined => inventory.fail(source.name(file), error);
  // Projects link one folder of skills to the other, and a file should have one name in all messages.
  const named = path.join(folder, below);
  const top = (await source.locate(named).catch((error) => fail(named, error)))?.real;
  if (!top) return [];
  const files = await source.walk(top, below.endsWith('skills') ? pickSkill : pickMarkdown, fail);
  if (below.endsWith('skills')) await noteStrays(source, top, files, inventory);
  for (const file of files.splice(MOST_OF_A_KIND)) fail(file, `It is past the limit of ${MOST_OF_A_KIND} of its kind.`);
  const read = async (file: string): Promise<Found | undefined> => {
    const opened = await source.open(file);
    const steps = path.relative(top, file).slice(0, -'.md'.length).split(path.sep);
    return opened && { ...place, file, real: opened.real, steps, document: await parseDocument(opened.text) };
  };
  const found = await Promise.all(files.map((file) => read(file).catch((error) => fail(file, error))));
  return found.filter((each) => each !== undefined);
}

/** The first of each name wins. `describe` gives undefined for a file that is none of this kind. */
function gather<T extends { name: string }>(
  found: Found[],
  inventory: Inventory,
  describe: (each: Found) => { entry: T; what: string; unapplied: string[] } | undefined,
): Map<string, T> {
  const entries = new Map<string, T>();
  const reals = new Set<string>();
  for (const each of found) {
    const described = !reals.has(each.real) && describe(each);
    reals.add(each.real);
    if (!described) continue;
    const { entry, what, unapplied } = described;
    const file = each.source.name(each.file);
    if (entries.has(entry.name.toLowerCase())) {
      inventory.passOver(file, `The name ${entry.name} is taken.`);
      continue;
    }
    entries.set(entry.name.toLowerCase(), entry);
    inventory.load(file, `the ${what} ${entry.name}`);
    const keys = unapplied.filter((key) => each.document.has(key) && each.document.text(key) !== 'inherit');
    if (keys.length > 0) inventory.passOver(`${keys.join(', ')} in ${file}`, "The run's own settings decide that.");
  }
  return entries;
}

const asName = (text: string): string => oneLine(text.replace(/\n.*/s, ''), LONGEST_NAME).replaceAll(' ', '-');

function toSkill({ steps, real: _, ...found }: Found, kind: Skill['kind'], inventory: Inventory): Skill | undefined {
  const { document, source, file } = found;
  const said = [document.text('description'), document.text('when_to_use')].filter(Boolean).join(' ');
  if (!said && !document.body) return inventory.fail(source.name(file), 'It is empty.');
  if (!said && kind === 'skill') inventory.warn(`${source.name(file)} has no description, so its first line is used.`);
  const isUserOnly = document.flag('disable-model-invocation') ?? false;
  const folderName = path.basename(path.dirname(file));
  const [name, alias] =
    kind === 'skill' ? [document.text('name') ?? folderName, folderName] : [steps.join(':'), steps.at(-1) ?? ''];
  return {
    ...found,
    kind,
    name: asName(name),
    alias: asName(alias),
    description: oneLine(said || document.body.replace(/^#+|\n.*/gs, ''), LONGEST_DESCRIPTION),
    isUserOnly,
    isListed: !isUserOnly && (kind === 'skill' || said !== ''),
  };
}

/** `places` are in the order in which they win. A skill wins over a command of the same place. */
export async function findSkills(places: Place[], inventory: Inventory): Promise<Map<string, Skill>> {
  const folders = ['.claude/skills', '.agents/skills', '.claude/commands'];
  const lists = await Promise.all(places.flatMap((place) => folders.map((below) => readAll(place, below, inventory))));
  const commands = new Set(lists.filter((_, at) => at % folders.length === 2).flat());
  return gather(lists.flat(), inventory, (each) => {
    const entry = toSkill(each, commands.has(each) ? 'command' : 'skill', inventory);
    return entry && { entry, what: entry.kind, unapplied: NOT_APPLIED_TO_SKILLS };
  });
}

export function toNamedHelper(name: string, document: Document): NamedHelper {
  return {
    name: asName(name),
    description: oneLine(document.text('description') ?? '', LONGEST_DESCRIPTION),
    prompt: document.body,
    tools: document.list('tools'),
    disallowedTools: document.list('disallowedTools'),
    skills: document.list('skills') ?? [],
  };
}

export async function findHelpers(places: Place[], inventory: Inventory): Promise<Map<string, NamedHelper>> {
  const lists = await Promise.all(places.map((place) => readAll(place, '.claude/agents', inventory)));
  return gather(lists.flat(), inventory, ({ document, steps, source, file }) => {
    if (!document.has('name') && !document.has('description')) {
      return void inventory.passOver(source.name(file), 'A helper needs front matter with a name or a description.');
    }
    const entry = toNamedHelper(document.text('name') ?? steps.at(-1) ?? '', document);
    return { entry, what: 'helper', unapplied: [...NOT_APPLIED, 'isolation'] };
  });
}
