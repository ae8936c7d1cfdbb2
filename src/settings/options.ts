// The one table of options. Flags, variables, settings.json, job files, help and the reference are all made from it.
import { SEVERITIES } from '../core/events.ts';
import { hostPattern } from './hosts.ts';
import {
  amount,
  anyText,
  commitId,
  count,
  duration,
  durationOrZero,
  filePath,
  type Kind,
  oneOf,
  onOff,
  orNone,
  shard,
  someOf,
  someText,
  tokenPrice,
  uuid,
} from './values.ts';

export const SUBCOMMANDS = [
  'review',
  'publish',
  'threads',
  'batch',
  'inspect',
  'clean',
  'doctor',
  'init',
  'completion',
] as const;
/** `print` is `-p`; `interactive` is the bare command. */
export type Command = 'print' | 'interactive' | (typeof SUBCOMMANDS)[number];

export interface Option<T = unknown> {
  kind: Kind<T>;
  group: string;
  help: string;
  /** The commands that take it as a flag, named as its key in kebab case. */
  commands: readonly Command[];
  /** As a user would write it. */
  default?: string;
  /** A list grows with each use of its flag. With `words` it also takes every word up to the next flag. */
  list?: 'repeated' | 'words';
  short?: string;
  variable?: string;
  /** Whether settings.json may hold it, under its key. */
  stored?: true;
}

const PRINT = ['print'] as const;
const AGENT = ['print', 'interactive'] as const;
const ALL_RUNS = ['print', 'interactive', 'batch'] as const;
const WITH_DOCTOR = [...ALL_RUNS, 'doctor'] as const;
const WITH_PROJECT = [...AGENT, 'doctor'] as const;
const REPORTING = ['print', 'batch', 'inspect'] as const;
const PUBLISH = ['publish'] as const;
const WITH_FORGE = ['publish', 'threads'] as const;
const FILE = filePath('FILE', 'input');
const OUTPUT = filePath('FILE', 'output');

