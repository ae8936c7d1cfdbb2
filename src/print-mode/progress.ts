import type { Event, Stamped, ToolResult } from '../core/events.ts';
import { outcome } from '../core/outcome.ts';
import { type Run, type TaskRecord, totalTokens } from '../core/run.ts';
import { toAnnotations } from '../reports/terminal/annotations.ts';
import { endLine, linesFor, type ProgressLine } from '../reports/terminal/event-lines.ts';
import { MARKS, type Style } from '../reports/terminal/paint.ts';
import { coverageLines, findingLines } from '../reports/terminal/review-lines.ts';
import { createScreen } from '../reports/terminal/screen.ts';
import {
  confirmedLooseEnds,
  firstFew,
  formatClock,
  formatCost,
  label,
  otherShortfalls,
  remarks,
  runFacts,
  statusTone,
  withoutLogPath,
} from '../reports/wording.ts';
import type { Environment } from '../settings/settings.ts';
import { clip, tail } from '../text/cut.ts';
import { defuse } from '../text/defuse.ts';
import { formatDuration, plural } from '../text/units.ts';

export interface ProgressOptions {
  verbose?: boolean;
  quiet?: boolean;
  env: Environment;
  /** With `stream-json`, stdout is written during the run, and a status line would be in its way on a terminal. */
  outputFormat?: string;
}

export interface Progress {
  onEvent(event: Event, run: Run): void;
  finish(run: Run): void;
}

const OUTPUT_CHARACTERS = 4000;
const FAILURE_LINES = 6;
/** GitLab cuts a log at 4 MB, and the verdict comes last. */
const ALL_OUTPUT_CHARACTERS = 1_000_000;

const clock = (ms: number): string => formatClock(ms).padStart(5);

function describeWork(run: Run, live: Set<TaskRecord>): string {
  const tasks = [...live];
  const awaited = tasks.findLast(({ started_as, kind }) => started_as === 'foreground' && kind === 'command');
  const named = awaited ?? tasks.at(-1);
  const work =
    named && `Running ${label(named.title, 40)} (${named.task}, ${formatDuration(Date.now() - named.startedAt)})`;
  const spent = [plural(run.turns, 'turn'), plural(totalTokens(run), 'token'), formatCost(run.costUsd)];
  return [work ?? 'Working', tasks.length > 1 && `${tasks.length} tasks`, ...spent].filter(Boolean).join(' · ');
}

/** Owns stderr in print mode. */
export function createProgress({ verbose = false, quiet = false, env, outputFormat }: ProgressOptions): Progress {
  const screen = createScreen(env, !(outputFormat === 'stream-json' && process.stdout.isTTY));
  const { paint } = screen;
  const live = new Set<TaskRecord>();
  /** Foreground commands that have ended, by their call, whose result is about to bring their output. */
  const ended = new Map<string, TaskRecord>();
  let outputLeft = ALL_OUTPUT_CHARACTERS;
  // Servers and sandboxes may be slow to start. A drawn line would be left behind if the start fails.
  if (!quiet && !screen.isLive) screen.watch(() => 'Still starting.');

  function outputLines({ output, style }: ProgressLine): string[] {
    const isWhole = verbose || screen.folds;
    if (!output || outputLeft <= 0 || !(isWhole || style === 'bad')) return [];
    const own = withoutLogPath(output);
    const text = defuse(isWhole ? clip(own, OUTPUT_CHARACTERS) : tail(own, 1000)).trimEnd();
    const lines = text ? text.split('\n').slice(isWhole ? 0 : -FAILURE_LINES) : [];
    const shown = lines.map((line) => paint('dim', `      │ ${line}`));
    outputLeft -= shown.join('').length;
    return outputLeft > 0 ? shown : [...shown, '      │ [From here on, output is only in the reports.]'];
  }

  function show(run: Run, line: ProgressLine): void {
    const text = defuse(clip(line.text, OUTPUT_CHARACTERS)).replaceAll('\n', ' ');
    const time = paint('dim', clock(run.lastEventAt - run.startedAt));
    screen.printGroup(`${time} ${paint(line.style, text)}`, outputLines(line));
  }

  function resultLines(event: Stamped<ToolResult>, run: Run): ProgressLine[] {
    const key = `${event.agent} ${event.call_id}`;
    const command = ended.get(key);
    ended.delete(key);
    return command ? [endLine(run, command, event.text)] : linesFor(event, run, verbose);
  }

  function linesOf(event: Event, run: Run): ProgressLine[] {
    if (event.type === 'tool_result') return resultLines(event, run);
    const task = 'task' in event ? run.tasks.get(event.task) : undefined;
    if (task && event.type === 'task_started') live.add(task);
    if (task && event.type === 'task_ended') {
      live.delete(task);
      if (task.started_as === 'foreground') {
        ended.set(`${task.owner} ${task.call_id}`, task);
        return [];
      }
    }
    return linesFor(event, run, verbose);
  }

  function verdictLines(run: Run): string[] {
    const { status, reason } = outcome(run);
    const styled = (style: Style, texts: string[]): string[] =>
      firstFew(texts, 10).map((text) => paint(style, defuse(clip(text, OUTPUT_CHARACTERS))));
    if (!run.start) return styled('bad', [`boldcreate: ${reason}`]);
    const tone = statusTone(status);
    const facts = defuse([...runFacts(run), run.start.workspace].join(' · '));
    return [
      ...styled('warn', quiet ? remarks(run) : confirmedLooseEnds(run)),
      ...styled(tone, [reason, ...otherShortfalls(run)]),
      `${paint(tone, `${MARKS[tone]} ${status}`)} · ${facts}`,
    ];
  }

  return {
    onEvent(event, run): void {
      if (quiet) return;
      if (event.type === 'run_started') {
        screen.settle();
        screen.watch(() => `${clock(Date.now() - run.startedAt)} ${defuse(describeWork(run, live))}`);
      }
      for (const line of linesOf(event, run)) show(run, line);
    },
    finish(run): void {
      screen.settle();
      if (quiet && outcome(run).status === 'success') return;
      for (const task of ended.values()) show(run, endLine(run, task, undefined));
      ended.clear();
      screen.print([...findingLines(run, paint, verbose), ...coverageLines(run, paint, verbose)]);
      screen.print([...(env.GITHUB_ACTIONS === 'true' ? toAnnotations(run) : []), ...verdictLines(run)]);
    },
  };
}
