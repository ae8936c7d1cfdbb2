const SLASH_COMMANDS = {
  '/tasks': 'List commands and helpers; approve, reject or stop one',
  '/mode': 'Show the approval mode, or set it: /mode ask, /mode auto',
  '/help': 'Show the commands and keys',
  '/exit': 'Stop every task and leave',
};

const KEYS = {
  Enter: 'Send; while the agent works, send when it has finished',
  'Alt+Enter': 'Start a new line, as does \\ before Enter',
  'Up, Down': 'Go through earlier messages',
  'y, n': 'Then Enter: answer the call that waits for approval',
  Esc: 'Stop the agent and its command; background tasks go on',
  'Alt+M': 'Switch between ask and auto; auto approves what waits',
  'Ctrl+C': 'Clear the message or, with none, stop every task and leave',
  'Ctrl+D': 'With no message, stop every task and leave',
};

export const describeRow = ([name, text]: [string, string]): string => `${name.padEnd(11)}${text}`;

const HELP_ROWS = Object.entries({ ...SLASH_COMMANDS, ...KEYS }).map(describeRow);
export const HELP = ['Commands and keys', ...HELP_ROWS].join('\n');

/** A message that starts with a path, such as /etc/hosts, is no command. */
export function parseCommand(message: string): { name: string; argument: string } | undefined {
  const [, name, argument = ''] = /^(\/[a-z]*)(?: +(\S+))?$/.exec(message.trim().toLowerCase()) ?? [];
  return name === undefined ? undefined : { name, argument };
}

export const isOwnCommand = (name: string): boolean => name in SLASH_COMMANDS;

export function commandsStartingWith(text: string): [string, string][] {
  return text.startsWith('/') ? Object.entries(SLASH_COMMANDS).filter(([name]) => name.startsWith(text)) : [];
}

/** The first command that starts with the text, or else the text as it is. */
export function completeCommand(text: string): string {
  const [name] = commandsStartingWith(text)[0] ?? [text];
  return name;
}
