import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import type { Environment } from '../settings/settings.ts';

export interface Shell {
  path: string;
  isBash: boolean;
}

function isProgram(file: string): boolean {
  // Most are missing, and an error is slow to make.
  if (!fs.existsSync(file)) return false;
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A relative entry of PATH is passed over, since it would find the checkout's own programs. */
function programFolders(env: Environment): string[] {
  return (env.PATH ?? env.Path ?? '/usr/bin:/bin').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

export function findProgram(name: string, env: Environment): string | undefined {
  return programFolders(env)
    .map((folder) => path.join(folder, name))
    .find(isProgram);
}

/** Those of the names that are on the PATH. It checks no mode, so that it is quick enough for the start of every run. */
export function findPrograms(names: string[], env: Environment): string[] {
  const folders = programFolders(env).filter((folder) => fs.existsSync(folder));
  return names.filter((name) => folders.some((folder) => fs.existsSync(`${folder}/${name}`)));
}

/** The bash.exe on a Windows PATH is usually WSL's, so look beside git instead. */
function findGitBash(env: Environment): string | undefined {
  const git = findProgram('git.exe', env);
  const roots = [...(git ? [path.join(git, '../..'), path.join(git, '../../..')] : []), `${env.ProgramFiles}/Git`];
  return roots.map((root) => path.join(root, 'bin/bash.exe')).find(isProgram);
}

export function findShell(env: Environment): Shell {
  const isWindows = process.platform === 'win32';
  const bash = isWindows ? findGitBash(env) : findProgram('bash', env);
  const found = bash ?? findProgram('sh', env) ?? findProgram('sh', {});
  if (found) return { path: found, isBash: found === bash };
  throw new UsageError(`There is no shell to run commands in. Install ${isWindows ? 'Git for Windows' : 'bash'}.`);
}
