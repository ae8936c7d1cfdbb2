// Gives each agent what the project has for it: its own prompt, fewer tools, and the skills and helpers that it can use.
import type { Role, Roles } from '../agent/capability.ts';
import type { NamedHelper } from '../project/catalog.ts';
import type { Project } from '../project/project.ts';
import { ALWAYS_OFFERED, namesTool } from './toolbox.ts';

/** A command that moves to the background would be out of reach without these. */
const WITH_BASH = ['TaskOutput', 'TaskStop'];

const withParts = (role: Role, parts: (string | undefined | false)[]): Role => ({
  ...role,
  system: [role.system, ...parts].filter(Boolean).join('\n\n'),
});

async function specialise(role: Role, helper: NamedHelper, { skills, inventory }: Project): Promise<Role> {
  // A pattern grants nothing, so `Bash(git diff:*)` only names Bash, and the run's rules judge each call.
  const names = (words: string[] | undefined, name: string): boolean | undefined =>
    words?.some((word) => word === '*' || namesTool(word.replace(/\(.*/s, ''), name));
  const has = (name: string): boolean => names(helper.tools, name) !== false && !names(helper.disallowedTools, name);
  const tools = role.tools.filter(
    ({ spec: { name } }) => ALWAYS_OFFERED.includes(name) || has(name) || (WITH_BASH.includes(name) && has('Bash')),
  );
  const texts = helper.skills.map((name) => {
    const skill = skills?.find(name);
    return skill
      ? skills?.text(skill)
      : inventory.fail(`The skill ${name} of ${helper.name}`, 'There is no such skill.');
  });
  return withParts({ ...role, tools }, [`Your role is ${helper.name}:`, helper.prompt, ...(await Promise.all(texts))]);
}

export async function castRoles(plain: Record<'main' | 'helper', Role>, project: Project): Promise<Roles> {
  const { skills, helpers, mainHelper } = project;
  const skillList = skills?.listing();
  const helperList = helpers.length > 0 && (await import('../project/skills.ts')).listHelpers(helpers);
  const withListings = (role: Role): Role => {
    const has = (tool: string): boolean => role.tools.some(({ spec }) => spec.name === tool);
    return withParts(role, [has('Skill') && skillList, has('Agent') && helperList]);
  };
  return {
    main: withListings(mainHelper ? await specialise(plain.main, mainHelper, project) : plain.main),
    helper: withListings(plain.helper),
    async named(wanted): Promise<Role | undefined> {
      const helper = helpers.find(({ name }) => name.toLowerCase() === wanted.trim().toLowerCase());
      return helper && withListings(await specialise(plain.helper, helper, project));
    },
  };
}
