// What an agent is given when a skill or a command is used.
import path from 'node:path';
import type { Skill } from './catalog.ts';
import { findImports, openImport } from './imports.ts';
import type { Inventory } from './inventory.ts';
import { LARGEST_KB } from './source.ts';

/** Only the start of a pasted log can be meant as single arguments. */
const LONGEST_SPLIT = 100_000;

/** Splits as a shell would, and expands nothing. A quote that is never closed is a letter, as in "don't". */
export function splitArguments(text: string): string[] {
  const quoted = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs;
  const words = text.match(new RegExp(`(?:${quoted.source}|\\S)+`, 'gs')) ?? [];
  return words.map((word) =>
    word.replace(quoted, (_, double, single, escaped) => double?.replace(/\\(["\\])/g, '$1') ?? single ?? escaped),
  );
}

/**
 * Fills in `$ARGUMENTS`, `$ARGUMENTS[N]` and `$N` from 0, the `names` of arguments, and `${VARIABLE}`. It takes one
 * pass, so an argument stays text. Arguments that the body has no place for are added at its end.
 */
export function fillIn(body: string, given: string, names: string[], variables: Record<string, string>): string {
  const words = splitArguments(given.slice(0, LONGEST_SPLIT));
  let isPlaced = false;
  const argumentFor = (name: string): string | undefined => {
    if (name === 'ARGUMENTS') return given;
    if (names.includes(name)) return words[names.indexOf(name)] ?? '';
    return words[Number(/^(?:ARGUMENTS\[)?(\d+)\]?$/.exec(name)?.[1])];
  };
  const text = body.replace(/\$(?:\{(CLAUDE_\w+)\}|(ARGUMENTS(?:\[\d+\])?|\w+))/g, (whole, variable, name) => {
    if (variable) return variables[variable] ?? whole;
    const value = argumentFor(name);
    isPlaced ||= value !== undefined;
    return value ?? whole;
  });
  return given && !isPlaced ? `${text}\n\nARGUMENTS: ${given}` : text;
}

const NOT_RUN = '[not run; run it yourself if you need its output]';

/** Claude Code puts a command's output in its place. Here the agent has to run it, under the run's rules. */
const markCommands = (body: string): string =>
  body.replace(/(?<![\w`])!(`[^`\n]+`)/g, `$1 ${NOT_RUN}`).replace(/^([ \t]*)```!$/gm, `$1${NOT_RUN}\n$1\`\`\`sh`);

async function readImports(skill: Skill, inventory: Inventory): Promise<string[]> {
  const { source, folder, file, document } = skill;
  const folders = source.isHome ? [path.dirname(file)] : [path.dirname(file), folder, source.root];
  const texts: string[] = [];
  let room = LARGEST_KB * 1024;
  for (const written of findImports(document.body).filter((each) => !each.includes('$'))) {
    const fail = (error: unknown): undefined => inventory.fail(`@${written} in ${source.name(file)}`, error);
    const opened = await openImport(source, written, folders).catch(fail);
    room -= opened?.text.length ?? 0;
    if (opened && room < 0) fail(`A skill may import ${LARGEST_KB} KB.`);
    else if (opened) texts.push(`# ${written}\n\n${opened.text.trim()}`);
  }
  return texts;
}

export async function skillText(skill: Skill, given: string, sessionId: string, inventory: Inventory): Promise<string> {
  const { kind, name, file, document, source, folder } = skill;
  const variables = {
    CLAUDE_SKILL_DIR: path.dirname(file),
    CLAUDE_SESSION_ID: sessionId,
    ...(!source.isHome && { CLAUDE_PROJECT_DIR: folder }),
  };
  const body = fillIn(markCommands(document.body), given, document.list('arguments') ?? [], variables);
  const place = kind === 'skill' ? [`[That is the skill ${name}. Its own files are in ${path.dirname(file)} ]`] : [];
  return [body || skill.description, ...(await readImports(skill, inventory)), ...place].join('\n\n');
}
