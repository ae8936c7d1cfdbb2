// What a run is given from the forge. All that others wrote goes in as data.
import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { type Payload, readPayload, type Said } from '../forges/ci-event.ts';
import type { Pull } from '../forges/forge.ts';
import type { Delivery } from '../publish/delivery.ts';
import { readBaseline } from '../publish/posted.ts';
import { type Checkout, openCheckout } from './checkout.ts';
import { workingFolder } from './command-line.ts';
import type { ActionContext } from './context.ts';
import { isOn } from './inputs.ts';
import { describeSubject, describeThread } from './mention.ts';

type Ends = Pick<Pull, 'base' | 'head'>;

function save({ folder, mask }: ActionContext, name: string, text: string): string {
  const file = path.join(folder, name);
  fs.writeFileSync(file, mask.hide(text));
  return file;
}

const asInput = (context: ActionContext, name: string, text: string): string[] =>
  text ? [`--input-file=${save(context, name, text)}`] : [];

async function failedLogs(open: () => Delivery, payload: Payload, context: ActionContext): Promise<string[]> {
  const given = context.inputs['failed-logs'];
  if (/^(false)?$/i.test(given)) return [];
  const runId = /^true$/i.test(given) ? `${payload.workflow_run?.id ?? context.env.GITHUB_RUN_ID}` : given;
  if (!/^\d+$/.test(runId)) {
    throw new UsageError(
      `The input failed-logs must be true, in a workflow, or a run's ID, not ${JSON.stringify(given)}.`,
    );
  }
  const logs = (await open().forge.readFailedLogs?.(runId)) ?? [];
  if (logs.length === 0) context.warn(`The workflow run ${runId} has no failed job, so the agent gets no log.`);
  return logs.flatMap(({ name, text }, at) => {
    const lines = text.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
    return asInput(context, `failed-job-${at + 1}.log`, `The log of the failed job "${name}":\n${lines}`);
  });
}

async function connect(checkout: Checkout, { base, head }: Ends): Promise<void> {
  if (await checkout.connect(base, head)) return;
  throw new UsageError(
    `The commits ${base} and ${head} could not be fetched. Is the repository checked out before this step?`,
  );
}

/** A head that is not checked out is reviewed as data. */
async function reviewedRange(checkout: Checkout, { base, head }: Ends): Promise<string[]> {
  const own = (await checkout.git(['rev-parse', 'HEAD'])) ?? '';
  const [onto, merged] =
    (await checkout.git(['cat-file', 'commit', 'HEAD']))?.split('\n\n', 1)[0]?.match(/(?<=^parent )\w+$/gm) ?? [];
  // GitHub's merge commit may be on a newer base than the event names.
  if (onto && merged === head && own !== base && (await checkout.obtain(onto))) return [`--base=${onto}`];
  await connect(checkout, { base, head });
  return [`--base=${base}`, ...(head === own ? [] : [`--head=${head}`])];
}

/** A comment's event checks out the default branch. A fork's code is never checked out in its place. */
async function turnToPull(checkout: Checkout, pull: Pull, context: ActionContext): Promise<string[]> {
  const { base, head, isFromFork } = pull;
  await connect(checkout, pull);
  if (!isFromFork && (await checkout.git(['checkout', '--quiet', '--detach', head])) === undefined) {
    throw new UsageError(`The pull request's head ${head} could not be checked out. Did an earlier step change files?`);
  }
  const diff = await checkout.git(['diff', '--no-ext-diff', '--no-textconv', `${base}...${head}`]);
  if (diff === undefined) throw new UsageError(`The diff of #${pull.number} could not be made, or has over 100 MB.`);
  const state = isFromFork ? 'It is from a fork, so the files here do not have it' : 'The files here have it';
  return asInput(context, 'pull-request.diff', `The pull request's change. ${state}.\n${diff}`);
}

async function aboutPull(delivery: Delivery, payload: Payload, context: ActionContext): Promise<string[]> {
  const { forge, target, event } = delivery;
  if (!target?.isPull) return [];
  const checkout = openCheckout(workingFolder(context.inputs), context);
  const base = target === event.target ? payload.pull_request?.base?.sha : undefined;
  if (isOn(context.inputs, 'review') && base && delivery.head)
    return reviewedRange(checkout, { base, head: delivery.head });
  const now = await forge.getPull(target.number);
  const pull = { ...now, head: delivery.head ?? now.head };
  return isOn(context.inputs, 'review') ? reviewedRange(checkout, pull) : turnToPull(checkout, pull, context);
}

async function earlierThreads(delivery: Delivery, context: ActionContext): Promise<string[]> {
  if (!delivery.target?.isPull) return [];
  const baseline = await readBaseline(delivery, delivery.target.number);
  return baseline.findings.length > 0 ? [`--baseline=${save(context, 'threads.json', JSON.stringify(baseline))}`] : [];
}

interface Wanted {
  mention: Said | undefined;
  /** Whether the run's findings carry on from those that are posted. */
  converges: boolean;
}

/** Gives the flags that hand it to the run. */
export async function gatherForgeData(
  open: () => Delivery,
  { mention, converges }: Wanted,
  context: ActionContext,
): Promise<string[]> {
  const payload = readPayload(context.env);
  const isReview = converges && isOn(context.inputs, 'review');
  const thread = mention ? await describeThread(payload, mention, open()) : describeSubject(isReview ? payload : {});
  return [
    ...asInput(context, 'thread.txt', thread),
    ...(await failedLogs(open, payload, context)),
    ...(mention || isReview ? await aboutPull(open(), payload, context) : []),
    ...(converges ? await earlierThreads(open(), context) : []),
  ];
}
