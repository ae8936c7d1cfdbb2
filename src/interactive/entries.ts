// The conversation as a person reads it: what each event adds to the terminal's scrollback.
import type { Event, Replied, ToolResult } from '../core/events.ts';
import { textOf } from '../core/reply.ts';
import { emptyRun, type Run } from '../core/run.ts';
import { endLine, linesFor, type ProgressLine } from '../reports/terminal/event-lines.ts';
import { MARKS, type Style } from '../reports/terminal/paint.ts';
import { label } from '../reports/wording.ts';
import { clip, oneLine, tail } from '../text/cut.ts';
import { defuse } from '../text/defuse.ts';
import { readTranscript } from '../workspace/transcript.ts';
import { lastLines } from './shown-text.ts';

export interface Entry {
  /** A `call` and `exact` text are already spelt out, and only the terminal breaks their lines. */
  kind: 'prompt' | 'answer' | 'step' | 'output' | 'remark' | 'call' | 'exact';
  text: string;
  style: Style;
}

const OUTPUT_LINES = 5;
/** It is meant for the agent. A person has the path in /tasks. */
const LOG_POINTER = /\[Log: .* \]\s*$/;
const PROMPT_CHARACTERS = 2000;
const EARLIER_ENTRIES = 20;

export const remark = (text: string, style: Style = 'plain'): Entry => ({ kind: 'remark', text, style });

function stepEntries({ text, style, output = '' }: ProgressLine, kind: Entry['kind'] = 'step'): Entry[] {
  const lines = lastLines(defuse(tail(output, 4000)).replace(LOG_POINTER, ''), OUTPUT_LINES + 1);
  const shown = lines.length > OUTPUT_LINES ? ['…', ...lines.slice(1)] : lines;
  const outputs = shown.map((line): Entry => ({ kind: 'output', text: line, style: 'dim' }));
  return kind === 'step' ? [...outputs, { kind, text, style }] : [{ kind, text, style }, ...outputs];
}

function replyEntries(reply: Replied, run: Run): Entry[] {
  const text = textOf(reply.blocks).trim();
  const calls = linesFor({ ...reply, at: 0, blocks: reply.blocks.filter(({ type }) => type === 'call') }, run, false);
  const said: Entry[] = text ? [{ kind: 'answer', text, style: 'plain' }] : [];
  return [...said, ...calls.flatMap((line) => stepEntries(line))];
}

function resultEntries({ call_id, delivers, text, is_error }: ToolResult, run: Run): Entry[] {
  const task = delivers?.[0] && run.tasks.get(delivers[0]);
  if (task) {
    const isOwnCommand = task.call_id === call_id && task.started_as === 'foreground';
    return isOwnCommand ? stepEntries(endLine(run, task, text)) : [];
  }
  if (!is_error || run.refusals.findLast(({ agent }) => agent === 'main')?.call_id === call_id) return [];
  return text.startsWith('Interrupted') ? [] : stepEntries({ style: 'bad', text: `${MARKS.bad} ${label(text, 300)}` });
}

function taskEntries(event: Extract<Event, { task: unknown }>, run: Run): Entry[] {
  const task = run.tasks.get(event.task);
  if (!task) return [];
  if (event.type === 'task_changed' && event.state === 'waiting_for_approval') {
    const who = `${task.task} (${oneLine(task.title, 40)})`;
    return [remark(`${MARKS.warn} ${who} is waiting for approval. Answer in /tasks, or press Alt+M for auto.`, 'warn')];
  }
  const lines = linesFor(event, run, false);
  if (event.type !== 'task_ended') return task.owner === 'main' ? lines.flatMap((line) => stepEntries(line)) : [];
  // A foreground command's end is told with its result, which has the output.
  return task.started_as === 'foreground' ? [] : lines.flatMap((line) => stepEntries(line, 'remark'));
}

/** A helper's own steps stay in its log. */
export function entriesFor(event: Event, run: Run): Entry[] {
  if ('task' in event) return taskEntries(event, run);
  if ('agent' in event && event.agent !== 'main' && event.type !== 'call_refused') return [];
  switch (event.type) {
    case 'run_started':
      return [];
    case 'message':
      return event.kind === 'prompt'
        ? [{ kind: 'prompt', text: clip(event.text, PROMPT_CHARACTERS), style: 'bold' }]
        : [];
    case 'reply':
      return replyEntries(event, run);
    case 'tool_result':
      return resultEntries(event, run);
    case 'note':
      return [event.level === 'warning' ? remark(`${MARKS.warn} ${event.text}`, 'warn') : remark(event.text, 'dim')];
    default:
      return linesFor(event, run, false).flatMap((line) => stepEntries(line));
  }
}

/** The end of what was said in a workspace's earlier runs, and all their prompts. */
export function readEarlier(workspace: string): { entries: Entry[]; prompts: string[] } {
  const entries: Entry[] = [];
  const prompts: string[] = [];
  for (const event of readTranscript(workspace)) {
    if ((event.type !== 'message' && event.type !== 'reply') || event.agent !== 'main') continue;
    if (event.type === 'message' && event.kind === 'prompt') prompts.push(event.text);
    entries.push(...entriesFor(event, emptyRun(0)).filter(({ kind }) => kind !== 'step'));
    entries.splice(0, entries.length - EARLIER_ENTRIES);
  }
  return { entries, prompts };
}
