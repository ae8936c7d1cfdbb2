import { failsTheRun, outcome } from '../../core/outcome.ts';
import type { Run } from '../../core/run.ts';
import { clip } from '../../text/cut.ts';
import { toExactJson } from '../../text/exact-json.ts';
import { plural } from '../../text/units.ts';
import type { TimelineEntry } from '../stored/timeline.ts';
import { failedChecksFirst, firstFew, formatStart, gravestFirst, HEADLINES, label, remarks } from '../wording.ts';
import { type Content, html, Markup } from './html.ts';
import {
  cardSection,
  changes,
  checkRow,
  costs,
  coverage,
  cutFindingsNote,
  findingRow,
  listSection,
  runVerdict,
} from './page-parts.ts';
import { STYLE } from './page-style.ts';
import { timeline } from './page-timeline.ts';
import { renderProse } from './prose.ts';

const ANSWER_CHARACTERS = 200_000;
const MOST_FINDINGS = 2000;
const UNFOLDED_FINDINGS = 3;

/** One file, with no script. Its policy forbids every request, should any text ever slip through as markup. */
export function toDocument(title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="BoldCreate">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<title>${title}</title><style>${new Markup(STYLE)}</style></head>
<body><main>
${body}</main></body></html>
`.text;
}

function answer(run: Run): Content {
  if (run.structured) return html`<pre>${clip(toExactJson(run.structured, 2), ANSWER_CHARACTERS)}</pre>`;
  return run.answer.trim() && html`<div class="prose">${renderProse(run.answer, ANSWER_CHARACTERS)}</div>`;
}

/** All that follows a run's verdict, what went wrong first. */
function runSections(run: Run, steps: TimelineEntry[]): Content {
  const checks = failedChecksFirst(run);
  const passed = checks.filter((check) => check.passed);
  const findings = gravestFirst(run);
  const findingRows = findings
    .slice(0, MOST_FINDINGS)
    .map((finding, at) => findingRow(run, finding, at < UNFOLDED_FINDINGS && failsTheRun(run, finding)));
  const isPromptCut = label(run.prompt, 240) !== run.prompt.trim();
  return [
    cardSection('Checks', `${passed.length} of ${checks.length} passed`, checks.map(checkRow)),
    cardSection('Findings', `${findings.length}${cutFindingsNote(findings, MOST_FINDINGS)}`, findingRows),
    cardSection('Answer', '', answer(run)),
    coverage(run),
    listSection('Notes', '', firstFew(remarks(run), 50)),
    cardSection('Timeline', plural(steps.length, 'step'), timeline(run, steps)),
    run.patch && changes(run.patch),
    isPromptCut && cardSection('Prompt', '', html`<pre>${clip(run.prompt, 20_000)}</pre>`),
    run.start && costs(run),
  ];
}

export function toPage(run: Run, steps: TimelineEntry[]): string {
  const { start } = run;
  const about = start ? [`BoldCreate ${start.version}`, `${start.mode} mode`, start.session_id] : ['BoldCreate'];
  return toDocument(`${HEADLINES[outcome(run).status]} · ${label(run.prompt, 80) || 'BoldCreate'}`, [
    runVerdict(run),
    runSections(run, steps),
    html`<footer>${[formatStart(run), ...about].join(' · ')}</footer>\n`,
  ]);
}
