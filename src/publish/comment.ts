import { readTimeline } from '../reports/stored/timeline.ts';
import { toSummary } from '../reports/summary.ts';
import { type Delivery, jobId, needTarget } from './delivery.ts';
import type { FinishedRun } from './finished-run.ts';
import { isSameText, marker, readMarkers } from './markers.ts';
import { BODY_BYTES, footer, paragraphs } from './texts.ts';

/** Edits this job's comment, or makes it. */
export async function deliverComment({ run, source }: FinishedRun, delivery: Delivery): Promise<void> {
  const { forge, write, say } = delivery;
  const target = needTarget(delivery, '--comment');
  const id = jobId(delivery, ...(delivery.replyTo ? [delivery.replyTo] : []));
  const summary = source.mask.hide(toSummary(run, readTimeline(run, source), BODY_BYTES));
  const body = marker(id) + paragraphs(summary.trimEnd(), footer(delivery));

  const marked = (await forge.listComments(target)).filter((comment) => readMarkers(comment.body, id).length > 0);
  const login = marked.length > 0 && (await forge.ownLogin());
  const own = marked.findLast(({ author }) => author === login);
  const where = `the comment on #${target.number}`;
  if (!own) await write(`post ${where}`, body, () => forge.addComment(target, body));
  else if (isSameText(own.body, body)) say(`No change: ${where} is up to date.`);
  else await write(`update ${where}`, body, () => forge.editComment(target, own.id, body));
}
