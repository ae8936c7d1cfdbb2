// The files in which a test runner can be told to skip tests, or to pass without them.
import path from 'node:path';
import { isToolCache } from '../caches.ts';
import { listFiles } from '../file-states.ts';
import type { WatchedTree } from '../protect.ts';
import type { Part } from './parts.ts';

const SETUP_FILE = new RegExp(
  `^(${[
    /conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|(site|user)customize\.py/,
    /(jest|vitest|ava|playwright|cypress|karma|wdio|web-test-runner)([.-][\w-]+)*\.(conf|config|setup|workspace|projects)\.[\w.]+/,
    /\.(mocharc|nycrc|c8rc|taprc)(\.\w+)?|mocha\.opts|jasmine\.(json|m?js)|setupTests\.[jt]sx?|bunfig\.toml/,
    /\.rspec|(spec|rails|test)_helper\.(rb|exs)|phpunit(\.dist)?\.xml(\.dist)?|nextest\.toml|.+\.runsettings/,
  ]
    .map(({ source }) => source)
    .join('|')})$`,
  'i',
);
/** Only their sections for test runners are guarded. */
const SHARED_FILES = ['package.json', 'pyproject.toml', 'setup.cfg'];

/** Outside git, nothing else tells a build or an install, which copy such files, from the project's own. */
const GENERATED = /^(build|_build|dist|target|vendor|deps|site-packages)$/;

/** Those that are there now, ignored ones too, but not in caches or in the folders among git's ignored `entries`. */
export async function findSetupParts(
  tree: WatchedTree,
  entries: string[] | undefined,
  signal: AbortSignal,
): Promise<Part[]> {
  const root = tree.snapshot?.shadow.root ?? tree.cwd;
  const ignored = new Set(entries?.map((entry) => path.resolve(root, entry)));
  const isGenerated = (folder: string): boolean =>
    entries ? ignored.has(folder) : GENERATED.test(path.basename(folder));
  const isShared = (file: string): boolean => SHARED_FILES.includes(path.basename(file));
  const files = await listFiles([...new Set([root, tree.cwd])], signal, {
    keeps: (file) => isShared(file) || SETUP_FILE.test(path.basename(file)),
    skips: (folder) => isGenerated(folder) || isToolCache(folder) || tree.isOwnOutput(folder + path.sep),
  });
  return files.map((file) => ({ file, kind: isShared(file) ? 'setup' : 'file' }));
}
