// Checks the flags that compare the working tree with its start, and notes that start.
import path from 'node:path';
import type { RunContext } from '../agent/capability.ts';
import { UsageError } from '../core/errors.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { realPath } from '../disk/real-path.ts';
import { GitError } from '../git/git.ts';
import { type Snapshot, takeSnapshot } from '../git/snapshot.ts';
import type { Settings } from '../settings/settings.ts';
import { oneLine } from '../text/cut.ts';
import { formatCount } from '../text/units.ts';
import { COPY_FOLDERS } from '../workspace/workspace.ts';
import { TooManyFiles } from './file-states.ts';
import type { Guards } from './guards/guards.ts';
import { readHead } from './keep-patch.ts';
import { findOwnOutputs, listOutputFiles } from './own-outputs.ts';
import { checkPatchFile } from './patch.ts';
import { type FindBreaches, watchProtected } from './protect.ts';
import { type ProtectedPaths, parseProtectedPaths } from './protected-paths.ts';
import { openStartingState } from './starting-state.ts';
import { findUnmatched } from './unmatched-globs.ts';

const TREE = 'the working tree';
const NAMED_PATHS = 5;

interface TreeStart {
  paths: ProtectedPaths;
  snapshot: Snapshot | undefined;
  /** The snapshot's private folder. */
  store: string;
  findBreaches: FindBreaches | undefined;
  guards: Guards | undefined;
  briefing: string[];
  /** The commit that a patch starts from. */
  commit: string | undefined;
}

/** The first few names, and a count of the rest. */
export function nameSome(names: string[]): string {
  const more = names.length > NAMED_PATHS ? ` and ${formatCount(names.length - NAMED_PATHS)} more` : '';
  return names.slice(0, NAMED_PATHS).join(', ') + more;
}

/** Refuses a glob that is a near miss of a real path, and gives warnings for the others that match nothing. */
function checkGlobs(paths: ProtectedPaths, cwd: string, isResumed: boolean): string[] {
  return findUnmatched(paths, cwd).map(({ glob, meant }) => {
    const problem = `--protect ${glob} matches nothing in ${cwd}`;
    // On a resume, the agent may be the one who renamed it.
    if (!meant || isResumed) return `${problem}. It still forbids new files there.`;
    const near = path.relative(cwd, meant);
    throw new UsageError(`${problem}, but ${near} exists and is not protected. Correct the glob, or protect both.`);
  });
}

function describeRules({ rules, exceptions }: ProtectedPaths, guarded: string[] | undefined): string[] {
  const globs = [...rules.map(({ glob }) => glob), ...exceptions].map((glob) => `\n- ${glob}`).join('');
  const isProtecting = rules.length > 0;
  const setup = guarded && isProtecting ? ["the test runners' set-up files, such as conftest.py, new ones too"] : [];
  const held = [...(guarded?.length ? [nameSome(guarded)] : []), ...setup];
  return [
    isProtecting
      ? `These paths are protected. To change, add or delete a file there, by any means, fails the run:${globs}`
      : '',
    held.length > 0 ? `To change what defines the checks fails the run: ${held.join('; ')}.` : '',
  ];
}

function parseFlags(
  { cwd, userHome, protect = [], patch, verify }: Settings,
  root: string | undefined,
): ProtectedPaths {
  if (patch && !root) {
    throw new UsageError(`--patch needs a git repository, and ${cwd} is in none. Run git init first.`);
  }
  if (patch) checkPatchFile(patch);
  const paths = parseProtectedPaths(protect, { cwd, userHome });
  if (protect.length > 0 && paths.rules.length === 0 && !verify) {
    throw new UsageError(
      `--protect ${protect[0]} only makes an exception. Add --protect '**' to protect all the rest.`,
    );
  }
  return paths;
}

export async function noteTreeStart(settings: Settings, deps: RunContext): Promise<TreeStart> {
  const { cwd, patch, verify, expect } = settings;
  const { emit, mask, workspace } = deps;
  const root = findRepositoryRoot(cwd);
  const paths = parseFlags(settings, root);
  const isProtecting = paths.rules.length > 0;
  const warn = (text: string): unknown => emit({ type: 'note', level: 'warning', text });
  const startingState = openStartingState(settings, workspace);
  checkGlobs(paths, cwd, startingState.isResumed).forEach(warn);
  const leavesOut = findOwnOutputs(settings, workspace, startingState.collect('outputs', listOutputFiles(settings)));
  const store = realPath(path.join(workspace, COPY_FOLDERS.snapshot));
  const refuse = (error: unknown): never => {
    if (!(error instanceof GitError || error instanceof TooManyFiles)) throw error;
    throw new UsageError(
      `${patch ? '--patch' : '--protect'} cannot note the state of ${root ?? cwd}: ${error.message}`,
    );
  };
  const openSnapshot = async (root: string): Promise<Snapshot> => {
    // A conversation may be resumed in another folder, and then come back.
    const name = await startingState.recall(TREE, () => crypto.randomUUID());
    const keepIn = realPath(path.join(startingState.folder, name));
    const watches = patch || expect ? undefined : paths.covers;
    return takeSnapshot({ git: deps.git, root, store, keepIn, leavesOut, watches, signal: deps.signal });
  };
  // The judge of --expect can do without a diff.
  const onError = isProtecting || patch ? refuse : (): undefined => undefined;
  const snapshot = root && (isProtecting || patch || expect) ? await openSnapshot(root).catch(onError) : undefined;
  const tree = {
    cwd,
    userHome: settings.userHome,
    snapshot,
    startingState,
    isOwnOutput: leavesOut,
    hide: (text: string): string => mask.hide(text),
    signal: deps.signal,
  };
  const findBreaches = isProtecting ? await watchProtected(paths, tree).catch(refuse) : undefined;
  const isGuarded = verify && !deps.model.recording?.isFromFirstRelease;
  const guards = isGuarded
    ? await (await import('./guards/guards.ts')).watchGuards(settings, paths, tree).catch(refuse)
    : undefined;
  if (startingState.late.length > 0) {
    const late = nameSome(startingState.late.map((name) => oneLine(name, 80)));
    warn(
      `The first run's starting state is not known for ${late}. What was changed before a resume may go unnoticed, and be missing from a patch.`,
    );
  }

  const commit = root && patch && !startingState.isResumed ? await readHead(root, deps) : undefined;
  return { commit, paths, snapshot, store, findBreaches, guards, briefing: describeRules(paths, guards?.names) };
}
