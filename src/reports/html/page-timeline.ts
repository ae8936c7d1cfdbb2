import type { Run } from '../../core/run.ts';
import { formatCount, formatDuration } from '../../text/units.ts';
import { runDuration } from '../result.ts';
import type { TimelineEntry } from '../stored/timeline.ts';
import { MARKS } from '../terminal/paint.ts';
import { formatClock, label } from '../wording.ts';
import { type Content, html, type Markup } from './html.ts';

/** A longer timeline is folded into groups of this many steps, since a browser lays out nothing that is folded. */
const GROUP_STEPS = 200;
const TITLE_CHARACTERS = 160;
const LEADS = { command: '$ ', helper: 'Helper: ', check: 'Check: ', call: '', hook: 'Hook ', said: '' };

function track({ at, ms, kind }: TimelineEntry, totalMs: number): Markup {
  const percent = (part: number): number => Math.min(100, Math.max(0, Math.round((part / totalMs) * 1000) / 10));
  const left = Math.min(98, percent(at));
  const bar = kind !== 'said' && html`<i style="margin-left:${left}%;width:${Math.min(100 - left, percent(ms))}%"></i>`;
  return html`<span class="track">${bar}</span>`;
}

function aboutTask({ task }: TimelineEntry): Content {
  if (!task) return undefined;
  const how = { foreground: '', background: 'started in the background', timed_out: 'moved to the background' };
  const facts = [task.task, task.description && label(task.description, 200), how[task.started_as]];
  const link = task.log && html` · <a href="./tasks/${encodeURIComponent(task.task)}.log">whole log</a>`;
  return html`<p class="about">${facts.filter(Boolean).join(' · ')}${link}</p>`;
}

/** What the row shows while it is folded. */
function rowSummary(step: TimelineEntry, short: string, totalMs: number): Markup {
  const { kind, agent, tone, ending } = step;
  const text = `${LEADS[kind]}${short}`;
  const isCode = text.startsWith('$ ') && kind !== 'said';
  const title = isCode ? html`<code class="title">${text}</code>` : html`<span class="title">${text}</span>`;
  const took = kind !== 'said' && kind !== 'call' && formatDuration(step.ms);
  const facts = [kind === 'helper' && step.task?.task, ending !== 'done' && ending, took].filter(Boolean).join(' · ');
  return html`<summary><time>${formatClock(step.at)}</time>\
<b>${kind !== 'said' && MARKS[tone]}</b>${title}${agent !== 'main' && html`<small>by ${agent}</small>`}\
<small class="ending">${facts}</small>${track(step, totalMs)}</summary>`;
}

function row(step: TimelineEntry, totalMs: number, isOpen: boolean): Markup {
  const { kind, agent, tone, title, output } = step;
  const isSaid = kind === 'said';
  const short = label(title, TITLE_CHARACTERS);
  const wholeTitle = (isSaid || short !== title.trim()) && html`<pre>${title}</pre>`;
  const shownOutput = !isSaid && html`<pre>${output.trim() ? output : '(no output)'}</pre>`;
  const classes = [tone, isSaid && 'said', agent !== 'main' && 'helped'].filter(Boolean).join(' ');
  return html`<details class="${classes}"${isOpen && ' open'}>${rowSummary(step, short, totalMs)}\
${wholeTitle}${shownOutput}${aboutTask(step)}</details>\n`;
}

function group(steps: TimelineEntry[], first: number, rows: Markup[], isOpen: boolean): Markup {
  const failed = steps.filter(({ tone }) => tone === 'bad').length;
  const range = `Steps ${formatCount(first + 1)} to ${formatCount(first + steps.length)}`;
  return html`<details class="group ${failed ? 'bad' : 'plain'}"${isOpen && ' open'}><summary>\
<time>${formatClock(steps[0]?.at ?? 0)}</time><b></b><span class="title">${range}</span>\
<small class="ending">${failed > 0 && `${formatCount(failed)} failed`}</small></summary>${rows}</details>\n`;
}

/** Every step as a row that unfolds, with a bar for when it ran. A task that never ended starts unfolded. */
export function timeline(run: Run, steps: TimelineEntry[]): Markup[] {
  const totalMs = Math.max(1, runDuration(run));
  const unended = steps.findLast(({ task }) => task && !task.end);
  const rows = steps.map((step) => row(step, totalMs, step === unended));
  if (steps.length <= GROUP_STEPS) return rows;
  return Array.from({ length: Math.ceil(steps.length / GROUP_STEPS) }, (_, count) => {
    const first = count * GROUP_STEPS;
    const end = (count + 1) * GROUP_STEPS;
    return group(steps.slice(first, end), first, rows.slice(first, end), end >= steps.length);
  });
}
