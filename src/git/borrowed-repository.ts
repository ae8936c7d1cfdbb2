import fs from 'node:fs';
import path from 'node:path';
import { fromByteString, type Git, splitRecords } from './git.ts';
import { copyWholeIndex, quote } from './shadow.ts';

/** Settings that tie a repository to its own place or layout, or that would start work which outlasts a job. */
const NOT_COPIED =
  /^(core\.(worktree|bare|fsmonitor|untrackedcache)|extensions\.(worktreeconfig|refstorage|relativeworktrees)|include(if)?\..*|maintenance\..*|gc\.auto)$/;
const COPIED_FILES = ['shallow', 'info/exclude', 'info/attributes', 'info/sparse-checkout'];
const OWN_SETTINGS = '[gc]\nauto = 0\n[maintenance]\nauto = false\n';

function toConfig(listing: string): string {
  const lines = splitRecords(listing).map((record) => {
    const [, name = '', section, subsection, key, value] =
      /^(([^.]+)(?:\.([^\n]*))?\.([^.\n]+))(?:\n(.*))?$/s.exec(record) ?? [];
    if (!name || NOT_COPIED.test(name)) return '';
    const heading = subsection === undefined ? section : `${section} ${quote(subsection)}`;
    return `[${heading}]\n${key}${value === undefined ? '' : ` = ${quote(value)}`}\n`;
  });
  return lines.join('') + OWN_SETTINGS;
}

/**
 * Makes `folder` a git folder with the branch, refs, index and settings of the repository at `root`. It reads that
 * repository's objects where they are, unless it must stand alone, and nothing done in it can reach back.
 */
export async function borrowRepository(
  git: Git,
  root: string,
  folder: string,
  standsAlone: boolean,
  signal: AbortSignal,
): Promise<void> {
  const ask = (...args: string[]): Promise<string> => git(args, { cwd: root, signal, mayFindNothing: true });
  const names = ['objects', 'index', ...COPIED_FILES];
  const [places, branch, commit, refs, config] = await Promise.all([
    ask('rev-parse', ...names.flatMap((name) => ['--git-path', name])),
    ask('symbolic-ref', '--quiet', 'HEAD'),
    ask('rev-parse', '--verify', '--quiet', 'HEAD'),
    ask('for-each-ref', '--format=%(objectname) %(refname)'),
    ask('config', '--local', '--includes', '--list', '-z'),
  ]);
  const [objects = '', index = '', ...others] = fromByteString(places)
    .split('\n', names.length)
    .map((place) => path.resolve(root, place));
  const at = (name: string): string => path.join(folder, name);
  for (const name of ['objects/info', 'refs/heads', 'refs/tags', 'info']) fs.mkdirSync(at(name), { recursive: true });
  const files = { HEAD: branch ? `ref: ${branch}` : commit, 'packed-refs': refs, config: toConfig(config) };
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(at(name), content, 'latin1');
  for (const [place, file] of others.entries()) {
    if (fs.existsSync(file)) fs.copyFileSync(file, at(COPIED_FILES[place] ?? ''));
  }
  copyWholeIndex(index, folder);
  if (!standsAlone) return fs.writeFileSync(at('objects/info/alternates'), `${quote(objects)}\n`);
  await fs.promises.cp(objects, at('objects'), {
    recursive: true,
    dereference: true,
    mode: fs.constants.COPYFILE_FICLONE,
  });
}
