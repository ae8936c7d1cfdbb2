import path from 'node:path';
import { entriesOf } from '../../disk/real-path.ts';
import { type Call, splitFlags, type Tracer } from './calls.ts';
import { type Makefile, variablesIn } from './makefile.ts';
import type { Part } from './parts.ts';

/** In the order in which Make looks for them. */
const NAMES = ['GNUmakefile', 'makefile', 'Makefile'];

export function guardMakeCall({ words, cwd }: Call, tracer: Tracer): void {
  const { values, operands } = splitFlags(words.slice(1), /^(-[CfIoW]|--(directory|file|makefile))$/);
  const valuesOf = (flag: RegExp): string[] => values.filter(([name]) => flag.test(name)).map(([, value]) => value);
  const folder = path.resolve(cwd, ...valuesOf(/^(-C|--directory)$/));
  const given = valuesOf(/^(-f|--(make)?file)$/);
  const goals = operands.filter((word) => !/=|^[\d.]+$|^\$/.test(word));
  for (const name of given) guardGoals(path.resolve(folder, name), folder, goals, tracer);
  const present = entriesOf(folder).map(({ name }) => name);
  const usual = given.length === 0 && NAMES.find((name) => present.includes(name));
  if (!usual || !guardGoals(path.join(folder, usual), folder, goals, tracer)) return;
  for (const earlier of NAMES.slice(0, NAMES.indexOf(usual))) {
    const file = path.join(folder, earlier);
    // Where case makes no difference, `makefile` is the Makefile itself.
    if (tracer.reader.text(file) === undefined) tracer.guard({ file, kind: 'file' });
  }
}

/** A line of a recipe, as the shell gets it. */
function toCommand(line: string, makefile: Makefile): string {
  const expanded = makefile.expand(line).replace(/^[\s@+-]+/, '');
  return expanded.replace(/\$[({]CURDIR[)}]/g, '.').replaceAll('$$', '$');
}

/** False if the file has none of the goals. */
function guardGoals(file: string, folder: string, goals: string[], tracer: Tracer): boolean {
  const makefile = tracer.reader.makefile(file, folder);
  const guard = (kind: Part['kind'], name?: string): boolean => tracer.guard({ file, folder, kind, name });
  const exists = (target: string): boolean => makefile.rulesFor(target).length > 0;
  const targets = (goals.length > 0 ? goals : [makefile.defaultGoal ?? '']).filter(exists);
  if (targets.length === 0) return false;
  guard('make');
  if (goals.length === 0) guard('goal');
  const texts = [...makefile.settings];
  // Both loops also come to what they add.
  for (const target of targets) {
    if (!guard('target', target)) continue;
    if (tracer.reader.hash({ file, folder, kind: 'phony', name: target })) guard('phony', target);
    const rules = makefile.rulesFor(target);
    targets.push(...rules.flatMap(({ prerequisites }) => prerequisites).filter(exists));
    texts.push(...rules.flatMap(({ text }) => text));
    for (const line of rules.flatMap(({ recipe }) => recipe)) tracer.follow(toCommand(line, makefile), folder);
  }
  for (const text of texts) {
    texts.push(
      ...variablesIn(text)
        .filter((name) => guard('variable', name))
        .flatMap(makefile.assignments),
    );
  }
  return true;
}
