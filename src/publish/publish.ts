import { messageOf, UsageError } from '../core/errors.ts';
import { flagName } from '../settings/options.ts';
import type { Settings } from '../settings/settings.ts';
import { deliverComment } from './comment.ts';
import { type Delivery, needPullNumber, needTarget } from './delivery.ts';
import { type FinishedRun, vetted } from './finished-run.ts';
import { deliverIssue } from './issue.ts';
import { deliverPullRequest } from './pull-request.ts';
import { deliverPush } from './push.ts';
import { deliverReview } from './review.ts';

/** In this order: a review is of the head before the push. */
const WAYS = {
  review: deliverReview,
  push: deliverPush,
  pullRequest: deliverPullRequest,
  issue: deliverIssue,
  comment: deliverComment,
};

export type Way = keyof typeof WAYS;

/** The ways that the flags ask for. Throws a `UsageError` if there is none, or if one has nowhere to go. */
export function chooseWays(flags: Partial<Pick<Settings, Way>>, delivery: Delivery): Way[] {
  const all = Object.keys(WAYS) as Way[];
  const ways = all.filter((way) => flags[way]);
  if (ways.length === 0)
    throw new UsageError(`Say what to publish: ${all.map((way) => `--${flagName(way)}`).join(', ')}.`);
  if (flags.push && flags.pullRequest)
    throw new UsageError('The patch goes one way. Give --push or --pull-request, not both.');
  if (flags.comment) needTarget(delivery, '--comment');
  if (flags.review || flags.push) needPullNumber(delivery, flags.review ? '--review' : '--push');
  return ways;
}

/** Tries every way, whatever becomes of the others, and returns what could not be delivered. */
export async function publish(finished: FinishedRun, ways: Way[], delivery: Delivery): Promise<string[]> {
  const checked = vetted(finished);
  const problems: string[] = [];
  for (const way of ways) {
    await WAYS[way](checked, delivery).catch((error) => {
      delivery.signal.throwIfAborted();
      problems.push(`--${flagName(way)} was not delivered. ${messageOf(error)}`);
    });
  }
  return problems;
}
