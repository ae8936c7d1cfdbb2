import { outcome } from '../core/outcome.ts';
import type { Run } from '../core/run.ts';
import { answerOf } from '../reports/result.ts';
import type { TimelineEntry } from '../reports/stored/timeline.ts';
import { MARKS, type Paint } from '../reports/terminal/paint.ts';
import { coverageLines, showFinding } from '../reports/terminal/review-lines.ts';
import {
  checkTone,
  diffTone,
  firstFew,
  formatClock,
  formatStart,
  gravestFirst,
  HEADLINES,
  label,
  otherShortfalls,
  remarks,
  runFacts,
  statusTone,
} from '../reports/wording.ts';
import { defuse } from '../text/defuse.ts';
import { formatCount, formatDuration, plural } from '../text/units.ts';

interface TextOptions {
  paint: Paint;
  /** Every step, with all the output that the report holds. */
  verbose: boolean;
  isLive: boolean;
}

const LAST_STEPS = 60;
const EARLIER_FAILURES = 20;
const OUTPUT_LINES = { good: 3, plain: 3, warn: 12, bad: 12 };
const DIFF_LINES = 60;

const linesOf = (text: string): string[] => (text.trim() ? defuse(text).trimEnd().split('\n') : []);

function outputLines(output: string, most: number, { paint, verbose }: TextOptions): string[] {
  const lines = linesOf(output);
  const left = verbose ? 0 : lines.length - most;
  const shown = left > 0 ? [`… ${plural(left, 'earlier line')}`, ...lines.slice(left)] : lines;
  return shown.map((line) => paint('dim', `        │ ${verbose || line.length < 200 ? line : label(line, 200)}`));
}

function stepLines(step: TimelineEntry, options: TextOptions): string[] {
  const { paint, verbose } = options;
  const { kind, agent, tone, task } = step;
  const start = `${paint('dim', formatClock(step.at).padStart(5))} `;
  const lead = { command: '$ ', helper: 'helper: ', check: 'check: ', hook: 'hook ', call: '', said: '' }[kind];
  const title = defuse(`${agent === 'main' ? '' : `[${agent}] `}${lead}${label(step.title, verbose ? 4000 : 160)}`);
  if (kind === 'said') return [start + paint('dim', `» ${title}`)];
  const facts = [task?.task, step.ending, kind !== 'call' && formatDuration(step.ms)].filter(Boolean).join(', ');
  const isWorthShowing = verbose || kind !== 'call' || tone !== 'good';
  return [
    `${start}${paint(tone, MARKS[tone])} ${title}${facts && paint('dim', defuse(`  (${facts})`))}`,
    ...(isWorthShowing ? outputLines(step.output, OUTPUT_LINES[tone], options) : []),
  ];
}

function timeline(steps: TimelineEntry[], options: TextOptions): string[] {
  const earlier = options.verbose ? [] : steps.slice(0, -LAST_STEPS);
  const failures = earlier.filter(({ tone }) => tone === 'bad' || tone === 'warn').slice(-EARLIER_FAILURES);
  const left = earlier.length - failures.length;
  return [
    ...(left ? [options.paint('dim', `${plural(left, 'earlier step')} left out; --verbose shows all.`)] : []),
    ...[...failures, ...steps.slice(earlier.length)].flatMap((step) => stepLines(step, options)),
  ];
}

function diffLines({ patch }: Run, { paint, verbose }: TextOptions): string[] {
  const lines = linesOf(patch?.excerpt ?? '');
  const shown = verbose ? lines : lines.slice(0, DIFF_LINES);
  return [
    ...linesOf(patch ? `${plural(patch.changed.length, 'file')}, in ${patch.file}` : ''),
    ...shown.map((line) => paint(diffTone(line) ?? 'plain', line)),
    ...(shown.length < lines.length ? [paint('dim', `… ${formatCount(lines.length - shown.length)} more lines`)] : []),
  ];
}

function aboutRun(run: Run): string[] {
  if (!run.start) return ['The run never started.'];
  const { model, workspace } = run.start;
  return [[formatStart(run), model, plural(run.turns, 'turn'), ...runFacts(run)].join(' · '), workspace];
}

/** A run for a terminal: the verdict, then what led to it. */
export function toText(run: Run, steps: TimelineEntry[], options: TextOptions): string {
  const { paint, verbose, isLive } = options;
  const { status, reason } = outcome(run);
  const isStillGoing = isLive && !run.hasEnded;
  const tone = isStillGoing ? 'warn' : statusTone(status);
  const few = (texts: string[]): string[] => firstFew(texts, verbose ? Infinity : 10).flatMap(linesOf);
  const section = (title: string, lines: string[]): string[] =>
    lines.length ? ['', paint('bold', title), ...lines] : [];
  const checks = [...run.checks.values()].map((check) =>
    paint(checkTone(check), defuse(`${MARKS[checkTone(check)]} ${label(check.name, 200)}`)),
  );
  const verdict = isStillGoing ? `Still going, as process ${run.start?.pid}` : `${HEADLINES[status]}: ${reason}`;
  return [
    paint(tone, defuse(`${MARKS[tone]} ${verdict}`)),
    ...(isStillGoing ? [] : few(otherShortfalls(run))),
    ...aboutRun(run).map((line) => paint('dim', defuse(line))),
    ...section('Prompt', linesOf(verbose ? run.prompt : label(run.prompt, 400))),
    ...section('Answer', linesOf(answerOf(run))),
    ...section('Checks', checks),
    ...section(
      'Findings',
      gravestFirst(run).flatMap((finding) => showFinding(run, finding, paint)),
    ),
    ...section('Coverage', coverageLines(run, paint, verbose)),
    ...section('Notes', few(remarks(run))),
    ...section('Timeline', timeline(steps, options)),
    ...section('Changes', diffLines(run, options)),
    '',
  ].join('\n');
}
