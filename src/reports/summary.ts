// Markdown for GitHub. Text from a run goes in only through `text`, `code` and `htmlBlock`.
import { outcome } from '../core/outcome.ts';
import type { Run } from '../core/run.ts';
import type { Ending } from '../core/status.ts';
import { clip } from '../text/cut.ts';
import { toExactJson } from '../text/exact-json.ts';
import { formatCount, formatDuration, plural } from '../text/units.ts';
import { escapeHtml, html, type Markup } from './html/html.ts';
import { escapeReferences, renderProse } from './html/prose.ts';
import { describeCoverage, listCoverage } from './review-wording.ts';
import type { TimelineEntry } from './stored/timeline.ts';
import {
  failedChecksFirst,
  firstFew,
  gradeOf,
  gravestFirst,
  HEADLINES,
  label,
  otherShortfalls,
  placeOf,
  remarks,
  runFacts,
  statusTone,
  type Tone,
  withoutLogPath,
} from './wording.ts';

/** GitHub drops a step summary of more than 1 MiB, and refuses a comment of more than 65,536 characters. */
export const SUMMARY_BYTES = 900_000;

export const ICONS: Record<Tone, string> = { good: '✅', bad: '❌', warn: '⚠️', plain: '⏹️' };

const entity = (character: string): string => `&#${character.charCodeAt(0)};`;
/** Within a line of Markdown, addresses become links even in `<code>`. An `@` counts until a tag parts it from its word. */
const inert = (raw: string): string =>
  escapeHtml(raw)
    .replace(/[\\`*[\]~|$#]|(?<![a-z0-9])_|_(?![a-z0-9])|\/(?=\/)|(?<=www)\./gi, entity)
    .replaceAll('@', '<span>@</span>');

/** One line of text. It must not start a line of Markdown, where `#` or `-` would count. */
export const text = (raw: string, count = 1000): string => escapeReferences(label(raw, count), inert);
export const code = (raw: string, count = 200): string => `<code>${inert(label(raw, count))}</code>`;

/**
 * Markdown is not read inside an HTML block, which lasts until a blank line. So this has none, nor a line that starts
 * with `/`, which is a command to GitLab. GitLab also finds "closes #1" in the text as it is written.
 */
export function htmlBlock(markup: Markup): string {
  return markup.text.replace(/\n(?=[^\S\n]*(?:\n|::|\/|```|>>>))|[[\u2028\u2029]|#(?=\d)|:(?=\/\/)/g, entity);
}

export function heading({ status, reason }: Ending): string {
  return `## ${ICONS[statusTone(status)]} BoldCreate: ${HEADLINES[status]}\n\n<p>${text(reason, 2000)}</p>`;
}

const list = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');
const titled = (title: string, body: string): string => body && `### ${title}\n\n${body}`;
const folded = (title: string, body: string): string =>
  body && `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
export const leftOut = (all: unknown[], count: number): string[] =>
  all.length > count ? [`… and ${formatCount(all.length - count)} more, in report.html`] : [];

export function checksSection(run: Run, room: number): string {
  const all = failedChecksFirst(run);
  const count = Math.ceil(room / 2000);
  const blocks = all.slice(0, count).map(({ name, passed, output, duration_ms }) => {
    const line = `${ICONS[passed ? 'good' : 'bad']} ${code(name)} · ${formatDuration(duration_ms)}`;
    const shown = clip(withoutLogPath(output).trim(), Math.min(3000, room / 4));
    return passed || !shown ? line : `${line}\n\n${htmlBlock(html`<div><pre>${shown}</pre></div>`)}`;
  });
  return [...blocks, ...leftOut(all, count)].join('\n\n');
}

export function findingsSection(run: Run, room: number): string {
  const all = gravestFirst(run);
  const count = Math.ceil(room / 600);
  const blocks = all.slice(0, count).map((finding) => {
    const place = finding.file ? ` · ${code(placeOf(finding))}` : '';
    const title = `<b>${text(gradeOf(finding))}</b> · ${text(finding.title, 200)}${place}`;
    const detail = renderProse(finding.detail, Math.max(200, Math.min(4000, room / all.length)));
    return `<details><summary>${title}</summary>${htmlBlock(html`<blockquote>${detail}</blockquote>`)}</details>`;
  });
  return [...blocks, ...leftOut(all, count)].join('\n\n');
}

export function answerSection({ structured, answer: prose }: Run, room: number): string {
  if (structured) {
    const json = clip(toExactJson(structured, 2), room);
    return htmlBlock(html`<div><pre>${json}</pre></div>`);
  }
  return prose.trim() && htmlBlock(html`<blockquote>\n${renderProse(prose, room)}\n</blockquote>`);
}

function work(steps: TimelineEntry[], room: number): string {
  const all = steps.filter(({ task }) => task);
  const count = Math.min(100, Math.ceil(room / 600));
  const rows = all.slice(-count).map(({ kind, title, tone, ending, ms }) => {
    const what = kind === 'helper' ? `Helper: ${text(title, 120)}` : code(title, 120);
    return `| ${ICONS[tone]} | ${what} | ${text(ending)} | ${formatDuration(ms)} |`;
  });
  const title = `${all.length > count ? `The last ${count} of ` : ''}${plural(all.length, 'task')}`;
  return folded(title, all.length ? ['| | Task | Ending | Time |', '|---|---|---|--:|', ...rows].join('\n') : '');
}

/** All that follows a run's heading, in about `room` characters for each part. */
function summarySections(run: Run, steps: TimelineEntry[], room: number): string {
  const few = (lines: string[]): string =>
    list(firstFew(lines, Math.min(10, Math.ceil(room / 2000))).map((line) => `<span>${text(line)}</span>`));
  const changed = firstFew(run.changedFiles ?? [], Math.min(100, Math.ceil(room / 600)));
  return [
    few(otherShortfalls(run)),
    run.start ? `<sub>${text(run.start.model)} · ${escapeHtml(runFacts(run).join(' · '))}</sub>` : '',
    titled('Checks', checksSection(run, room)),
    titled('Findings', findingsSection(run, room)),
    titled('Answer', answerSection(run, room)),
    run.change
      ? titled(
          'Coverage',
          `<p>${text(describeCoverage(run.change))}</p>\n\n${few(listCoverage(run.change, false))}`.trim(),
        )
      : '',
    titled('Notes', few(remarks(run))),
    folded(`${plural(run.changedFiles?.length ?? 0, 'file')} changed`, list(changed.map((file) => code(file)))),
    work(steps, room),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The fullest text of `build` within `limit` bytes. Escapes make its size hard to foresee. */
export function fitted(limit: number, build: (room: number) => string): string {
  for (let room = Math.floor(limit / 2); ; room = Math.floor(room / 2)) {
    const summary = build(room);
    if (Buffer.byteLength(summary) <= limit || room < 100) return summary;
  }
}

/** `limit` is in bytes, and at least 40,000. */
export function toSummary(run: Run, steps: TimelineEntry[], limit = SUMMARY_BYTES): string {
  return fitted(limit, (room) => {
    const summary = `${heading(outcome(run))}\n\n${summarySections(run, steps, room)}`;
    return `${summary.trimEnd()}\n`;
  });
}
