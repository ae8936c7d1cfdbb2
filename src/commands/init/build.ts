// How the project is installed and tested, which a fix job must know.
import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { shellWord } from '../../core/shell.ts';
import { findRepository, readSmallFile } from '../../disk/checkout.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Changes } from './example.ts';

export interface Build {
  install: string;
  verify: string;
  protect: string[];
}

const TEST_FOLDERS = ['test', 'tests', 'spec', '__tests__', 'src/test'];
/** A Node project with one of these is not installed by npm. */
const OTHER_LOCKS = ['pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'];

export function findBuild(root: string, { install, verify = [], protect }: Settings): Build {
  const has = (name: string): boolean => fs.existsSync(path.join(root, name));
  const isNode = has('package.json');
  if (verify.length > 1) throw new UsageError('init takes one --verify. Join the commands with &&.');
  if (!verify[0] && !isNode) {
    throw new UsageError(`${root} has no package.json, so say how it is tested, as in --verify "make test".`);
  }
  const otherLock = OTHER_LOCKS.find(has);
  if (!install && otherLock) {
    throw new UsageError(`The project has ${otherLock}, so say how it is installed, with --install COMMAND.`);
  }
  const byNpm = has('package-lock.json') ? 'npm ci' : 'npm install --no-package-lock';
  const folders = TEST_FOLDERS.filter(has);
  const build = {
    install: install ?? (isNode ? byNpm : 'true'),
    verify: verify[0] ?? 'npm test',
    protect: protect ?? (folders.length > 0 ? folders : ['test']).map((folder) => `${folder}/**`),
  };
  const broken = Object.values(build)
    .flat()
    .find((text) => /[\p{Cc}\u2028\u2029]/u.test(text));
  if (broken) throw new UsageError(`${JSON.stringify(broken)} must be one line. Put it in a script, and name that.`);
  return build;
}

/** For the examples that are shell commands. `word` quotes a text. */
export function shellChanges({ install, verify, protect }: Build, word = shellWord): Changes {
  return {
    '"npm ci"': word(install),
    '"npm test"': word(verify),
    '--protect "test/**"': protect.map((glob) => `--protect ${word(glob)}`).join(' '),
  };
}

/** The remote's default branch; failing that `main` or `master`, or else the one that is checked out. */
export function findDefaultBranch(root: string): string {
  const folders = findRepository(root)?.gitFolders ?? [];
  const read = (name: string): string =>
    folders.map((folder) => readSmallFile(path.join(folder, name)) ?? '').join('\n');
  const exists = (name: string): boolean =>
    Boolean(read(`refs/heads/${name}`).trim()) || read('packed-refs').includes(` refs/heads/${name}\n`);
  return (
    /^ref: refs\/remotes\/origin\/(.+)/m.exec(read('refs/remotes/origin/HEAD'))?.[1] ??
    ['main', 'master'].find(exists) ??
    /^ref: refs\/heads\/(.+)/m.exec(read('HEAD'))?.[1] ??
    'main'
  );
}
