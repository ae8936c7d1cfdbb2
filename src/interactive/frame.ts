// The live part of the screen, below the scrollback. It must fit the terminal, which cannot redraw what has scrolled off.
import type { Paint } from '../reports/terminal/paint.ts';
import { formatCost, label } from '../reports/wording.ts';
import { head } from '../text/cut.ts';
import { formatDuration, plural } from '../text/units.ts';
import { spellOut } from './call-text.ts';
import { ANSWERS, type Asked, type Controls, type Parts } from './controls.ts';
import { lastLines, logTail, settledTail, wrap } from './shown-text.ts';
import { commandsStartingWith, describeRow } from './slash-commands.ts';
import { type Room, taskPanel } from './task-panel.ts';

export interface Frame {
  /** What the agent is doing. */
  activity: string[];
  /** Inside the border: the draft, a question or /tasks. */
  panel: string[];
  isAsking: boolean;
  status: string;
  hint: string;
}

export const TICK_MS = 200;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
/** A blank row, the border, the status line and the cursor's row. */
const FIXED_ROWS = 5;
/** The border and its padding. */
const FIXED_COLUMNS = 4;
const DRAFT_ROWS = 8;
const COMMAND_OUTPUT_ROWS = 5;

export const heightOf = ({ activity, panel }: Frame): number => FIXED_ROWS + activity.length + panel.length;

function activityRows({ session, turns, questions, browser }: Parts, { columns, rows, paint }: Room): string[] {
  if (turns.startedAt === undefined || rows < 1) return [];
  const queued = turns.queued.slice(-3).map((prompt) => paint('dim', `Queued: ${label(prompt, columns)}`));
  if (questions.of('main'))
    return browser.isOpen ? [paint('warn', 'The agent is waiting for approval.')] : queued.slice(-rows);
  const command = session.tasks
    .live('command')
    .find(({ record }) => record.owner === 'main' && record.started_as === 'foreground');
  const output = lastLines(command ? logTail(command, session.mask) : '', COMMAND_OUTPUT_ROWS);
  const streamed = wrap(lastLines(settledTail(turns.streamed, session.mask), rows).join('\n'), columns);
  const elapsed = Date.now() - (command?.record.startedAt ?? turns.startedAt);
  const spinner = SPINNER[Math.floor(elapsed / TICK_MS) % SPINNER.length];
  const doing = `${spinner} ${command ? `Running ${command.id}` : 'Working'}`;
  const how = ` ${formatDuration(elapsed - (elapsed % 1000))}${browser.isOpen ? '' : ' · Esc to stop'}`;
  return [
    ...output.map((line) => paint('dim', `  │ ${head(line, columns)}`)),
    ...(streamed.join('') ? [...streamed, ''] : []),
    doing + paint('dim', how),
    ...queued,
  ].slice(-rows);
}

function draftRows({ draft }: Parts, { columns, rows, paint }: Room): string[] {
  const typed = draft.rows(columns - 2, Math.min(rows, DRAFT_ROWS)).map((row, at) => (at ? '  ' : '> ') + row);
  return [...typed, ...commandsStartingWith(draft.text).map((row) => paint('dim', `  ${describeRow(row)}`))];
}

/** Says so where the start of a call may have scrolled off the screen. */
function askAbout({ request, lines }: Asked, columns: number, rowsAbove: number): string {
  // Each line is indented by two, and beyond ASCII a character may take two columns.
  const width = (line: string): number => 2 + line.length + line.replace(/[ -~│]/g, '').length;
  const rows = lines.reduce((sum, line) => sum + Math.ceil(width(line) / columns), 0);
  const warning = rows > rowsAbove ? `Scroll up to read all ${plural(rows, 'row')}. ` : '';
  return `${warning}Allow this ${spellOut(request.tool)} call?`;
}

function questionRows({ rule, answer }: Asked, { parts, draftedAnswer }: Controls, room: Room): string[] {
  const { columns, paint } = room;
  if (parts.draft.text) {
    const drafted = draftedAnswer && `Enter answers ${draftedAnswer === 'no' ? 'no' : 'yes, once'}.`;
    return [paint('dim', drafted ?? 'To answer, first send or clear your message.'), ...draftRows(parts, room)];
  }
  const texts = { once: 'Yes, once', session: `Yes, and for this session allow ${rule}`, no: 'No' };
  return ANSWERS.flatMap((each, at) => {
    return wrap(texts[each], columns - 5).map((row, line) => {
      const lead = line > 0 ? '     ' : `${each === answer ? '❯' : ' '} ${at + 1}. `;
      return paint(each === answer ? 'bold' : 'plain', lead + row);
    });
  });
}

function statusLine({ session: { approvals, run, tasks } }: Parts, paint: Paint): string {
  const live = tasks.live();
  const waiting = live.filter(({ record }) => record.state === 'waiting_for_approval').length;
  return [
    paint(approvals.mode === 'auto' ? 'warn' : 'dim', `${approvals.mode} mode`),
    waiting > 0 && paint('warn', `${waiting} waiting`),
    paint('dim', `${live.length - waiting} running`),
    paint('dim', formatCost(run.costUsd)),
    paint('dim', label(run.start?.model ?? '', 60)),
  ]
    .filter(Boolean)
    .join(paint('dim', ' · '));
}

function hintFor({ parts: { browser, draft }, asked }: Controls): string {
  if (browser.detail) return '←→ Enter · Esc back';
  if (browser.isOpen) return '↑↓ Enter · Esc close';
  return asked && !draft.text ? 'y/n/↑↓ Enter · Esc stop' : '/help';
}

/** `screen` is the size of the whole terminal. */
export function composeFrame(controls: Controls, screen: Room): Frame {
  const { parts, asked } = controls;
  const room = { ...screen, columns: screen.columns - FIXED_COLUMNS, rows: Math.max(1, screen.rows - FIXED_ROWS) };
  const panelWith = (question: string | undefined): string[] => {
    if (parts.browser.isOpen) return taskPanel(parts.browser, { ...room, rows: Math.max(1, room.rows - 1) }, question);
    if (!asked) return draftRows(parts, room).slice(0, room.rows);
    return [screen.paint('warn', question ?? ''), ...questionRows(asked, controls, room)].slice(0, room.rows);
  };
  const rowsBeside = (panel: string[]): number => room.rows - panel.length;
  // The question's own words depend on the room that is left above it.
  const panel = panelWith(asked && askAbout(asked, screen.columns, rowsBeside(panelWith('?')) - 1));
  const activityRoom = parts.browser.isOpen ? Math.min(1, rowsBeside(panel)) : rowsBeside(panel);
  return {
    activity: activityRows(parts, { ...screen, rows: activityRoom }),
    panel,
    isAsking: asked !== undefined,
    status: statusLine(parts, screen.paint),
    hint: screen.paint('dim', hintFor(controls)),
  };
}
