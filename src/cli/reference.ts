import { type Command, type Option, type OptionKey, optionEntries } from '../settings/options.ts';
import { describeFlag, describeOption } from './help.ts';

const NAMES: Partial<Record<Command, string>> = { print: '-p', interactive: 'session' };

const INTRODUCTION = `# Options

<!-- Made from src/settings/options.ts. To update it: npx vitest run test/cli --update -->

"For" lists the commands that take the flag; "session" is the interactive one, and \`review\` takes all that \`-p\` does. "Also" gives the variable and the key in
\`settings.json\`, where there is one. [The command line](command-line.md) explains values and precedence.`;

function row(key: OptionKey, option: Option): string {
  const code = (text: string | false | undefined): string[] => (text ? [`\`${text}\``] : []);
  const cells = [
    code(option.commands.length > 0 && describeFlag(key, option)).join(''),
    describeOption(option),
    option.commands.map((command) => NAMES[command] ?? command).join(', '),
    [...code(option.variable), ...code(option.stored && key)].join(', '),
  ];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

/** The text of docs/options.md. */
export function optionReference(): string {
  const sections = [...new Set(optionEntries.map(([, { group }]) => group))].map((title) => {
    const rows = optionEntries.filter(([, { group }]) => group === title).map(([key, option]) => row(key, option));
    return [`## ${title}`, '', '| Flag | Meaning | For | Also |', '|---|---|---|---|', ...rows].join('\n');
  });
  return `${[INTRODUCTION, ...sections].join('\n\n')}\n`;
}
