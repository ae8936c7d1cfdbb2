// Enough of Make's syntax to tell which lines a target depends on. Make itself is never run, since reading a file can run code.
import path from 'node:path';

export interface MakeRule {
  targets: string[];
  prerequisites: string[];
  recipe: string[];
  /** The source of its prerequisites and recipe, with the conditions around them. */
  text: string[];
}

export interface Makefile {
  /** The rules for a target, pattern rules among them. */
  rulesFor(target: string): MakeRule[];
  /** The source of every assignment to a variable. */
  assignments(name: string): string[];
  /** Puts in the values of plain variables. */
  expand(text: string): string;
  defaultGoal: string | undefined;
  /** The lines that bear on every recipe. */
  settings: string[];
}

const ASSIGNMENT = /^(?:(?:export|override|private)\s+)*([^\s:=#]+?)\s*(:{1,3}=|[?+!]?=)\s*(.*)$/;
const DEFINE = /^(?:(?:export|override)\s+)*define\s+([^\s=:+?]+)/;
const RULE = /^((?:\$\([^)]*\)|\$(?!\()|[^:$])+?)\s*&?::?([^;]*)(?:;(.*))?$/;
const SETTING =
  /^((un)?export\b|(override\s+)?(SHELL|MAKE|(GNU)?MAKEFLAGS|\.SHELLFLAGS|\.RECIPEPREFIX|\.IGNORE|\.ONESHELL)\s*[:?+!=])/;
const REFERENCE = /\$[({]([\w.-]+)[)}]/g;
const LONGEST_VALUE = 100_000;

const wordsOf = (text: string): string[] => text.split(/\s+/).filter((word) => word && word !== '|');

/** The variables that a text refers to, for Make or for the shell. */
export function variablesIn(text: string): string[] {
  const references = /\$[({](?:(?:call|value)\s+)?([\w.-]+)[)}:,]|\$\$?(\w+)|\bifn?def\s+(\S+)/g;
  return [...text.matchAll(references)].map(([, braced, bare, tested]) => braced ?? bare ?? tested ?? '');
}

function fits(pattern: string, target: string): boolean {
  const [start = '', end] = pattern.split('%');
  return end === undefined ? pattern === target : target.startsWith(start) && target.endsWith(end);
}

export function parseMakefile(file: string, folder: string, readText: (file: string) => string | undefined): Makefile {
  const byTarget = new Map<string, MakeRule[]>();
  const sources = new Map<string, string[]>();
  const values = new Map<string, string>();
  const settings: string[] = [];
  const conditions: string[] = [];
  const included = new Set<string>();
  let rule: MakeRule | undefined;
  let defining: string | undefined;

  const inContext = (line: string): string => [...conditions, line].join('\n');
  const add = <Item>(lists: Map<string, Item[]>, key: string, item: Item): unknown =>
    lists.get(key)?.push(item) ?? lists.set(key, [item]);
  function expand(text: string): string {
    let result = text;
    for (let depth = 0; depth < 8; depth++) {
      let room = LONGEST_VALUE;
      result = result.replace(REFERENCE, (whole, name) => {
        const value = values.get(name) ?? (name === 'MAKE' ? 'make' : whole);
        room -= value.length;
        return room > 0 ? value : whole;
      });
    }
    return result;
  }

  function assign(name: string, operator: string, value: string, line: string): void {
    add(sources, name, inContext(line));
    if (operator === '+=') values.set(name, `${values.get(name) ?? ''} ${value}`);
    else if (operator !== '?=' || !values.has(name)) values.set(name, value);
  }

  function addRule(targets: string, needs: string, inline: string | undefined): void {
    const recipe = inline ? [inline] : [];
    const text = [inContext(`:${wordsOf(needs).join(' ')}`), ...recipe];
    rule = { targets: wordsOf(expand(targets)), prerequisites: wordsOf(expand(needs)), recipe, text };
    for (const target of rule.targets) add(byTarget, target, rule);
  }

  function readStatement(line: string): void {
    if (SETTING.test(line)) settings.push(inContext(line));
    const [, name, operator = '', value = ''] = ASSIGNMENT.exec(line) ?? [];
    const [, includes] = /^[-s]?include\s+(.*)/.exec(line) ?? [];
    const [, targets, needs = '', inline] = RULE.exec(line) ?? [];
    rule = undefined;
    defining = DEFINE.exec(line)?.[1];
    if (name) assign(name, operator, value, line);
    else if (includes) wordsOf(expand(includes)).forEach(readFile);
    else if (targets && !defining) addRule(targets, needs, inline);
  }

  function readLine(raw: string, line: string): void {
    if (rule && raw.startsWith('\t')) {
      rule.recipe.push(raw.trim());
      rule.text.push(inContext(raw.trim()));
    } else if (/^ifn?(eq|def)\b/.test(line)) conditions.push(line);
    else if (/^else\b/.test(line)) conditions.push(`${conditions.pop()} ${line}`);
    else if (/^endif\b/.test(line)) conditions.pop();
    else readStatement(line);
  }

  function readFile(name: string): void {
    const place = path.resolve(folder, name);
    // A compiler writes the .d files, and they change with the sources.
    if (included.has(place) || name.endsWith('.d')) return;
    included.add(place);
    for (const raw of (readText(place) ?? '').replace(/\\\n\s*/g, ' ').split('\n')) {
      const line = raw.replace(/(?<!\\)#.*/, '').trim();
      if (line === 'endef') defining = undefined;
      else if (defining) assign(defining, '+=', `${raw}\n`, raw);
      else if (line) readLine(raw, line);
    }
  }

  readFile(file);
  const patterns = [...byTarget.keys()].filter((target) => target.includes('%'));
  return {
    rulesFor(target: string): MakeRule[] {
      const own = byTarget.get(target) ?? [];
      if (own.some(({ recipe }) => recipe.length > 0)) return own;
      return [...own, ...patterns.filter((each) => fits(each, target)).flatMap((each) => byTarget.get(each) ?? [])];
    },
    assignments: (name) => sources.get(name) ?? [],
    expand,
    defaultGoal: values.get('.DEFAULT_GOAL') ?? [...byTarget.keys()].find((target) => !/^\.[^/]*$|%/.test(target)),
    settings,
  };
}
