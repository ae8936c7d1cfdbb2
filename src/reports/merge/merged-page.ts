import { emptyRun } from '../../core/run.ts';
import { clip } from '../../text/cut.ts';
import { formatCount, plural } from '../../text/units.ts';
import { JOB_FILES } from '../../workspace/batch-folder.ts';
import { PAGE_FILE } from '../../workspace/workspace.ts';
import { type Content, html, type Markup } from '../html/html.ts';
import { toDocument } from '../html/page.ts';
import {
  cardSection,
  checkRow,
  cutFindingsNote,
  facts,
  findingRow,
  listItems,
  listSection,
  verdictCard,
} from '../html/page-parts.ts';
import { renderProse } from '../html/prose.ts';
import { MARKS } from '../terminal/paint.ts';
import { firstFew, HEADLINES, label, statusTone } from '../wording.ts';
import { allFindings, type Merged, type MergedJob, worstFirst } from './merged.ts';
import { describeOverlaps, gistOf, jobFacts, mergedFacts, otherProblems } from './merged-text.ts';

/** Shared by all jobs. Each one's own page has the rest. */
const ANSWER_CHARACTERS = 2_000_000;
const MOST_FINDINGS = 500;
const UNFOLDED_JOBS = 3;

function links({ folder, hasRun, isJob, changed = [] }: MergedJob): Content {
  const link = (file: string, words: string): Markup =>
    html`<a href="./${encodeURIComponent(folder)}/${file}">${words}</a>`;
  const patch = isJob &&
    changed.length > 0 && [' · ', link(JOB_FILES.patch, 'Patch'), `: ${firstFew(changed, 10).join(', ')}`];
  return hasRun && html`<p class="about">${link(PAGE_FILE, 'Full report')}${patch}</p>`;
}

function jobRow(job: MergedJob, room: number, isOpen: boolean): Markup {
  const { status, reason } = job.ending;
  const tone = statusTone(status);
  const answer = job.result.result.trim();
  return html`<details class="${tone}"${isOpen && ' open'}><summary><b>${MARKS[tone]}</b>\
<span class="title"><strong>${label(job.name, 200)}</strong> <small>${label(gistOf(job), 160)}</small></span>\
<small class="ending">${[status, ...jobFacts(job)].join(' · ')}</small></summary>\
${status !== 'success' && html`<pre>${clip(reason, 2000)}</pre>`}${job.failedChecks.map(checkRow)}\
${answer && html`<div class="prose">${renderProse(answer, room)}</div>`}${links(job)}</details>\n`;
}

export function toMergedPage(merged: Merged): string {
  const { jobs, ending, overlaps } = merged;
  const problems = listItems(otherProblems(merged), 2000);
  const room = Math.min(20_000, Math.ceil(ANSWER_CHARACTERS / jobs.length));
  const rows = worstFirst(jobs).map((job, at) =>
    jobRow(job, room, at < UNFOLDED_JOBS && job.ending.status !== 'success'),
  );
  const findings = allFindings(merged);
  const findingRows = findings.slice(0, MOST_FINDINGS).map((finding) => findingRow(emptyRun(0), finding, false));
  return toDocument(`${HEADLINES[ending.status]} · ${plural(jobs.length, 'job')}`, [
    verdictCard(ending, [
      problems.length > 0 && html`<ul>${problems}</ul>`,
      html`<dl>${facts(mergedFacts(merged))}</dl>`,
    ]),
    listSection('Patches that overlap', plural(overlaps.length, 'file'), describeOverlaps(merged, 200)),
    cardSection('Jobs', formatCount(jobs.length), rows),
    cardSection('Findings', formatCount(findings.length) + cutFindingsNote(findings, MOST_FINDINGS), findingRows),
  ]);
}
