import path from 'node:path';
import * as v from 'valibot';
import { defineTool } from '../core/define-tool.ts';
import { ToolError } from '../core/errors.ts';
import type { AgentId } from '../core/ids.ts';
import { RESULT_LIMIT, type Tool } from '../core/tool.ts';
import { isWithin } from '../disk/real-path.ts';
import { fits, oneLine } from '../text/cut.ts';
import { formatCount } from '../text/units.ts';
import type { NamedHelper, Skill } from './catalog.ts';
import type { Inventory } from './inventory.ts';
import { skillText } from './skill-text.ts';

const LISTING_CHARACTERS = 20_000;
const SHORTEST_DESCRIPTION = 40;
const MOST_MATCHES = 20;

type Listed = Pick<Skill, 'name' | 'description'>;

/** A line for each entry. Where there are many, the descriptions get shorter, then go, and then names go too. */
function listWithinLimit(entries: Listed[]): string {
  const lines = (share: number): string[] =>
    entries.map(
      ({ name, description }) => `- ${name}${share && description ? `: ${oneLine(description, share)}` : ''}`,
    );
  for (let share = 1536; share >= SHORTEST_DESCRIPTION; share = Math.floor(share * 0.75)) {
    const listing = lines(share).join('\n');
    if (listing.length <= LISTING_CHARACTERS) return listing;
  }
  let room = LISTING_CHARACTERS;
  const shown = lines(0).filter((line) => {
    room -= line.length + 1;
    return room >= 0;
  });
  const more = entries.length - shown.length;
  return [...shown, ...(more > 0 ? [`… and ${formatCount(more)} more`] : [])].join('\n');
}

export function listHelpers(helpers: NamedHelper[]): string {
  return `These helpers have their own instructions. Start one by giving its name to Agent as subagent_type:\n${listWithinLimit(helpers)}`;
}

/** The skills and commands of a run, for the user's `/NAME` and for the agent's `Skill`. */
export class Skills {
  readonly all: Skill[];
  readonly #inventory: Inventory;
  readonly #sessionId: string;

  constructor(all: Skill[], inventory: Inventory, sessionId: string) {
    this.all = all;
    this.#inventory = inventory;
    this.#sessionId = sessionId;
  }

  find(written: string): Skill | undefined {
    const wanted = written.trim().replace(/^\//, '').replaceAll('/', ':').toLowerCase();
    const by = (key: 'name' | 'alias'): Skill | undefined =>
      this.all.find((each) => each[key].toLowerCase() === wanted);
    return by('name') ?? by('alias');
  }

  text(skill: Skill, given = ''): Promise<string> {
    return skillText(skill, given.trim(), this.#sessionId, this.#inventory);
  }

  /** For the system prompt of an agent that has the tool. */
  listing(): string | undefined {
    const listed = this.all.filter(({ isListed }) => isListed);
    if (listed.length === 0) return undefined;
    return `Skills are instructions for one kind of job. If one fits yours, load it with Skill first, and follow it:\n${listWithinLimit(listed)}`;
  }

  /** `tell` takes a text that is too long for a result. */
  createTool(tell: (agent: AgentId, text: string) => void): Tool {
    return defineTool({
      name: 'Skill',
      description:
        "Loads a skill's instructions by its name; any other words search the skills. args are its arguments. " +
        'With file, gives one of the files that the skill refers to, by its path from the folder of the skill.',
      input: { skill: v.string(), args: v.optional(v.string()), file: v.optional(v.string()) },
      onlyReads: true,
      run: async ({ skill: name, args, file }, { agent }) => {
        const skill = this.find(name);
        if (!skill) throw new ToolError(`There is no skill ${name}. ${this.#search(name)}`);
        if (!file && skill.isUserOnly) {
          throw new ToolError(`Only the user can start ${skill.name}.`);
        }
        const text = file ? await readOwnFile(skill, file) : await this.text(skill, args);
        if (fits(text, RESULT_LIMIT)) return { text };
        tell(agent, text);
        return { text: 'It follows in a message of its own.' };
      },
    });
  }

  #search(query: string): string {
    const words = query.toLowerCase().split(/[\s:_-]+/);
    const scored = this.all
      .filter(({ isListed }) => isListed)
      .map((skill) => {
        const text = `${skill.name} ${skill.description}`.toLowerCase();
        return { skill, score: words.filter((word) => text.includes(word)).length };
      });
    const best = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
    const matches = best.slice(0, MOST_MATCHES).map(({ skill }) => skill);
    return matches.length > 0 ? `The nearest are:\n${listWithinLimit(matches)}` : 'None is like it.';
  }
}

/** It comes from where the skill came from, which may be a commit or the user's home. */
async function readOwnFile({ source, file, kind }: Skill, name: string): Promise<string> {
  const [folder, wanted] = [path.dirname(file), path.resolve(path.dirname(file), name)];
  const isOwn = kind === 'skill' && isWithin(folder, wanted);
  const [home, found] = isOwn ? await Promise.all([source.locate(folder), source.locate(wanted)]) : [];
  const opened = home && found && isWithin(home.real, found.real) && (await source.open(wanted, true));
  if (!opened) throw new ToolError(`The skill has no file ${name} in its folder.`);
  return opened.text;
}
