import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { pin } from '../disk/output-file.ts';
import { parseArguments } from '../settings/arguments.ts';
import type { OptionKey } from '../settings/options.ts';
import { PATCH_FILE } from '../workspace/workspace.ts';
import { type InputName, type Inputs, isOn } from './inputs.ts';
import { splitLines, splitWords } from './words.ts';

/** The command line that the inputs stand for. */
export interface CommandLine {
  command: '-p' | 'review';
  cwd: string;
  flags: string[];
  /** The last value of a flag, whether an input or `args` gave it. */
  given(key: OptionKey): string | undefined;
  /** The same, for a path that is written. */
  place(key: OptionKey): string | undefined;
}

// biome-ignore format: one row for each group of inputs
const SAME_AS_FLAG = [
  'prompt-file', 'model', 'mode', 'json-schema', 'fail-on',
  'timeout', 'background-wait', 'command-timeout',
] as const;
const ONE_A_LINE = ['input-file', 'allowed-tools', 'verify', 'expect', 'protect', 'baseline'] as const;
/** Where `true` puts them, in the output folder. */
const USUAL_FILES = { patch: PATCH_FILE, sarif: 'findings.sarif' };

/** Texts go by file: a command line has a limit, and every process can read it. */
function textFlags(inputs: Inputs, folder: string): string[] {
  const count = [inputs.prompt.trim(), inputs['prompt-file']].filter(Boolean).length;
  if (count === 2 || (count === 0 && !isOn(inputs, 'review'))) {
    throw new UsageError(`Give the input prompt or the input prompt-file${inputs['prompt-file'] && ', not both'}.`);
  }
  return (['prompt', 'input'] as const)
    .filter((name) => inputs[name].trim())
    .map((name) => {
      const file = path.join(folder, `${name}.txt`);
      fs.writeFileSync(file, inputs[name]);
      return `--${name}-file=${file}`;
    });
}

export function workingFolder(inputs: Inputs): string {
  const cwd = path.resolve(inputs['working-directory']);
  if (fs.existsSync(cwd) && fs.statSync(cwd).isDirectory()) return cwd;
  throw new UsageError(`The working-directory ${cwd} is no folder. Is the repository checked out before this step?`);
}

/**
 * `folder` is private to this use of the Action, and `outputDir` stands unless `args` name another.
 * `forgeFlags` give the run what was read from the forge.
 */
export function toCommandLine(
  inputs: Inputs,
  folder: string,
  outputDir: string,
  forgeFlags: string[] = [],
): CommandLine {
  const cwd = workingFolder(inputs);
  const args = splitWords(inputs.args);
  if (args.includes('--')) {
    throw new UsageError('The input args takes flags only. Remove the --, and use the input prompt.');
  }
  const flag = (name: InputName, value: string): string[] => (value ? [`--${name}=${value}`] : []);
  const fileFlag = (name: keyof typeof USUAL_FILES): string[] => {
    if (/^false$/i.test(inputs[name])) return [];
    const usual = path.join(parseArguments(args).flags.outputDir?.at(-1) ?? outputDir, USUAL_FILES[name]);
    return flag(name, /^true$/i.test(inputs[name]) ? usual : inputs[name]);
  };
  const flags = [
    ...ONE_A_LINE.flatMap((name) => splitLines(inputs[name]).flatMap((line) => flag(name, line))),
    ...SAME_AS_FLAG.flatMap((name) => flag(name, inputs[name])),
    ...fileFlag('patch'),
    ...fileFlag('sarif'),
    ...textFlags(inputs, folder),
    `--output-dir=${outputDir}`,
    ...forgeFlags,
    ...args,
  ];
  const parsed = parseArguments(['-p', ...flags]).flags;
  const given = (key: OptionKey): string | undefined => parsed[key]?.at(-1);
  const command = isOn(inputs, 'review') ? 'review' : '-p';
  return { command, cwd, flags, given, place: (key) => given(key) && pin(path.resolve(cwd, given(key) ?? '')) };
}
