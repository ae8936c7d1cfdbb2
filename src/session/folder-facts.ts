// What the first message says of the working folder, so that the agent need not spend turns on finding out.
import path from 'node:path';
import { findRepository } from '../disk/checkout.ts';
import { listFolder } from '../disk/list-folder.ts';
import { CLONE_STATE_SCRIPT, type CloneState, parseCloneState } from '../git/clone-state.ts';
import { gitEnvironment } from '../git/git.ts';
import { findPrograms } from '../processes/find-shell.ts';
import { runQuickScript } from '../processes/quick-script.ts';
import type { Settings } from '../settings/settings.ts';
import { oneLine } from '../text/cut.ts';
import type { Mask } from '../text/mask.ts';
import { tagged } from '../text/tagged.ts';

/** A tree that git cannot go through in this time is left unknown, so that the job does not wait on it. */
const PATIENCE_MS = 2000;
const MOST_GIT_CHARACTERS = 100_000;
const ITEM_CHARACTERS = 90;
const USUAL_PROGRAMS =
  'git gh node npm pnpm yarn bun python3 python pip uv poetry pytest go cargo java mvn gradle ruby php dotnet make gcc docker jq rg curl';

type Clone = CloneState & { root: string };

/** Asks git. It is started first, so that it works while the rest of the run is set up. */
export async function readClone({ cwd, env }: Settings, signal: AbortSignal): Promise<Clone | undefined> {
  const repository = findRepository(cwd);
  if (!repository) return undefined;
  const limits = { timeoutMs: PATIENCE_MS, mostCharacters: MOST_GIT_CHARACTERS, signal };
  const setup = { script: CLONE_STATE_SCRIPT, cwd, env: gitEnvironment(env), ...limits };
  // The run itself reports a machine that has no shell, or that can start no process.
  const output = await runQuickScript(setup).catch(() => '');
  return { root: repository.root, ...parseCloneState(output, repository) };
}

interface Viewer {
  mask: Mask;
  mayRead(file: string): boolean;
}

/** As many items as fit in `room` characters, and how many are left. */
function listWithin(items: string[], room: number, mask: Mask, separator = ', '): string {
  const shown: string[] = [];
  for (const item of items) {
    const text = oneLine(mask.hide(item), ITEM_CHARACTERS);
    if ([...shown, text].join(separator).length > room) break;
    shown.push(text);
  }
  const left = items.length - shown.length;
  return [...shown, ...(left ? [`and ${left} more`] : [])].join(separator);
}

function describeTree({ root, changes, isComplete }: Clone, { mask, mayRead }: Viewer): string {
  if (changes.length === 0) return isComplete ? 'no uncommitted changes' : 'state of the tree unknown';
  // Git quotes a name that has odd characters in it.
  const shown = changes.filter((line) => mayRead(path.join(root, line.slice(3).replace(/^"|"$/g, ''))));
  return `uncommitted: ${listWithin(shown, 200, mask) || 'some files'}${isComplete ? '' : ' at least'}`;
}

function describeClone(clone: Clone | undefined, cwd: string, viewer: Viewer): string[] {
  if (!clone) return ['Not a git repository.'];
  const { root, branch, isShallow, commits } = clone;
  const { mask } = viewer;
  return [
    `Git branch: ${oneLine(mask.hide(branch ?? 'unknown'), ITEM_CHARACTERS)}; ${describeTree(clone, viewer)}`,
    ...(root === cwd ? [] : [`Repository root: ${root}`]),
    ...(isShallow ? ['The clone is shallow: git log and blame credit all older work to its oldest commit.'] : []),
    ...(commits.length ? [`Last commits: ${listWithin(commits, 300, mask, '; ')}`] : []),
  ];
}

function describeFiles(cwd: string, { mask, mayRead }: Viewer): string {
  try {
    const names = listFolder(cwd, mayRead);
    const dottedLast = names.sort((a, b) => Number(a.startsWith('.')) - Number(b.startsWith('.')));
    return listWithin(dottedLast, 500, mask) || 'none';
  } catch {
    // A folder may be entered and yet not listed.
    return 'unknown';
  }
}

/** About 1,400 characters at most. Names and commit subjects come from the checkout, so they are marked as data. */
export function describeFolder({ cwd, env }: Settings, clone: Clone | undefined, viewer: Viewer): string {
  const lines = [
    ...describeClone(clone, cwd, viewer),
    `Files: ${describeFiles(cwd, viewer)}`,
    `Installed, among others: ${findPrograms(USUAL_PROGRAMS.split(' '), env).join(' ')}`,
  ];
  return `The working folder at the start, as data:\n${tagged('folder', lines.join('\n'))}`;
}
