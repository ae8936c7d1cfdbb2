import type { Capability, RunContext } from '../agent/capability.ts';
import { UsageError } from '../core/errors.ts';
import type { Tool } from '../core/tool.ts';

/** Claude Code's names for the same tools. */
const ALIASES: Record<string, string> = {
  task: 'agent',
  killshell: 'taskstop',
  killbash: 'taskstop',
  bashoutput: 'taskoutput',
  multiedit: 'edit',
  ls: 'glob',
};

/** The run's verdict depends on these, so --tools cannot leave them out. */
export const ALWAYS_OFFERED = ['ReportOutcome', 'ReportFinding', 'ReportFixed', 'ReadHead', 'StructuredOutput'];

const keyOf = (name: string): string => String(ALIASES[name.toLowerCase()] ?? name).toLowerCase();

/** mcp__SERVER and mcp__SERVER__* stand for all of that server's tools. */
export function namesTool(word: string, name: string): boolean {
  const key = keyOf(word);
  return key === keyOf(name) || (key.startsWith('mcp__') && keyOf(name).startsWith(key.replace(/(__\*)?$/, '__')));
}

/** Which tools --tools leaves. One that we lack is a warning, so that a list written for another runner still works. */
function chooseTools(
  listed: string[] | undefined,
  known: string[],
  warn: (text: string) => void,
): (tool: Tool) => boolean {
  const words = listed?.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean);
  if (!words || words.some((word) => keyOf(word) === 'default')) return () => true;
  for (const word of words.filter((each) => !known.some((name) => namesTool(each, name)))) {
    warn(`--tools names ${word}, which is no tool here. The tools are ${known.join(', ')}.`);
  }
  return ({ spec }) => ALWAYS_OFFERED.includes(spec.name) || words.some((word) => namesTool(word, spec.name));
}

interface Toolbox {
  main: Tool[];
  helper: Tool[];
  /** Of all tools, offered or not. */
  names: string[];
}

export function fillToolbox(capabilities: Capability[], { settings, warn }: RunContext): Toolbox {
  const main = capabilities.flatMap(({ tools = [], mainTools = [] }) => [...tools, ...mainTools]);
  const helper = capabilities.flatMap(({ tools = [], helperTools = [] }) => [...tools, ...helperTools]);
  const names = main.map(({ spec }) => spec.name);
  const twice = names.find((name, at) => names.indexOf(name) !== at);
  if (twice) throw new UsageError(`Two tools are named ${twice}. Give yours another name.`);
  const isOffered = chooseTools(settings.tools, names, warn);
  return { main: main.filter(isOffered), helper: helper.filter(isOffered), names };
}
