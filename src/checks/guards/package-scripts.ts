import path from 'node:path';
import { parseDocument } from 'yaml';
import { upwards } from '../../disk/checkout.ts';
import { entriesOf, pathFrom } from '../../disk/real-path.ts';
import { compileGlobs } from '../../text/glob.ts';
import { type Call, splitFlags, type Tracer } from './calls.ts';
import { asObject } from './parts.ts';

const FOLDER_FLAG = /^(--prefix|--cwd|--dir|-C)$/;
const OTHER_FLAG = /^(--loglevel|--reporter|--workspace-concurrency)$/;
const RUN = /^(run|run-script|rum|urn)$/;
const NPM_VERBS: Record<string, string> = { t: 'test', tst: 'test', it: 'test', cit: 'test', 'install-test': 'test' };
const NPM_SCRIPTS = ['test', 'start', 'stop', 'restart'];
const DEEPEST_WORKSPACE = 5;

const manifestIn = (folder: string): string => path.join(folder, 'package.json');
const findPackage = (folder: string, { reader }: Tracer): string | undefined =>
  upwards(folder).find((each) => reader.text(manifestIn(each)) !== undefined);

/** Empty where the text is broken, which is for the package manager to report. */
function readYaml(text: string): Record<string, unknown> {
  try {
    return asObject(parseDocument(text).toJS());
  } catch {
    return {};
  }
}

function guardScript(folder: string, name: string, tracer: Tracer): void {
  const home = findPackage(folder, tracer);
  const scripts = asObject(home && tracer.reader.json(manifestIn(home)).scripts);
  if (!home || typeof scripts[name] !== 'string') return;
  tracer.guard({ file: path.join(home, '.npmrc'), kind: 'npmrc' });
  // A new package.json nearer to the folder would be used instead.
  for (const each of upwards(folder).filter(({ length }) => length > home.length)) {
    tracer.guard({ file: manifestIn(each), kind: 'script', name });
  }
  for (const each of [name, `pre${name}`, `post${name}`]) {
    const command = scripts[each];
    const isNew = tracer.guard({ file: manifestIn(home), kind: 'script', name: each });
    if (isNew && typeof command === 'string') tracer.follow(command, home);
  }
}

/** The folders of the workspaces that `selectors` name, or of all where there is none or they cannot be read. */
function findWorkspaces(folder: string, selectors: string[], { reader }: Tracer): string[] {
  const globsIn = (root: string): string[] => {
    const { workspaces } = reader.json(manifestIn(root));
    const pnpm = readYaml(reader.text(path.join(root, 'pnpm-workspace.yaml')) ?? '');
    const listed = pnpm.packages ?? asObject(workspaces).packages ?? workspaces;
    const globs = Array.isArray(listed) ? listed.map(String) : [];
    return globs.filter((glob) => glob && !glob.startsWith('!')).map((glob) => glob.replace(/(?<=.)\/$/, ''));
  };
  const root = upwards(folder).find((each) => globsIn(each).length > 0);
  if (!root) return [];
  const below = (parent: string, depth: number): string[] =>
    entriesOf(parent)
      .filter((entry) => depth > 0 && entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
      .flatMap(({ name }) => [path.join(parent, name), ...below(path.join(parent, name), depth - 1)]);
  const globs = globsIn(root);
  const depth = Math.max(...globs.map((glob) => (glob.includes('**') ? DEEPEST_WORKSPACE : glob.split('/').length)));
  const isMember = compileGlobs(globs);
  const all = below(root, depth).filter(
    (each) => isMember(pathFrom(root, each) ?? '') && reader.text(manifestIn(each)),
  );
  const isChosen = (each: string, selector: string): boolean =>
    pathFrom(path.resolve(folder, selector), each) !== undefined ||
    compileGlobs([selector, `@*/${selector}`])(String(reader.json(manifestIn(each)).name));
  const chosen = all.filter((each) => selectors.some((selector) => selector && isChosen(each, selector)));
  return chosen.length > 0 ? chosen : all;
}

function scriptOf(manager: string, [verb = '', next]: string[]): string | undefined {
  if (RUN.test(verb)) return next;
  const name = NPM_VERBS[verb] ?? verb;
  if (manager === 'npm') return NPM_SCRIPTS.includes(name) ? name : undefined;
  // These two are Bun's own commands, whatever the scripts say.
  if (manager === 'bun' && ['test', 'build'].includes(verb)) return undefined;
  return manager === 'pnpm' ? name : verb;
}

/** For npm, pnpm, yarn and bun. */
export function guardPackageCall(manager: string, { words, cwd }: Call, tracer: Tracer): void {
  const args = words.slice(1, words.includes('--') ? words.indexOf('--') : undefined);
  const selecting = manager === 'npm' ? /^(--workspace|-w)$/ : /^(--filter|-F)$/;
  const flags = new RegExp([FOLDER_FLAG, OTHER_FLAG, selecting].map(({ source }) => source).join('|'));
  const { values, operands } = splitFlags(args, flags);
  const valuesOf = (flag: RegExp): string[] => values.filter(([name]) => flag.test(name)).map(([, value]) => value);
  const folder = path.resolve(cwd, ...valuesOf(FOLDER_FLAG));
  const selectors = valuesOf(selecting);
  if (operands[0] === 'workspace') selectors.push(...operands.splice(0, 2).slice(1));
  const isAll = operands[0] === 'workspaces' || args.some((word) => /^(--?ws|--workspaces|-r|--recursive)$/.test(word));
  if (operands[0] === 'workspaces') operands.splice(0, operands[1] === 'foreach' ? 2 : 1);
  const name = scriptOf(manager, operands);
  if (!name) return;
  const folders = isAll || selectors.length > 0 ? findWorkspaces(folder, selectors, tracer) : [folder];
  if (args.includes('--include-workspace-root')) folders.push(folder);
  for (const each of folders) guardScript(each, name, tracer);
}

/** For programs that take scripts by name or by a pattern: npm-run-all and its like, and `node --run`. */
export function guardNamedScripts(patterns: string[], cwd: string, tracer: Tracer): void {
  const home = findPackage(cwd, tracer);
  const names = Object.keys(asObject(home && tracer.reader.json(manifestIn(home)).scripts));
  const asPath = (name: string): string => name.replaceAll(':', '/');
  const globs = patterns.flatMap((pattern) => asPath(pattern.split(' ')[0] ?? '') || []);
  const isMatch = compileGlobs(globs);
  for (const name of names) if (isMatch(asPath(name))) guardScript(cwd, name, tracer);
}

/** For programs that run a script in every workspace, as Turborepo and Lerna do. */
export function guardWorkspaceScripts(names: string[], cwd: string, tracer: Tracer): void {
  for (const folder of findWorkspaces(cwd, [], tracer)) for (const name of names) guardScript(folder, name, tracer);
}
