import { type Delivery, needPullNumber, Undelivered } from './delivery.ts';
import { type FinishedRun, readPatch } from './finished-run.ts';
import { titleOf, withRemote } from './remote.ts';

/** Adds the patch to the pull request's own branch, if that is still where the run found it. */
export async function deliverPush(finished: FinishedRun, delivery: Delivery): Promise<void> {
  const { forge, write, say } = delivery;
  const number = needPullNumber(delivery, '--push');
  const patch = readPatch(finished);
  if (!patch) return say('No change: the run changed nothing, so there is nothing to push.');
  const { isOpen, isFromFork, branch } = await forge.getPull(number);
  if (!isOpen || isFromFork)
    throw new Undelivered(`#${number} is ${isOpen ? 'from a fork' : 'closed'}, so nothing is pushed to it.`);
  if (branch === (await forge.defaultBranch())) {
    throw new Undelivered(
      `The branch of #${number} is the default branch, which is never pushed to. Use --pull-request.`,
    );
  }
  const started = delivery.head ?? finished.run.patch?.commit;
  if (typeof started !== 'string' || !started)
    throw new Undelivered('The run does not say which commit it began at. Give --commit.');

  await withRemote(delivery, async (remote) => {
    const tip = await remote.fetch(`refs/heads/${branch}`);
    if (tip?.patchId === patch.id) return say(`No change: ${branch} has this patch already.`);
    if (!tip?.commit.startsWith(started)) {
      throw new Undelivered(
        `${branch} is not at ${started.slice(0, 7)}, where the run began, so nothing is pushed. Run the job on its new head.`,
      );
    }
    const commit = await remote.commit(tip.commit, patch, titleOf(finished.run));
    if (commit) await write(`push the patch to ${branch}`, '', () => remote.push(commit, branch, tip.commit));
    else say(`No change: ${branch} has this patch already.`);
  });
}
