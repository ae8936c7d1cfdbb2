import { messageOf } from '../core/errors.ts';
import type { Finding } from '../core/events.ts';
import { hasFinished, isUnresolved, outcome } from '../core/outcome.ts';
import type { Run } from '../core/run.ts';
import { ForgeError } from '../forges/api.ts';
import type { InlineComment, Pull, Thread } from '../forges/forge.ts';
import { answerSection, code, fitted, text } from '../reports/summary.ts';
import { gravestFirst, label } from '../reports/wording.ts';
import { formatCount, plural } from '../text/units.ts';
import { type Anchor, anchorOf } from './anchor.ts';
import { type Delivery, needPullNumber, reviewId, Undelivered } from './delivery.ts';
import type { FinishedRun } from './finished-run.ts';
import { marker } from './markers.ts';
import { acceptPhrase, findingMarker, type Posted, readPosted, type Stamp } from './posted.ts';
import { planReview } from './review-plan.ts';
import { asFixed, BODY_BYTES, explanation, footer, headline, paragraphs } from './texts.ts';

const MOST_INLINE = 30;
const MOST_FINDINGS = 500;
/** The rest of a summary is for its opening. */
const ENTRIES_BYTES = 48_000;
const OPENING_BYTES = 14_000;

interface Reviewing extends Delivery {
  run: Run;
  pull: Pull;
  stamp: Stamp;
}

/** A finding in a review's summary. */
interface Entry {
  marker: string;
  text: string;
}

function toComment(finding: Finding, { coversAll, ...anchor }: Anchor, job: Reviewing): InlineComment {
  const tag = coversAll ? job.forge.suggestionTag?.(anchor.endLine - anchor.line + 1) : undefined;
  const top = `${findingMarker(job, finding, job.stamp, 1500)}<p>${headline(finding, !coversAll)}</p>`;
  return { ...anchor, body: fitted(BODY_BYTES, (room) => paragraphs(top, explanation(finding, room, tag))) };
}

function toEntry(finding: Finding, job: Reviewing): Entry {
  const own = findingMarker(job, finding, job.stamp, 400);
  const title = headline(finding, true);
  if (finding.state === 'fixed')
    return { marker: own, text: `<p>✅ <b>Fixed:</b> <del>${title.replace(/^\S+ /, '')}</del></p>` };
  const hint = `<sub>To accept it, comment ${code(acceptPhrase(finding))}</sub>`;
  const why = fitted(8000, (room) => explanation(finding, room));
  return { marker: own, text: paragraphs(`<details><summary>${title}</summary>`, why, hint, '</details>') };
}

/** A forge limits the size of a text, so many entries need several. */
function inPages(entries: Entry[]): Entry[][] {
  const pages: Entry[][] = [[]];
  let size = 0;
  for (const entry of entries) {
    const bytes = Buffer.byteLength(entry.marker + entry.text) + 2;
    if (size > 0 && size + bytes > ENTRIES_BYTES) {
      pages.push([]);
      size = 0;
    }
    size += bytes;
    pages.at(-1)?.push(entry);
  }
  return pages;
}

function opening({ run, pull }: Reviewing, newCount: number): string {
  const all = [...run.findings.values()];
  const counts = [
    plural(newCount, 'new finding'),
    ...Object.entries({
      'still open': all.filter(isUnresolved).length - newCount,
      fixed: all.filter(({ state }) => state === 'fixed').length,
      accepted: all.filter(({ state }) => state === 'accepted').length,
    }).flatMap(([name, count]) => (count > 0 ? `${formatCount(count)} ${name}` : [])),
  ];
  const unfinished = !hasFinished(run) && `<p>⚠️ The review did not finish: ${text(outcome(run).reason, 300)}</p>`;
  const title = `<p><b>BoldCreate reviewed</b> ${code(pull.head.slice(0, 7))}: ${counts.join(', ')}.</p>`;
  return fitted(OPENING_BYTES, (room) => paragraphs(title, unfinished, answerSection(run, room)));
}

async function post(job: Reviewing, top: string, comments: InlineComment[], entries: Entry[]): Promise<void> {
  const lead = entries.length > 0 && '<p>Not shown inline:</p>';
  const markers = entries.map((entry) => entry.marker).join('') || marker(reviewId(job));
  const body = markers + paragraphs(top, lead, ...entries.map((entry) => entry.text), footer(job));
  const shown = paragraphs(body, ...comments.map(({ path, line, body }) => `On ${path}:${line}\n${body}`));
  const what = `post a review of #${job.pull.number} with ${plural(comments.length, 'inline comment')}`;
  await job.write(what, shown, () => job.forge.addReview(job.pull, { body, comments }));
}

