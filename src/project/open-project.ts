import path from 'node:path';
import type { Capability, RunContext } from '../agent/capability.ts';
import type { PendingCall } from '../agent/interceptor.ts';
import type { HistoryItem } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import type { ToolOutput } from '../core/tool.ts';
import { formatCount } from '../text/units.ts';
import type { Section } from './instructions.ts';
import type { Project } from './project.ts';

const MOST_PATHS = 50;
const PLAN =
  'This is plan mode: change nothing. Study what you need, and answer with a plan for the job. That plan is all of your work.';

/** The words of a command that may name a place: those with a slash, and those after `cd` and its like. */
function pathsIn(command: string): string[] {
  const words = command.split(/[\s"'`=;&|<>()]+/);
  const entersFolder = /^(cd|pushd|-C|--prefix|--cwd|--dir|--directory)$/;
  const paths = words.filter((word, at) => word.includes('/') || entersFolder.test(words[at - 1] ?? ''));
  return [...new Set(paths)].slice(0, MOST_PATHS);
}

const openingOf = ({ heading }: Section): string =>
  `[The project's own instructions for where you now work, from ${heading} ]\n\n`;

const holds = (history: readonly HistoryItem[], section: Section): boolean =>
  history.some((item) => item.type === 'message' && item.text.startsWith(openingOf(section)));

/** Tells what the project's files have come to since the last time. */
function report({ inventory }: Project, { emit, warn, settings }: RunContext): void {
  const { loaded, passedOver, warnings } = inventory.take();
  const summary = `Passed over ${formatCount(passedOver.length)} of the project's files and settings. --verbose says which, and why.`;
  const brief = passedOver.length > 0 ? [summary] : [];
  for (const text of settings.verbose ? [...loaded, ...passedOver] : brief) emit({ type: 'note', level: 'info', text });
  for (const text of warnings) warn(text);
}

/** The skill or command that a prompt such as `/triage 12` names, or else the prompt itself. */
export async function expandPrompt(project: Project, prompt: string, context: RunContext): Promise<string> {
  // The pattern takes long to compile.
  if (!prompt.trimStart().startsWith('/')) return prompt;
  const [, name, given = ''] = /^\s*\/([\p{L}\p{N}_][\p{L}\p{N}_.:-]*)(?:\s(.*))?$/su.exec(prompt) ?? [];
  const { skills, settings } = project;
  if (!name || settings.disableSlashCommands) return prompt;
  const skill = skills?.find(name);
  if (!skills || !skill || skill.document.flag('user-invocable') === false) {
    const why = skill ? `The skill ${name} is not user-invocable` : `There is no skill or command /${name}`;
    context.warn(`${why}, so the prompt goes to the model as it is. boldcreate doctor lists what there is.`);
    return prompt;
  }
  const text = await skills.text(skill, given);
  report(project, context);
  return text;
}

/** The instructions, the Skill tool, and a subfolder's instructions once an agent works there. */
export function openProject(project: Project, context: RunContext): Capability {
  const { instructions, skills, settings } = project;
  const waiting = new Map<AgentId, Set<Section | string>>();
  const queue = (agent: AgentId, item: Section | string): void =>
    void waiting.set(agent, (waiting.get(agent) ?? new Set<Section | string>()).add(item));
  report(project, context);
  return {
    prompt: project.prompt,
    mainPrompt: settings.permissionMode === 'plan' ? PLAN : undefined,
    tools: skills?.all.some(({ isUserOnly }) => !isUserOnly) ? [skills.createTool(queue)] : [],
    async afterCall({ agent, access }: PendingCall, output: ToolOutput): Promise<ToolOutput> {
      // A judge goes by the user's words alone.
      if (!instructions || agent.startsWith('judge-')) return output;
      const named = [access.reads ?? [], access.writes ?? [], pathsIn(access.runs ?? '')].flat();
      const files = named.map((file) => path.resolve(settings.cwd, file)).filter(context.mayRead);
      for (const sections of await Promise.all(files.map((file) => instructions.at(file)))) {
        for (const section of sections) queue(agent, section);
      }
      return output;
    },
    // The history says what an agent has, so a resume repeats nothing, and what a compaction dropped comes again.
    async beforeTurn(agent, history): Promise<string[]> {
      const items = [...(waiting.get(agent) ?? [])];
      waiting.delete(agent);
      report(project, context);
      const texts = items.flatMap((item) => {
        if (typeof item === 'string') return item;
        return holds(history, item) ? [] : openingOf(item) + item.text;
      });
      return [...new Set(texts)];
    },
  };
}
