// Works out the two ends of the change.
import { UsageError } from '../core/errors.ts';
import type { Settings } from '../settings/settings.ts';
import type { CiHints } from './ci-hints.ts';
import type { History } from './history.ts';

const USUAL_BRANCHES = ['main', 'master', 'trunk'];

interface Base {
  name: string;
  /** Its latest commit, which the change's author did not write. */
  tip: string;
}

export interface Range {
  base: Base;
  /** Where the change branched off the base. */
  from: string;
  head: string;
  /** Whether the change is checked out, and so takes in uncommitted work. */
  isInTree: boolean;
}

function notFound(problem: string, history: History, hint: string): UsageError {
  const fetched = history.fetchProblem ? ` Fetching failed (${history.fetchProblem}).` : '';
  return new UsageError(`${problem}.${fetched} ${hint}.`);
}

async function firstFound(
  names: string[],
  find: (name: string) => Promise<string | undefined>,
): Promise<Base | undefined> {
  for (const name of names) {
    const tip = await find(name);
    if (tip)
      return { name: name.replace(/^refs\/(remotes|heads)\//, '').replace(/^([0-9a-f]{12})[0-9a-f]{28,}$/, '$1'), tip };
  }
  return undefined;
}

/** A local branch may be behind, or be the very branch under review, so the remote's comes first. */
async function findDefaultBranch(history: History): Promise<Base | undefined> {
  const remote = await history.remote();
  const resolve = (name: string): Promise<string | undefined> => history.resolve(name);
  const tracked = remote ? ['HEAD', ...USUAL_BRANCHES].map((name) => `refs/remotes/${remote}/${name}`) : [];
  const local = USUAL_BRANCHES.map((name) => `refs/heads/${name}`);
  return (
    (await firstFound(tracked, resolve)) ??
    (await firstFound([`${remote}/HEAD`], () => history.fetchCommit('HEAD'))) ??
    firstFound(local, resolve)
  );
}

async function findBase(history: History, given: string | undefined, hints: CiHints, head: string): Promise<Base> {
  const obtain = (name: string): Promise<string | undefined> => history.obtain(name);
  if (given) {
    const base = await firstFound([given], obtain);
    if (base) return base;
    throw notFound(`--base ${given} is no commit of this repository`, history, 'Check the name, or fetch it first');
  }
  // GitHub checks out a merge of the pull request into the base as it is now, which may be newer than the event says.
  const [onto, merged] = hints.pullHead ? await history.parentsOf(head) : [];
  const bases = onto && merged === hints.pullHead ? [onto, ...hints.bases] : hints.bases;
  const named = bases.length > 0 ? bases : [hints.defaultBranch ?? []].flat();
  const remote = await history.remote();
  const tracked = async (name: string): Promise<string | undefined> =>
    (await history.resolve(`refs/remotes/${remote}/${name}`)) ?? obtain(name);
  const base = await (named.length > 0 ? firstFound(named, tracked) : findDefaultBranch(history));
  if (base) return base;
  const sought = named.length > 0 ? `The base ${named.at(-1)} is not in this checkout` : 'There is no default branch';
  throw notFound(sought, history, 'Fetch the base, or name it with --base');
}

/** The commit to review as data. Undefined where the change is the one that is checked out. */
async function nameHead(
  history: History,
  settings: Settings,
  hints: CiHints,
  own: string,
): Promise<string | undefined> {
  const { pullHead, runsOnBase } = hints;
  if (settings.head || settings.base || !runsOnBase || !pullHead) return settings.head;
  return [own, ...(await history.parentsOf(own))].includes(pullHead) ? undefined : pullHead;
}

export async function findRange(history: History, settings: Settings, hints: CiHints): Promise<Range> {
  const own = await history.resolve('HEAD');
  if (!own) throw new UsageError('This repository has no commit yet, so there is no base to compare with.');
  const named = await nameHead(history, settings, hints, own);
  const head = named ? await history.obtain(named) : own;
  if (!head)
    throw notFound(`--head ${named} is no commit of this repository`, history, 'Check the name, or fetch it first');
  const base = await findBase(history, settings.base, hints, head);
  const from = await history.mergeBase(base.tip, head);
  if (from) return { base, from, head, isInTree: !named };
  const hint = history.isShallow
    ? 'The clone is shallow: check out all history, as with fetch-depth: 0'
    : 'Name another --base';
  throw notFound(`${base.name} and ${named ?? 'HEAD'} have no commit in common`, history, hint);
}
