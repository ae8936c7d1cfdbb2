import fs from 'node:fs';
import path from 'node:path';
import type { Git, GitOptions } from './git.ts';
import { describeRepository } from './user-repository.ts';

export interface ShadowOptions extends Partial<GitOptions> {
  /** The name of an index file of the shadow, in place of its main one. */
  index?: string;
}

/**
 * A private git folder over the user's working tree. It borrows their objects and copies their index, and it writes
 * only to itself. Its settings are fixed when it is made, so no later change to theirs can hide anything from it.
 */
export interface Shadow {
  root: string;
  folder: string;
  /** The index of the user's repository. */
  userIndex: string;
  /** The names of the clean filters that the user's git has. */
  filters: string[];
  /** Git under the user's own settings. */
  userGit: Git;
  git(args: string[], options?: ShadowOptions): Promise<string>;
  borrowObjects(objectFolder: string): void;
}

export const quote = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** Git trusts an entry only if its file is older than the index, so a copy must not look newer than its source. */
export function copyIndex(source: string, target: string): void {
  const stats = fs.statSync(source, { throwIfNoEntry: false });
  if (!stats) return;
  fs.copyFileSync(source, target);
  fs.chmodSync(target, 0o600);
  fs.utimesSync(target, stats.atime, Math.floor(stats.mtimeMs) / 1000);
}

/** Copies a repository's index into a git folder, with the other halves that a split index has. */
export function copyWholeIndex(index: string, folder: string): void {
  const parts = fs.readdirSync(path.dirname(index)).filter((name) => /^(index$|sharedindex\.)/.test(name));
  for (const name of parts) copyIndex(path.join(path.dirname(index), name), path.join(folder, name));
}

/** `folder` is made here, and the caller deletes it. */
export async function openShadow(git: Git, root: string, folder: string, signal?: AbortSignal): Promise<Shadow> {
  const user = await describeRepository(git, root, signal);
  const at = (name: string): string => path.join(folder, name);
  fs.rmSync(folder, { recursive: true, force: true });
  for (const name of ['objects/info', 'refs', 'info']) fs.mkdirSync(at(name), { recursive: true, mode: 0o700 });
  const config = [
    '[core]',
    ...user.settings.map(([name, value = 'true']) => `${name} = ${quote(value)}`),
    `excludesFile = ${quote(at('global-excludes'))}`,
    `attributesFile = ${quote(at('global-attributes'))}`,
    ...['splitIndex = false', 'untrackedCache = false', 'safecrlf = false', 'protectNTFS = false', 'fsync = none'],
    ...(user.format === 'sha256' ? ['repositoryFormatVersion = 1', '[extensions]', 'objectFormat = sha256'] : []),
    ...['[index]', 'skipHash = true', ''],
  ];
  const files = {
    config: config.join('\n'),
    HEAD: `${user.head || 'ref: refs/heads/none'}\n`,
    'global-excludes': user.globalExcludes,
    'global-attributes': user.globalAttributes,
    'info/exclude': user.excludes,
    // With `ident`, git would overlook whatever is written between "$Id:" and "$".
    'info/attributes': Buffer.concat([user.attributes, Buffer.from('* -ident\n')]),
  };
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(at(name), content);
  copyWholeIndex(user.index, folder);
  const shadow: Shadow = {
    root,
    folder,
    userIndex: user.index,
    filters: user.filters,
    userGit: git,
    git(args: string[], { index = 'index', cwd = root, env, ...options }: ShadowOptions = {}): Promise<string> {
      // No settings but the shadow's own apply, so no filter, diff driver or hook is known, and none can run.
      const isolation = { HOME: folder, XDG_CONFIG_HOME: folder, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_COUNT: '0' };
      const unset = { GIT_CONFIG_GLOBAL: undefined, GIT_CONFIG_PARAMETERS: undefined };
      const places = { GIT_DIR: folder, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: at(index) };
      return git(args, { ...options, cwd, env: { ...isolation, ...unset, ...places, ...env } });
    },
    borrowObjects: (objects) => fs.appendFileSync(at('objects/info/alternates'), `${quote(objects)}\n`),
  };
  shadow.borrowObjects(user.objects);
  return shadow;
}
