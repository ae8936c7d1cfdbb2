// From a --verify command to the parts of files that define it.
import path from 'node:path';
import { readSmallFile } from '../../disk/checkout.ts';
import type { Settings } from '../../settings/settings.ts';
import { type Call, findCalls, splitFlags, type Tracer } from './calls.ts';
import { guardMakeCall } from './make-targets.ts';
import { guardNamedScripts, guardPackageCall, guardWorkspaceScripts } from './package-scripts.ts';
import { type Guard, type Part, PartReader } from './parts.ts';

const SHELL = /^((ba|da|z|k|a)?sh|source|\.)$/;
const SHEBANG = /^\uFEFF?#!.*\b(ba|da|z|k|a)?sh\b/;

const operandsOf = ({ words }: Call): string[] => words.slice(1).filter((word) => !word.startsWith('-'));

function guardNodeCall({ words, cwd }: Call, tracer: Tracer): void {
  const names = splitFlags(words, /^--run$/).values.map(([, value]) => value);
  if (names.length > 0) guardNamedScripts(names, cwd, tracer);
}

function guardConcurrent(call: Call, tracer: Tracer): void {
  for (const each of operandsOf(call)) tracer.follow(each.replace(/^(npm|pnpm|yarn|bun):/, 'run-s '), call.cwd);
}

/** The programs that run what a package.json or a Makefile defines. */
const RUNNERS: [names: RegExp, guard: (call: Call, tracer: Tracer, name: string) => void][] = [
  [/^(npm|pnpm|yarn|bun)$/, (call, tracer, name): void => guardPackageCall(name, call, tracer)],
  [/^g?make$/, guardMakeCall],
  [/^(npm-run-all2?|run-[sp])$/, (call, tracer): void => guardNamedScripts(operandsOf(call), call.cwd, tracer)],
  [/^(turbo|lerna)$/, (call, tracer): void => guardWorkspaceScripts(operandsOf(call), call.cwd, tracer)],
  [/^node$/, guardNodeCall],
  [/^concurrently$/, guardConcurrent],
];

function isShellScript(file: string): boolean {
  if (file.split(path.sep).includes('node_modules')) return false;
  const text = readSmallFile(file)?.toString() ?? '';
  // The shell itself runs a text file that names no interpreter.
  return SHEBANG.test(text) || /\.(ba|z|k)?sh$/.test(file) || (text !== '' && !/^#!|\0/.test(text));
}

/** The guards of one command, with the files as they are now. */
export function traceCommand(command: string, { cwd, env }: Settings): Guard[] {
  const reader = new PartReader();
  const guards = new Map<string, Guard>();
  const variables = Object.entries({ ...env }).flatMap(([name, value]): [string, string][] =>
    value ? [[name, value]] : [],
  );
  const tracer: Tracer = { reader, guard, follow };

  function guard(part: Part): boolean {
    const key = JSON.stringify([part.file, part.kind, part.name, part.folder]);
    if (guards.has(key)) return false;
    guards.set(key, { ...part, hash: reader.hash(part) });
    return true;
  }

  function guardShellScript(file: string, folder: string): void {
    const text = reader.text(file);
    if (text !== undefined && guard({ file, kind: 'file' })) follow(text, folder, file);
  }

  function guardShellCall({ words, cwd: folder }: Call, script?: string): void {
    const at = words.findIndex((word, at) => at > 0 && !/^[-+]/.test(word) && !/^[-+]\w*o$/i.test(words[at - 1] ?? ''));
    const [flags, operand] = [words.slice(1, at), words[at]];
    // With -n the script is what is checked, not the check.
    if (!operand || flags.some((flag) => /^-\w*n/.test(flag))) return;
    if (flags.some((flag) => /^-\w*c/.test(flag))) follow(operand, folder, script);
    else if (!script) guardShellScript(path.resolve(folder, operand), folder);
  }

  /** The shell scripts that a `script` calls stay free: they are as likely to be the code under test. */
  function guardCall(call: Call, script?: string): void {
    const [program = ''] = call.words;
    const file = path.resolve(call.cwd, program);
    const name = path.basename(program).replace(/(?<=.)@.*/, '');
    const runner = RUNNERS.find(([names]) => names.test(name));
    if (SHELL.test(name)) guardShellCall(call, script);
    else if (runner) runner[1](call, tracer, name);
    else if (!script && program.includes('/') && isShellScript(file)) guardShellScript(file, call.cwd);
  }

  function follow(text: string, start: string, script?: string): void {
    for (const call of findCalls(text, start, variables, script)) guardCall(call, script);
  }

  follow(command, cwd);
  return [...guards.values()];
}
