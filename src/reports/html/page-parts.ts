import path from 'node:path';
import type { Checked, Finding, PatchWritten } from '../../core/events.ts';
import { failsTheRun, isUnresolved, outcome } from '../../core/outcome.ts';
import { type Run, totalTokens } from '../../core/run.ts';
import { type Ending, exitCode } from '../../core/status.ts';
import { clip } from '../../text/cut.ts';
import { formatCount, formatDuration, plural } from '../../text/units.ts';
import { runDuration } from '../result.ts';
import { codeLines, describeCoverage, listCoverage } from '../review-wording.ts';
import { MARKS } from '../terminal/paint.ts';
import {
  diffTone,
  firstFew,
  formatCost,
  HEADLINES,
  label,
  otherShortfalls,
  placeOf,
  statusTone,
  withoutLogPath,
} from '../wording.ts';
import { type Content, html, type Markup } from './html.ts';
import { renderProse } from './prose.ts';

function section(title: string, note: string, body: Content): Markup {
  return html`<section><h2>${title} <small>${note}</small></h2>${body}</section>\n`;
}

/** A section whose body is a card. An empty body gives none. */
export function cardSection(title: string, note: string, body: Content): Content {
  const isEmpty = Array.isArray(body) ? body.length === 0 : !body;
  return !isEmpty && section(title, note, html`<div class="card">${body}</div>`);
}

/** A section that lists lines of text. No lines give none. */
export function listSection(title: string, note: string, lines: string[]): Content {
  return lines.length > 0 && section(title, note, html`<ul class="card padded">${listItems(lines, 2000)}</ul>`);
}

export function listItems(lines: string[], characters: number): Markup[] {
  return lines.map((line) => html`<li>${clip(line, characters)}</li>`);
}

/** What to add to the count of findings where a page shows only `most` of them. */
export function cutFindingsNote(findings: Finding[], most: number): string {
  return findings.length > most ? `; the gravest ${most} are here, all in result.json` : '';
}

export function facts(pairs: Record<string, string | undefined>): Markup[] {
  const known = Object.entries(pairs).filter(([, value]) => value);
  return known.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`);
}

/** The card that a page starts with. `more` follows the reason. */
export function verdictCard(ending: Ending, more: Content): Markup {
  const tone = statusTone(ending.status);
  return html`<header class="card verdict ${tone}"><h1>${MARKS[tone]} ${HEADLINES[ending.status]} \
<small>exit ${exitCode(ending)}</small></h1><p>${clip(ending.reason, 4000)}</p>${more}</header>\n`;
}

export function runVerdict(run: Run): Markup {
  const others = listItems(firstFew(otherShortfalls(run), 8), 1000);
  const tasks = [...run.tasks.values()];
  const helpers = tasks.filter(({ kind }) => kind === 'helper').length;
  const figures = facts({
    Duration: formatDuration(runDuration(run)),
    Turns: formatCount(run.turns),
    Commands: formatCount(tasks.length - helpers),
    Helpers: helpers ? formatCount(helpers) : undefined,
    Refusals: run.refusals.length ? formatCount(run.refusals.length) : undefined,
    Tokens: formatCount(totalTokens(run)),
    Cost: run.costUsd === null ? 'unknown' : formatCost(run.costUsd),
    Model: run.start?.replay_of ? 'none: a replay' : run.start?.model,
  });
  return verdictCard(outcome(run), [
    others.length > 0 && html`<ul>${others}</ul>`,
    run.prompt && html`<p class="job">Prompt: ${label(run.prompt, 240)}</p>`,
    run.start && html`<dl>${figures}</dl>`,
  ]);
}

export function checkRow({ name, passed, reason, output, duration_ms }: Checked): Markup {
  const tone = passed ? 'good' : 'bad';
  return html`<details class="${tone}"${!passed && ' open'}><summary><b>${MARKS[tone]}</b>\
<code class="title">${label(name, 500)}</code>\
<small class="ending">${passed ? 'passed' : 'failed'} · ${formatDuration(duration_ms)}</small></summary>\
<pre class="from-end">${clip(output.trim() ? withoutLogPath(output) : (reason ?? '(no output)'), 20_000)}</pre></details>\n`;
}

export function findingRow(run: Run, finding: Finding, isOpen: boolean): Markup {
  const { severity, title, detail, rule, suggestion, state = 'new' } = finding;
  const tone = { info: 'plain', low: 'plain', medium: 'warn', high: 'bad', critical: 'bad' }[severity];
  const code = codeLines(finding).map(({ text, isNamed }) => html`<span class="${isNamed && 'warn'}">${text}</span>`);
  return html`<details class="${isUnresolved(finding) ? tone : 'plain'}"${isOpen && ' open'}><summary><span class="severity">${severity}</span>\
<span class="title">${label(title, 500)}</span>${failsTheRun(run, finding) && html`<small class="ending">fails the run</small>`}\
${state !== 'new' && html`<small>${state}</small>`}<small><code>${placeOf(finding)}</code></small></summary>\
${code.length > 0 && html`<pre class="diff">${code}</pre>`}\
<div class="prose">${renderProse(detail, 8000)}\
${suggestion !== undefined && html`<p><small>Suggested in their place:</small></p><pre>${clip(suggestion, 8000)}</pre>`}\
${rule && html`<p><small>Rule: ${rule}</small></p>`}</div></details>\n`;
}

/** What a review read, and what it left out. */
export function coverage({ change }: Run): Content {
  return change && listSection('Coverage', describeCoverage(change), firstFew(listCoverage(change, true), 2000));
}

export function changes({ changed, excerpt, file }: PatchWritten): Markup {
  const lines = clip(excerpt, 200_000).trimEnd().split('\n');
  const diff = lines.map((line) => html`<span class="${diffTone(line)}">${line || ' '}</span>`);
  return section(
    'Changes',
    `${plural(changed.length, 'file')}; the whole patch is in ${path.basename(file)}`,
    html`<div class="card"><p class="about">${firstFew(changed, 100).join(', ') || 'Nothing changed.'}</p>\
${excerpt && html`<pre class="diff">${diff}</pre>`}</div>`,
  );
}

export function costs({ usage, costUsd }: Run): Markup {
  const figures = facts({
    'Input tokens': formatCount(usage.input_tokens),
    'Read from the cache': formatCount(usage.cache_read_input_tokens),
    'Written to the cache': formatCount(usage.cache_creation_input_tokens),
    'Output tokens': formatCount(usage.output_tokens),
    Total: costUsd === null ? 'unknown price' : formatCost(costUsd),
  });
  return section('Cost', 'all agents together', html`<dl class="card padded">${figures}</dl>`);
}
