// The programs that a shell command calls, as far as that can be read from its text.
import path from 'node:path';
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode, type Word } from 'unbash';
import { statOf } from '../../disk/real-path.ts';
import { expandWord } from '../../safety/commands/words.ts';
import type { Part, PartReader } from './parts.ts';

export interface Call {
  /** The program and its arguments. */
  words: string[];
  cwd: string;
}

/** What the guards of one program need in order to follow it into the commands that it runs in turn. */
export interface Tracer {
  reader: PartReader;
  /** False if the part was guarded already. */
  guard(part: Part): boolean;
  follow(command: string, cwd: string): void;
}

const WRAPPER = /^(env|timeout|nice|nohup|time|command|exec|sudo|stdbuf|xvfb-run|cross-env|npx|bunx|corepack|c8|nyc)$/;
const ENVIRONMENT_RUNNER = /^(uv|poetry|pipenv|pdm|hatch|bundle) (run|exec)$/;
/** A flag, a duration, a signal or a variable. */
const WRAPPER_ARGUMENT = /^(-|[\d.]+[smhd]?$|[A-Z_]+$|\w+=)/;
const OWN_FOLDER = /\$\(dirname\s+(--\s+)?"?\$(0|\{0\}|\{?BASH_SOURCE(\[0\])?\}?)"?\)/g;

function unwrap({ words, cwd }: Call): Call {
  const length = ENVIRONMENT_RUNNER.test(words.slice(0, 2).join(' ')) ? 2 : 1;
  if (length === 1 && !WRAPPER.test(path.basename(words[0] ?? ''))) return { words, cwd };
  if (words[0] === 'env' && words[1] === '-C') {
    return unwrap({ words: ['env', ...words.slice(3)], cwd: path.resolve(cwd, words[2] ?? '') });
  }
  const program = words.findIndex((word, at) => at >= length && !WRAPPER_ARGUMENT.test(word));
  return unwrap({ words: program === -1 ? [] : words.slice(program), cwd });
}

/** Splits arguments into the values of `flags`, which is a pattern of their names, and the words that are no flags. */
export function splitFlags(args: string[], flags: RegExp): { values: [string, string][]; operands: string[] } {
  const values: [string, string][] = [];
  const operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? '';
    const [, name, joined] = /^(--[^=]+|-[^-])=?(.*)$/s.exec(word) ?? [];
    if (!word.startsWith('-')) operands.push(word);
    else if (name && flags.test(name)) values.push([name, joined || (args[++at] ?? '')]);
  }
  return { values, operands };
}

/** `script` is the file that holds the command, which may change to its own folder. */
export function findCalls(command: string, start: string, env: [string, string][], script?: string): Call[] {
  const calls: Call[] = [];
  const variables = new Map(env);
  let cwd = start;
  const expand = (word: Word): string[] => expandWord(word, { cwd, variables }).map(({ value }) => value);

  function changeFolder(target: string): void {
    const folder = path.resolve(cwd, target);
    if (['-', 'popd'].includes(target)) cwd = start;
    // A folder that cannot be worked out is most often the one that the command is in already.
    else if (statOf(folder)?.isDirectory() || !/[$`]/.test(target)) cwd = folder;
  }

  function noteCommand({ prefix, name, args, redirects }: Command): void {
    for (const each of [...prefix, ...args]) {
      if (each.type === 'Assignment' && each.value.type === 'Word')
        variables.set(each.name, expand(each.value).join(' '));
    }
    if (!name) return;
    const words = [name, ...args].flatMap((word) => (word.type === 'Word' ? expand(word) : word.text));
    const input = redirects.find((each): each is Redirect => each.operator === '<')?.target;
    if (words.length === 1 && input) words.push(...expand(input));
    if (/^(cd|pushd|popd)$/.test(name.value)) changeFolder(words.at(-1) ?? '');
    else calls.push(unwrap({ words, cwd }));
  }

  function visit(node: SyntaxNode): void {
    const outer = cwd;
    forEachChild(node, visit);
    if (node.type === 'Subshell' || node.type === 'CommandExpansion') cwd = outer;
    if (node.type === 'Command') noteCommand(node);
  }

  const own = script && (path.relative(start, path.dirname(script)) || '.');
  visit(parse(own ? command.replace(OWN_FOLDER, () => own) : command));
  return calls;
}