/** The edit is what counts. Resolving needs more rights than a review does. */
async function markFixed(job: Reviewing, { finding, state }: Posted, thread: Thread): Promise<void> {
  const { forge, pull, write } = job;
  const name = `"${label(finding.title, 80)}"`;
  if (state !== 'fixed') {
    const body =
      findingMarker(job, { ...finding, state: 'fixed' }, job.stamp, 100) + asFixed(thread.first.body, pull.head);
    await write(`mark ${name} as fixed`, body, () => forge.editThread(pull.number, thread, body));
  }
  if (!forge.resolveThread || thread.resolvedBy !== undefined) return;
  await write(`resolve ${name}`, '', async () => forge.resolveThread?.(pull.number, thread)).catch((error) => {
    if (!(error instanceof ForgeError) || error.status !== 403) throw error;
    job.say(`${name} is marked as fixed, and this token may not resolve its thread.`);
  });
}

/** Inline for as long as there is room, and the rest for the summary. */
async function place(news: Finding[], room: number, job: Reviewing): Promise<[InlineComment[], Entry[]]> {
  const diffs = news.length > 0 && room > 0 ? await job.forge.readDiff(job.pull.number) : new Map();
  const mayHaveMoved = job.run.change?.head !== job.pull.head;
  const [comments, entries]: [InlineComment[], Entry[]] = [[], []];
  for (const finding of news) {
    const anchor = comments.length < room && anchorOf(finding, diffs, mayHaveMoved);
    if (anchor) comments.push(toComment(finding, anchor, job));
    else entries.push(toEntry(finding, job));
  }
  return [comments, entries];
}

async function bringUpToDate(job: Reviewing, mostInline: number): Promise<void> {
  const { pull, stamp } = job;
  const posted = await readPosted(job, pull.number);
  const findings = gravestFirst(job.run).filter((each, at) => at < MOST_FINDINGS || !isUnresolved(each));
  const { news, fixed } = planReview(findings, posted, stamp);
  // What an earlier publish of this run got done counts towards its limit.
  const own = [...posted.values()].filter(({ run, state }) => run === stamp.run && state !== 'fixed');
  const [comments, entries] = await place(news, mostInline - own.filter(({ thread }) => thread).length, job);
  for (const each of fixed) {
    if (each.thread) await markFixed(job, each, each.thread);
    else if (each.state === 'open') entries.push(toEntry({ ...each.finding, state: 'fixed' }, job));
  }
  if (comments.length + entries.length === 0) return job.say(`No new finding for #${pull.number}.`);

  const [first = [], ...later] = inPages(entries);
  try {
    await post(job, opening(job, news.length + own.length), comments, first);
  } catch (error) {
    // One line that the forge does not take loses all the review, and the summary takes anything.
    if (comments.length === 0 || !(error instanceof ForgeError) || ![400, 422].includes(error.status)) throw error;
    job.warn(`The inline comments go in the summary instead. ${messageOf(error)}`);
    return bringUpToDate(job, 0);
  }
  for (const page of later) await post(job, '<p><b>BoldCreate</b>, continued.</p>', [], page);
}

/** Posts the findings that are news, and marks those that are fixed. */
export async function deliverReview({ run }: FinishedRun, delivery: Delivery): Promise<void> {
  const pull = await delivery.forge.getPull(needPullNumber(delivery, '--review'));
  const reviewed = delivery.head ?? pull.head;
  if (!pull.head.startsWith(reviewed)) {
    throw new Undelivered(
      `#${pull.number} has moved on from ${reviewed.slice(0, 7)}, so its lines may differ. Review the new head.`,
    );
  }
  const stamp = { run: label(String(run.start?.session_id), 40), at: Math.min(Number(run.startedAt) || 0, Date.now()) };
  await bringUpToDate({ ...delivery, run, pull, stamp }, MOST_INLINE);
  const left = [...run.findings.values()].filter(isUnresolved).length - MOST_FINDINGS;
  if (left > 0)
    throw new Undelivered(
      `A review holds the gravest ${MOST_FINDINGS} findings. The other ${formatCount(left)} are in report.html.`,
    );
}
