import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { pin } from '../disk/output-file.ts';
import { expandHome, userHomeOf } from '../disk/real-path.ts';
import { readEnvFile } from './env-file.ts';
import type { Hook } from './hooks.ts';
import { flagName, type Option, type OptionKey, type OptionValues, optionEntries } from './options.ts';
import { readStoredSettings } from './stored-settings.ts';
import { describeFileError, readUserFile } from './user-files.ts';

export type Environment = Record<string, string | undefined>;

/** Options as a user wrote them, one text for each use. */
export type RawOptions = Partial<Record<OptionKey, string[]>>;

/** Where a run is started: by the command, its process's own folder and variables. */
export interface Host {
  cwd: string;
  env: Environment;
}

export interface Settings extends OptionValues {
  /** The real path of the working folder. */
  cwd: string;
  /** What `~` stands for. */
  userHome: string;
  /** BOLDCREATE_HOME, which may not exist yet. */
  home: string;
  isDefaultHome: boolean;
  /** The host's variables over those of the env files. It holds the model keys. */
  env: Environment;
  /** The env files that were read, which hold secrets even where the environment overrides them. */
  envFiles: Environment[];
  /** For a batch's job, the folder that it has a copy of. The copy lacks ignored files, whose secrets are still in reach. */
  origin?: string;
  /** Warnings on the files that were read before the start, which the run tells once it has started. */
  warnings: string[];
  hooks: Hook[];
}

/** `source` is the flag, variable or key as the user knows it. */
export function parseOption({ kind, list }: Option, texts: string[], source: string, cwd: string = path.sep): unknown {
  const values = texts.map((text) => {
    const value = kind.parse(text);
    if (value === undefined) throw new UsageError(`${source} must be ${kind.expects}, not ${JSON.stringify(text)}.`);
    if (!kind.path) return value;
    return kind.path === 'output' ? pin(path.resolve(cwd, text)) : path.resolve(cwd, text);
  });
  return list ? values : values.at(-1);
}

/** An empty variable counts as unset, since CI writes unset secrets so. Earlier layers win. */
function mergeEnvironments(layers: Environment[]): Environment {
  const merged: Environment = {};
  for (const layer of layers) for (const [name, value] of Object.entries(layer)) merged[name] ||= value;
  return merged;
}

/** Claude Code's permission flags, in our terms. An explicit --mode stands. */
function mapPermissionFlags(values: OptionValues, flags: RawOptions): void {
  const { permissionMode, dangerouslySkipPermissions } = values;
  const isBypassed = dangerouslySkipPermissions || permissionMode === 'bypassPermissions';
  if (!flags.mode && (isBypassed || permissionMode)) values.mode = isBypassed ? 'auto' : 'ask';
  // Claude Code's `auto` has a model judge each command, which is far less than our `auto` allows.
  if (permissionMode === 'acceptEdits' || permissionMode === 'auto')
    values.allowedTools = [...(values.allowedTools ?? []), 'Edit', 'Write'];
}

/** The mode in Claude Code's terms, as hooks and `stream-json` tell it. */
export function permissionModeOf({ mode, permissionMode }: Settings): string {
  if (mode === 'auto') return 'bypassPermissions';
  return permissionMode === undefined || permissionMode === 'bypassPermissions' ? 'default' : permissionMode;
}

function findWorkingFolder(cwd: string): string {
  try {
    return fs.realpathSync.native(`${cwd}/`);
  } catch (error) {
    throw new UsageError(
      `Cannot use the working folder${cwd === '.' ? '' : ` ${cwd}`}: ${describeFileError(error)}. Change to another folder.`,
    );
  }
}

/** Flags win over the environment, then --dotenv, then the home's .env, then --settings, then the home's settings.json. Stored lists add up. */
export async function loadSettings(flags: RawOptions, host: Host): Promise<Settings> {
  const cwd = findWorkingFolder(host.cwd);
  const dotenv = flags.dotenv?.at(-1);
  const warnings: string[] = [];
  const warn = (text: string): unknown => warnings.push(text);
  const envFiles = dotenv ? [await readEnvFile(path.resolve(cwd, dotenv), '--dotenv', warn)] : [];
  const chosenHome = host.env.BOLDCREATE_HOME || envFiles[0]?.BOLDCREATE_HOME;
  const userHome = userHomeOf(host.env);
  const home = path.resolve(cwd, expandHome(chosenHome || '~/.boldcreate', userHome));
  const homeEnvFile = path.join(home, '.env');
  if (fs.existsSync(homeEnvFile)) envFiles.push(await readEnvFile(homeEnvFile, 'The env file', warn));
  const env = mergeEnvironments([host.env, ...envFiles]);
  const storedFile = path.join(home, 'settings.json');
  const readsHome = /user/i.test(flags.settingSources?.at(-1) ?? 'user') && fs.existsSync(storedFile);
  const stored = await readStoredSettings(readsHome ? storedFile : undefined, flags.settings?.at(-1)?.trim(), cwd);
  warnings.push(...stored.warnings);
  if (flags.mode || flags.dangerouslySkipPermissions) delete stored.options.permissionMode;

  const resolve = (key: OptionKey, option: Option): unknown => {
    const variable = option.variable && env[option.variable];
    const flag = flags[key];
    const { texts, source = '' } = stored.options[key] ?? {};
    if (flag) return parseOption(option, option.list ? [...(texts ?? []), ...flag] : flag, `--${flagName(key)}`, cwd);
    if (option.variable && variable) return parseOption(option, [variable], option.variable);
    const rest = texts ?? (option.default === undefined ? undefined : [option.default]);
    return rest && parseOption(option, rest, source, cwd);
  };
  const values = Object.fromEntries(optionEntries.map(([key, option]) => [key, resolve(key, option)])) as OptionValues;
  mapPermissionFlags(values, flags);
  // A stored price is the stored model's. A price of nothing must not lift the limit of another.
  if (!flags.price && (flags.model || env.BOLDCREATE_MODEL)) values.price = undefined;
  if (values.systemPromptFile) {
    if (flags.systemPrompt) throw new UsageError('Give --system-prompt or --system-prompt-file, not both.');
    values.systemPrompt = await readUserFile(values.systemPromptFile, '--system-prompt-file', warn);
  }
  return { ...values, cwd, userHome, home, isDefaultHome: !chosenHome, env, envFiles, warnings, hooks: stored.hooks };
}
