// Reads what a project has set up. It can instruct and it can forbid; it can never allow, or run a command.
import { UsageError } from '../core/errors.ts';
import type { RunStarted } from '../core/events.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { isWithin, realPath } from '../disk/real-path.ts';
import type { Git } from '../git/git.ts';
import { compilePathRules } from '../safety/path-rules.ts';
import { parseRules } from '../safety/rules.ts';
import type { Settings } from '../settings/settings.ts';
import type { NamedHelper, Place } from './catalog.ts';
import { foldersDownTo, Instructions } from './instructions.ts';
import { Inventory } from './inventory.ts';
import { type Narrowed, narrow } from './narrow.ts';
import type { Skills } from './skills.ts';
import { disk, Source } from './source.ts';

export interface Project {
  /** The run's settings, with the checkout's denials. */
  settings: Settings;
  inventory: Inventory;
  /** The instructions that hold from the start. */
  prompt: string;
  instructions?: Instructions;
  /** Missing where there is none. */
  skills?: Skills;
  helpers: NamedHelper[];
  /** The one that --agent names. */
  mainHelper?: NamedHelper;
}

async function openSources(
  settings: Settings,
  git: Git,
  { warn }: Inventory,
): Promise<{ checkout?: Source; home?: Source }> {
  const { cwd, bare, instructionsFrom: ref, settingSources: sources } = settings;
  if (bare || ref?.toLowerCase() === 'none') return {};
  const root = findRepositoryRoot(cwd) ?? cwd;
  const store = ref ? await (await import('./committed-files.ts')).openCommit(git, root, ref) : disk;
  const userHome = realPath(settings.userHome);
  // A home inside the checkout is the checkout's to write.
  const hasHome = sources.includes('user') && !isWithin(root, userHome);
  return {
    checkout: sources.includes('project') ? new Source(store, root, warn) : undefined,
    home: hasHome ? new Source(disk, userHome, warn, true) : undefined,
  };
}

/** Those of the folders that hold `.claude` or `.agents`, nearest first. */
async function findPlaces(source: Source | undefined, cwd: string): Promise<Place[]> {
  if (!source) return [];
  const places: Place[] = [];
  for (const folder of source.isHome ? [source.root] : foldersDownTo(source.root, cwd)) {
    const names = await source.list(folder).catch((error): string[] => {
      if (error instanceof UsageError) throw error;
      return [];
    });
    if (names.includes('.claude') || names.includes('.agents')) places.unshift({ source, folder });
  }
  return places;
}

async function readAllDenials(places: Place[], settings: Settings, inventory: Inventory): Promise<string[]> {
  if (places.length === 0) return [];
  const { readDenials } = await import('./denials.ts');
  const files = ['settings.json', ...(settings.settingSources.includes('local') ? ['settings.local.json'] : [])];
  const lists = places.flatMap((place) => files.map((file) => readDenials(place, file, settings, inventory)));
  return (await Promise.all(lists)).flat();
}

async function compileReadDenials(settings: Settings): Promise<(file: string) => boolean> {
  const rules = parseRules(settings.disallowedTools).filter(({ tool, pattern }) => tool === 'Read' && pattern);
  const compiled = await compilePathRules(rules, settings);
  return (file) => compiled.some(({ covers }) => covers(file));
}

async function readCatalog(
  places: Place[],
  { settings, isDenied }: Narrowed,
  inventory: Inventory,
  sessionId: string,
): Promise<Pick<Project, 'skills' | 'helpers'>> {
  if (places.length === 0 && !settings.agents) return { helpers: [] };
  const { findHelpers, findSkills } = await import('./catalog.ts');
  const [skills, helpers] = await Promise.all([
    findSkills(settings.disableSlashCommands ? [] : places, inventory),
    findHelpers(places, inventory),
  ]);
  const given =
    settings.agents &&
    (await (await import('./given-helpers.ts')).readGivenHelpers(settings.agents, settings.cwd, inventory.warn));
  for (const helper of given || []) helpers.set(helper.name.toLowerCase(), helper);
  const denies = (tool: 'Skill' | 'Agent', name: string): boolean => {
    if (isDenied(tool, name)) inventory.passOver(`${tool}(${name})`, 'A rule keeps the agent from starting it.');
    return isDenied(tool, name);
  };
  const all = [...skills.values()].map((skill) =>
    denies('Skill', skill.name) ? { ...skill, isUserOnly: true, isListed: false } : skill,
  );
  return {
    skills: all.length > 0 ? new (await import('./skills.ts')).Skills(all, inventory, sessionId) : undefined,
    helpers: [...helpers.values()].filter(({ name }) => !denies('Agent', name)),
  };
}

function findMainHelper(helpers: NamedHelper[], wanted: string): NamedHelper {
  const helper = helpers.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (helper) return helper;
  const names = helpers.slice(0, 50).map(({ name }) => name);
  const hint = names.length > 0 ? `There are: ${names.join(', ')}.` : 'None was found in .claude/agents.';
  throw new UsageError(`--agent ${wanted} is no named helper. ${hint}`);
}

/** Throws a `UsageError` where the main instructions or the denials cannot be had. Any other fault is a warning. */
export async function loadProject(given: Settings, git: Git, sessionId: string): Promise<Project> {
  const { cwd, agent, settingSources } = given;
  const inventory = new Inventory();
  for (const { event, title, source } of given.hooks) inventory.load(source, `the ${event} hook ${title}`);
  const { checkout, home } = await openSources(given, git, inventory);
  const [own, users] = await Promise.all([findPlaces(checkout, cwd), findPlaces(home, cwd)]);
  const narrowed = narrow(given, await readAllDenials(own, given, inventory));
  const { settings } = narrowed;
  const isDenied = await compileReadDenials(settings);
  for (const source of [checkout, home]) if (source) source.isDenied = isDenied;
  const instructions = checkout && new Instructions(checkout, inventory, settingSources.includes('local'));
  const prompt = (checkout && (await instructions?.open(foldersDownTo(checkout.root, cwd)))) ?? '';
  if (!given.mcpConfig && (await checkout?.find(checkout.root, '.mcp.json'))?.length) {
    inventory.passOver('.mcp.json', 'A checkout cannot start a server. To trust it, use --mcp-config.');
  }
  const catalog = await readCatalog([...own, ...users], narrowed, inventory, sessionId);
  const mainHelper = agent ? findMainHelper(catalog.helpers, agent) : undefined;
  return { settings, inventory, prompt, instructions, ...catalog, mainHelper };
}

/** The names of the skills, commands and helpers. Undefined where there are none. */
export function offersOf({ skills, helpers }: Project): RunStarted['offers'] {
  if (!skills && helpers.length === 0) return undefined;
  const namesOf = (entries: { name: string }[] = []): string[] => entries.map(({ name }) => name);
  return {
    skills: namesOf(skills?.all.filter(({ kind }) => kind === 'skill')),
    slash_commands: namesOf(skills?.all.filter(({ document }) => document.flag('user-invocable') !== false)),
    agents: namesOf(helpers),
  };
}
