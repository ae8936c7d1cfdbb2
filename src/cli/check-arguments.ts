import { UsageError } from '../core/errors.ts';
import type { Arguments } from '../settings/arguments.ts';
import {
  type Command,
  flagName,
  isFlagOf,
  OPTIONS,
  type Option,
  type OptionKey,
  optionEntries,
} from '../settings/options.ts';

const MOST_WORDS: Record<Command, number> = {
  print: 1,
  review: 1,
  interactive: 1,
  publish: 1,
  threads: 0,
  batch: 1,
  inspect: Infinity,
  clean: 0,
  doctor: 0,
  init: 2,
  completion: 1,
};

function nameCommand(command: Command): string {
  if (command === 'interactive') return 'the interactive session';
  return `boldcreate ${command === 'print' ? '-p' : command}`;
}

async function describeUnknown(flag: string, command: Command): Promise<string> {
  const { closestName } = await import('../settings/closest-name.ts');
  const names = optionEntries.filter(([, option]) => isFlagOf(command, option)).map(([key]) => flagName(key));
  const closest = closestName(flag.replace(/^-+/, ''), names);
  return `There is no flag ${flag}. ${closest ? `Did you mean --${closest}?` : 'See boldcreate --help.'}`;
}

export async function checkArguments({ command, flags, words, unknown, empty }: Arguments): Promise<void> {
  if (unknown[0]) throw new UsageError(await describeUnknown(unknown[0], command));
  if (empty[0]) throw new UsageError(`--${flagName(empty[0])} needs a value: ${OPTIONS[empty[0]].kind.placeholder}.`);
  for (const key of Object.keys(flags) as OptionKey[]) {
    const { commands }: Option = OPTIONS[key];
    if (isFlagOf(command, OPTIONS[key])) continue;
    const others = commands.map(nameCommand).join(', ');
    throw new UsageError(`--${flagName(key)} is not for ${nameCommand(command)}. It goes with: ${others}.`);
  }
  const extra = words[MOST_WORDS[command]];
  if (extra === undefined) return;
  const hint =
    command === 'print' || command === 'review' || command === 'interactive'
      ? 'Put the prompt, and any value with spaces, in quotes.'
      : `See boldcreate ${command} --help.`;
  throw new UsageError(`Unexpected argument ${JSON.stringify(extra)}. ${hint}`);
}
