import { outcome } from '../core/outcome.ts';
import type { Pull, Text } from '../forges/forge.ts';
import { answerSection, checksSection, fitted, text } from '../reports/summary.ts';
import { type Delivery, jobId, Undelivered } from './delivery.ts';
import { type FinishedRun, type Patch, readPatch } from './finished-run.ts';
import { marker, readMarkers } from './markers.ts';
import { type RemoteRepository, type Tip, titleOf, withRemote } from './remote.ts';
import { BODY_BYTES, footer, paragraphs } from './texts.ts';

/** One patch on its way to this job's branch. */
interface Proposal {
  patch: Patch;
  text: Text;
  branch: string;
  baseBranch: string;
  /** This job's earlier requests, newest first. */
  earlier: Pull[];
}

/** The branch that the run worked on. */
async function findBase({ choices, target, event, forge }: Delivery): Promise<string> {
  if (choices.base) return choices.base;
  const pull = target?.isPull ? await forge.getPull(target.number) : undefined;
  if (pull?.isFromFork || event.isOfFork) {
    throw new Undelivered("The run worked on a fork's branch, which cannot be the base of a pull request here.");
  }
  return pull?.branch ?? event.branch ?? forge.defaultBranch();
}

function branchName({ choices, event }: Delivery, id: string): string {
  const words = (choices.key || event.workflow || event.job || '').toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `boldcreate/${[...words.slice(0, 4).map((word) => word.slice(0, 20)), id.slice(0, 8)].join('-')}`;
}

function describe({ run, source }: FinishedRun, delivery: Delivery): Text {
  const { target } = delivery;
  const verdict = `<p><b>Written by an agent.</b> ${text(outcome(run).reason)}</p>`;
  const sections = (room: number): string => paragraphs(answerSection(run, room), verdict, checksSection(run, room));
  const body = paragraphs(
    source.mask.hide(fitted(BODY_BYTES, sections)),
    target && `For #${target.number}.`,
    footer(delivery),
  );
  return { title: titleOf(run), body };
}

/** A person's commits may be replaced only once a closed request keeps them. */
async function checkHandsOff(
  tip: Tip,
  { branch, earlier }: Proposal,
  remote: RemoteRepository,
  delivery: Delivery,
): Promise<void> {
  if (tip.patchId) return;
  const [last] = earlier;
  const isKept =
    last &&
    !earlier.some(({ isOpen }) => isOpen) &&
    (await remote.fetch(delivery.forge.pullRef(last.number)))?.commit === tip.commit;
  if (isKept) return;
  throw new Undelivered(
    `A person has pushed to ${branch}, so it is left alone. Merge or close its pull request, or delete the branch, to get new patches.`,
  );
}

/** False where there is nothing to propose. */
async function updateBranch(proposal: Proposal, remote: RemoteRepository, delivery: Delivery): Promise<boolean> {
  const { patch, branch, baseBranch } = proposal;
  const tip = await remote.fetch(`refs/heads/${branch}`);
  // An earlier publish got this far.
  if (tip?.patchId === patch.id) return true;
  if (tip) await checkHandsOff(tip, proposal, remote, delivery);
  const base = await remote.fetch(`refs/heads/${baseBranch}`);
  if (!base)
    throw new Undelivered(`There is no branch ${baseBranch} to base the pull request on. Name one with --base.`);
  const commit = await remote.commit(base.commit, patch, proposal.text.title);
  if (commit) await delivery.write(`push the patch to ${branch}`, '', () => remote.push(commit, branch, tip?.commit));
  else delivery.say(`No change: ${baseBranch} holds this patch already.`);
  return commit !== undefined;
}

/** Proposes the patch on this job's own branch. */
export async function deliverPullRequest(finished: FinishedRun, delivery: Delivery): Promise<void> {
  const { forge, write, say, target } = delivery;
  const patch = readPatch(finished);
  if (!patch) return say('No change: the run changed nothing, so there is no pull request.');
  const baseBranch = await findBase(delivery);
  const id = jobId(delivery, 'pull', baseBranch, target?.number);
  const branch = branchName(delivery, id);
  const { title, body } = describe(finished, delivery);
  const text = { title, body: marker(id, { patch: patch.id }) + body };

  const login = await forge.ownLogin();
  const earlier = (await forge.listPulls(branch)).filter(({ author }) => author === login);
  const open = earlier.find(({ isOpen }) => isOpen);
  const holdsPatch = (pull: Pull): boolean => readMarkers(pull.body, id)[0]?.patch === patch.id;
  const same = open && holdsPatch(open) ? open : earlier.find((pull) => !pull.isOpen && holdsPatch(pull));
  if (same) return say(`No change: #${same.number} ${same.isOpen ? 'has' : 'was closed with'} this same patch.`);

  await withRemote(delivery, async (remote) => {
    if (!(await updateBranch({ patch, text, branch, baseBranch, earlier }, remote, delivery))) return;
    if (open) await write(`update #${open.number}, as "${title}"`, text.body, () => forge.editPull(open.number, text));
    const pull =
      open ??
      (await write(`open the pull request "${title}"`, text.body, () => forge.addPull(text, branch, baseBranch)));
    if (pull) say(pull.url);
  });
}
