import fs from 'node:fs';
import path from 'node:path';
import { fromByteString, type Git, splitRecords } from './git.ts';

/** What a shadow takes over from the user's repository. */
interface UserRepository {
  /** The hash function, such as `sha1`. */
  format: string;
  /** Empty before the first commit. */
  head: string | undefined;
  index: string;
  objects: string;
  /** Of the section `core`: each a name and, unless it stands alone, its value. */
  settings: string[][];
  filters: string[];
  globalExcludes: Buffer;
  globalAttributes: Buffer;
  excludes: Buffer;
  attributes: Buffer;
}

/** What git must know of the file system to read the tree as the user's own git does. */
const KEPT_SETTINGS = '^core\\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|longpaths)$';
const FILTER_SETTINGS = '^filter\\.[-_a-zA-Z0-9]+\\.(clean|process)$';

/** A file of rules, or nothing where it cannot be read. More rules can follow it. */
function readRules(file: string): Buffer {
  try {
    return Buffer.concat([fs.statSync(file).isFile() ? fs.readFileSync(file) : Buffer.alloc(0), Buffer.from('\n')]);
  } catch {
    return Buffer.alloc(0);
  }
}

export async function describeRepository(git: Git, root: string, signal?: AbortSignal): Promise<UserRepository> {
  const ask = (...args: string[]): Promise<string> => git(args, { cwd: root, signal, mayFindNothing: true });
  const places = ['index', 'objects', 'info'].flatMap((name) => ['--git-path', name]);
  const [facts, settings, files] = await Promise.all([
    ask('rev-parse', '--show-object-format', ...places, '--verify', '--quiet', 'HEAD'),
    ask('config', '-z', '--get-regexp', `${KEPT_SETTINGS}|${FILTER_SETTINGS}`),
    ask('config', '-z', '--path', '--get-regexp', '^core\\.(excludes|attributes)file$'),
  ]);
  const [format = '', index = '', objects = '', info = '', head] = fromByteString(facts).split('\n');
  const named = new Map(splitRecords(fromByteString(files)).map((record) => record.split('\n') as [string, string]));
  const read = (...steps: string[]): Buffer => readRules(path.resolve(root, ...steps));
  const inSection = (section: string): string[] =>
    splitRecords(settings).flatMap((record) => (record.startsWith(section) ? record.slice(section.length) : []));
  return {
    format,
    head,
    index: path.resolve(root, index),
    objects: path.resolve(root, objects),
    settings: inSection('core.').map((record) => record.split('\n')),
    filters: inSection('filter.').map((record) => record.slice(0, record.indexOf('.'))),
    globalExcludes: read(named.get('core.excludesfile') ?? path.join(git.configFolder, 'ignore')),
    globalAttributes: read(named.get('core.attributesfile') ?? path.join(git.configFolder, 'attributes')),
    excludes: read(info, 'exclude'),
    attributes: read(info, 'attributes'),
  };
}