// biome-ignore format: a table reads best at one row an option
export const OPTIONS = {
  print: { group: 'Input', kind: onOff, commands: PRINT, short: 'p', help: 'Run one job unattended and print the answer' },
  promptFile: { group: 'Input', kind: FILE, commands: PRINT, help: 'Read the prompt from a file' },
  inputFile: { group: 'Input', kind: FILE, commands: PRINT, list: 'repeated', help: 'Give the agent a file as data, not instructions' },
  stdin: { group: 'Input', kind: onOff, commands: PRINT, help: 'Insist on input from stdin; --no-stdin skips it' },
  systemPrompt: { group: 'Input', kind: anyText('TEXT'), commands: AGENT, help: 'Replace the system prompt' },
  systemPromptFile: { group: 'Input', kind: FILE, commands: AGENT, help: 'Replace the system prompt with a file' },
  appendSystemPrompt: { group: 'Input', kind: anyText('TEXT'), commands: AGENT, stored: true, help: 'Add to the system prompt' },
  appendSystemPromptFile: { group: 'Input', kind: FILE, commands: AGENT, help: 'Add a file to the system prompt' },
  instructionsFrom: { group: 'Input', kind: someText('REF|none'), commands: WITH_PROJECT, help: "Read the project's instructions, skills and deny rules from a git commit, or not at all" },
  bare: { group: 'Input', kind: onOff, commands: WITH_PROJECT, help: 'The same as --instructions-from none' },
  agent: { group: 'Input', kind: someText('NAME'), commands: AGENT, help: 'Make a named helper the main agent' },
  agents: { group: 'Input', kind: someText('JSON|FILE'), commands: WITH_PROJECT, help: 'More named helpers' },
  disableSlashCommands: { group: 'Input', kind: onOff, commands: AGENT, help: 'Load no skills and no commands' },
  settings: { group: 'Input', kind: someText('JSON|FILE'), commands: WITH_PROJECT, help: 'Trust these settings, permissions and hooks' },
  settingSources: { group: 'Input', kind: someOf('LIST', ['user', 'project', 'local']), commands: WITH_PROJECT, default: 'user,project,local', help: "Whose files are read: the home's, the checkout's, and its local ones" },
  dotenv: { group: 'Input', kind: FILE, commands: WITH_DOCTOR, help: 'Read variables from an env file' },
  resume: { group: 'Input', kind: someText('RUN'), commands: AGENT, short: 'r', help: 'Carry on the conversation of a run' },
  continue: { group: 'Input', kind: onOff, commands: AGENT, short: 'c', help: 'Carry on the latest conversation in this folder' },
  sessionId: { group: 'Input', kind: uuid, commands: AGENT, help: 'The ID of the new run' },
  sessionPersistence: { group: 'Input', kind: onOff, commands: PRINT, help: 'With --no-session-persistence, the run cannot be carried on' },

  model: { group: 'Model', kind: someText('PROVIDER/ID'), commands: WITH_DOCTOR, variable: 'BOLDCREATE_MODEL', stored: true, help: 'The model; by default, the everyday model of the key that is set' },
  fallbackModel: { group: 'Model', kind: someText('PROVIDER/ID'), commands: AGENT, stored: true, help: 'Takes over when the model stays unavailable, or refuses' },
  effort: { group: 'Model', kind: oneOf('LEVEL', ['low', 'medium', 'high', 'xhigh', 'max']), commands: AGENT, stored: true, help: 'How hard the model thinks' },
  contextWindow: { group: 'Model', kind: count, commands: AGENT, stored: true, help: 'The context window in tokens, where it cannot be learnt' },
  price: { group: 'Model', kind: tokenPrice, commands: WITH_DOCTOR, stored: true, help: "The model's price, in dollars for a million tokens; a third number prices cache reads" },
  keepHistory: { group: 'Model', kind: onOff, commands: AGENT, stored: true, help: 'Never clear old tool results to save tokens' },
  replay: { group: 'Model', kind: someText('RUN'), commands: AGENT, help: "Serve a finished run's replies in place of a model; tools run for real" },

  mode: { group: 'Approvals', kind: oneOf('MODE', ['ask', 'auto']), commands: ALL_RUNS, stored: true, default: 'ask', help: 'auto approves all that no rule denies' },
  allowedTools: { group: 'Approvals', kind: anyText('RULE...'), commands: AGENT, list: 'words', stored: true, help: 'Calls that need no approval, such as Edit or "Bash(npm test:*)"' },
  disallowedTools: { group: 'Approvals', kind: anyText('RULE...'), commands: AGENT, list: 'words', stored: true, help: 'Calls that are refused in every mode' },
  tools: { group: 'Approvals', kind: anyText('NAME...'), commands: AGENT, list: 'words', help: 'Offer only these tools' },
  addDir: { group: 'Approvals', kind: filePath('DIR', 'input'), commands: AGENT, list: 'words', help: 'Treat more folders like the working folder' },
  permissionMode: { group: 'Approvals', kind: oneOf('MODE', ['default', 'manual', 'dontAsk', 'plan', 'acceptEdits', 'auto', 'bypassPermissions']), commands: AGENT, help: "Claude Code's modes, mapped to --mode and rules" },
  dangerouslySkipPermissions: { group: 'Approvals', kind: onOff, commands: AGENT, help: 'The same as --mode auto' },
  unlisted: { group: 'Approvals', kind: oneOf('HOW', ['sandbox', 'refuse']), commands: ['print', 'batch', 'doctor'], variable: 'BOLDCREATE_UNLISTED', stored: true, default: 'sandbox', help: 'Run commands that no rule covers in a read-only sandbox, or refuse them' },
  allowHost: { group: 'Approvals', kind: hostPattern, commands: AGENT, list: 'repeated', stored: true, help: 'A host that sandboxed commands and WebFetch may reach, such as *.example.com' },
  sandbox: { group: 'Approvals', kind: onOff, commands: WITH_DOCTOR, stored: true, help: 'Confine commands and file tools: no network, no writes outside the folder' },
  sandboxNetwork: { group: 'Approvals', kind: onOff, commands: AGENT, stored: true, help: 'Allow the network in the sandbox' },
  passEnv: { group: 'Approvals', kind: someText('NAME...'), commands: AGENT, list: 'words', help: 'Identity tokens that commands may have, and in the sandbox any secret variable' },
  mcpConfig: { group: 'Approvals', kind: someText('FILE...'), commands: AGENT, list: 'words', help: 'Offer the tools of the MCP servers in an mcpServers file' },
  strictMcpConfig: { group: 'Approvals', kind: onOff, commands: AGENT, help: 'Changes nothing: only --mcp-config ever starts a server' },

  verify: { group: 'Checks', kind: someText('COMMAND'), commands: ['print', 'init'], list: 'repeated', help: 'Must pass after the answer; a failure goes back to the agent' },
  expect: { group: 'Checks', kind: someText('TEXT'), commands: PRINT, list: 'repeated', help: 'Must hold after the answer, as a second agent judges it' },
  expectModel: { group: 'Checks', kind: someText('PROVIDER/ID'), commands: PRINT, stored: true, help: 'The model that judges --expect' },
  verifyAttempts: { group: 'Checks', kind: count, commands: PRINT, default: '3', help: 'How many times the checks may run' },
  verifyTimeout: { group: 'Checks', kind: orNone(duration), commands: PRINT, default: '30m', help: 'The time limit of one --verify command' },
  protect: { group: 'Checks', kind: someText('GLOB'), commands: ['print', 'init'], list: 'repeated', help: 'Paths that the run must not change' },
  patch: { group: 'Checks', kind: OUTPUT, commands: PRINT, help: 'Write what the run changed, for git apply' },
  jsonSchema: { group: 'Checks', kind: someText('JSON|FILE'), commands: PRINT, help: 'The answer is JSON that fits this schema' },
  findings: { group: 'Checks', kind: onOff, commands: PRINT, help: 'Let the agent report findings' },
  failOn: { group: 'Checks', kind: oneOf('SEVERITY', SEVERITIES), commands: PRINT, help: 'Fail on a finding at or above this severity' },
  baseline: { group: 'Checks', kind: someText('RUN|FILE'), commands: PRINT, list: 'repeated', help: 'Accepted findings, which are reported and do not fail the run' },

  timeout: { group: 'Limits', kind: orNone(duration), commands: PRINT, stored: true, default: '2h', help: 'The wall-clock limit of the whole run' },
  maxTurns: { group: 'Limits', kind: orNone(count), commands: AGENT, stored: true, help: 'Model turns for each agent (500 in print mode)' },
  maxBudgetUsd: { group: 'Limits', kind: orNone(amount), commands: ALL_RUNS, stored: true, help: 'Dollars for all agents together (25 in print mode)' },
  maxTotalTokens: { group: 'Limits', kind: orNone(count), commands: AGENT, stored: true, help: 'Tokens for all agents together' },
  lock: { group: 'Limits', kind: someText('NAME'), commands: ['print', 'batch'], help: 'Exit 75 at once if a live run holds this name' },
  commandTimeout: { group: 'Limits', kind: duration, commands: AGENT, variable: 'BOLDCREATE_COMMAND_TIMEOUT', stored: true, default: '120', help: 'How long a command runs before it moves to the background' },
  backgroundWait: { group: 'Limits', kind: durationOrZero, commands: PRINT, variable: 'BOLDCREATE_BACKGROUND_WAIT', stored: true, default: '600', help: 'How long print mode waits for helpers, in all; 0 is no wait' },
  maxHelpers: { group: 'Limits', kind: count, commands: [], variable: 'BOLDCREATE_MAX_HELPERS', stored: true, default: '8', help: 'Helpers at work at once; more queue' },
  maxLogMb: { group: 'Limits', kind: amount, commands: [], variable: 'BOLDCREATE_MAX_LOG_MB', stored: true, default: '1024', help: 'The log size at which a task is stopped as failed' },
  streamTimeout: { group: 'Limits', kind: duration, commands: [], variable: 'BOLDCREATE_STREAM_TIMEOUT', stored: true, default: '300', help: 'The silence after which a model stream is retried' },
  mcpStartTimeout: { group: 'Limits', kind: duration, commands: [], variable: 'BOLDCREATE_MCP_START_TIMEOUT', stored: true, default: '30', help: 'How long an MCP server may take to start and list its tools' },
  backgroundAutoContinue: { group: 'Limits', kind: onOff, commands: [], stored: true, default: 'true', help: 'Whether a notice starts a model turn' },

  outputFormat: { group: 'Output', kind: oneOf('FORMAT', ['text', 'json', 'stream-json']), commands: REPORTING, default: 'text', help: 'What goes to stdout' },
  includePartialMessages: { group: 'Output', kind: onOff, commands: PRINT, help: "Add each reply's stream_event lines to stream-json" },
  outputDir: { group: 'Output', kind: filePath('DIR', 'output'), commands: [...ALL_RUNS, 'inspect'], help: 'Export all evidence, masked, with an HTML report' },
  junit: { group: 'Output', kind: OUTPUT, commands: [...ALL_RUNS, 'inspect'], help: 'Also write the JUnit report here' },
  sarif: { group: 'Output', kind: OUTPUT, commands: PRINT, help: 'Write findings as SARIF' },
  codeQuality: { group: 'Output', kind: OUTPUT, commands: PRINT, help: 'Write findings as GitLab Code Quality' },
  verbose: { group: 'Output', kind: onOff, commands: REPORTING, help: 'Say more' },
  quiet: { group: 'Output', kind: onOff, commands: ['print', 'batch'], short: 'q', help: 'Say nothing on stderr unless the run falls short' },

  base: { group: 'Review', kind: someText('REF'), commands: ['review', 'publish'], help: "What to compare with, or to open a pull request against; by default it is worked out" },
  head: { group: 'Review', kind: someText('REF'), commands: ['review'], help: 'Review this commit as data, without checking it out' },
  exclude: { group: 'Review', kind: someText('GLOB'), commands: ['review'], list: 'repeated', help: "Leave these paths out of the review; from the repository's root" },

  comment: { group: 'Publishing', kind: onOff, commands: PUBLISH, help: 'Keep one comment up to date' },
  review: { group: 'Publishing', kind: onOff, commands: PUBLISH, help: 'Post new findings as inline comments, and mark fixed ones' },
  pullRequest: { group: 'Publishing', kind: onOff, commands: PUBLISH, help: "Propose a green run's patch, on one branch for each job" },
  push: { group: 'Publishing', kind: onOff, commands: PUBLISH, help: "Add a green run's patch to the pull request's own branch" },
  issue: { group: 'Publishing', kind: onOff, commands: PUBLISH, help: 'Keep one issue with the findings, and close it when none is left' },
  number: { group: 'Publishing', kind: count, commands: WITH_FORGE, help: "The pull request or issue; by default that of the CI's event" },
  key: { group: 'Publishing', kind: someText('NAME'), commands: WITH_FORGE, help: 'Tells jobs apart where the CI does not, as in a matrix or under cron' },
  commit: { group: 'Publishing', kind: commitId, commands: PUBLISH, help: "The pull request's head when the run began; by default the event's, or the run's own" },
  allowCiChanges: { group: 'Publishing', kind: onOff, commands: PUBLISH, help: "Let the patch change CI's own files" },
  dryRun: { group: 'Publishing', kind: onOff, commands: PUBLISH, help: 'Show what would be written, and write nothing' },

  concurrency: { group: 'Batch', kind: count, commands: ['batch'], default: '4', help: 'Jobs at work at once' },
  shard: { group: 'Batch', kind: shard, commands: ['batch'], help: 'Take one share of the jobs' },
  skipDone: { group: 'Batch', kind: onOff, commands: ['batch'], help: 'Skip jobs that already succeeded in --output-dir' },

  source: { group: 'Setting up', kind: someText('OWNER/REPO@REF'), commands: ['init'], help: 'The copy of BoldCreate that CI is to run, and its tag or commit' },
  install: { group: 'Setting up', kind: someText('COMMAND'), commands: ['init'], help: "Installs the project's dependencies for a fix job" },

  check: { group: 'Stored runs', kind: onOff, commands: ['inspect'], help: 'Exit 0 only if everything succeeded' },
  olderThan: { group: 'Stored runs', kind: durationOrZero, commands: ['clean'], help: 'Delete workspaces that have been idle this long' },
} as const satisfies Record<string, Option>;

export type OptionKey = keyof typeof OPTIONS;

type ValueOf<O> = O extends { kind: Kind<infer T> }
  ? O extends { list: string }
    ? T[] | undefined
    : O extends { default: string }
      ? T
      : T | undefined
  : never;

/** Durations are in milliseconds, paths are absolute, outputs are pinned, and a lifted limit is Infinity. */
export type OptionValues = { -readonly [Key in OptionKey]: ValueOf<(typeof OPTIONS)[Key]> };

export const optionEntries = Object.entries(OPTIONS) as [OptionKey, Option][];

/** `review` also takes all of print mode's flags. */
export function isFlagOf(command: Command, { commands }: Option): boolean {
  return commands.includes(command) || (command === 'review' && commands.includes('print'));
}

export function flagName(key: OptionKey): string {
  return key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}
