// Whether each input has reached some agent: a fold of the events.
import path from 'node:path';
import type { Compacted, CutRead, Event, ToolResult } from './events.ts';

export type LineSpan = [from: number, to: number];

export interface InputRecord {
  file: string;
  /** Whether the main agent's next request holds all of it. */
  isInline: boolean;
  /** Whether all of it was shown inline, or it was searched. */
  isCovered: boolean;
  /** The spans of lines that Read has shown. */
  spans: LineSpan[];
}

/** Programs that go through all of a file. `cat`, `head` and `sed -n` show a part at most, and `wc` shows nothing. */
const SEARCHES = /(^|[\s|;&(/])([efz]?grep|rg|g?awk|jq|yq|perl|ruby|node|python[\d.]*|sort|diffstat|git apply)\s/;

/** Whether the spans leave out no line of a file. One that runs to its end has Infinity for `to`. */
export function coversAll(spans: LineSpan[]): boolean {
  const inOrder = spans.toSorted(([a], [b]) => a - b);
  return inOrder.reduce((next, [from, to]) => (from <= next ? Math.max(next, to + 1) : next), 1) === Infinity;
}

/** Takes back the lines of a Read that a compaction cut before the model saw them. */
export function shortenSpan(spans: LineSpan[], { from, to }: CutRead): void {
  const span = spans.findLast(([start]) => start === from);
  if (span) span[1] = Math.min(span[1], to);
}

function applyResult(input: InputRecord, { read, searched }: ToolResult): void {
  if (read?.file === input.file) input.spans.push([read.from, read.to ?? Infinity]);
  input.isCovered = searched === input.file || searched === path.dirname(input.file);
}

function applyCompaction(input: InputRecord, { agent, cut_inputs, cut_reads = [] }: Compacted): void {
  if (agent === 'main') input.isInline &&= cut_inputs?.includes(input.file) === false;
  for (const cut of cut_reads) if (cut.file === input.file) shortenSpan(input.spans, cut);
}

export const isPartlyUnseen = ({ isCovered, isInline, spans }: InputRecord): boolean =>
  !isCovered && !isInline && !coversAll(spans);

/** `command` is the one that the event ends, if that succeeded. */
export function applyToInputs(inputs: InputRecord[], event: Event, command: string | undefined): void {
  if (event.type === 'message' && event.file) {
    inputs.push({ file: event.file, isInline: !event.is_cut, isCovered: false, spans: [] });
  }
  const isMain = 'agent' in event && event.agent === 'main';
  for (const input of inputs.filter(({ isCovered }) => !isCovered)) {
    if (event.type === 'tool_result') applyResult(input, event);
    else if (event.type === 'reply' && isMain) input.isCovered = input.isInline;
    else if (event.type === 'compacted') applyCompaction(input, event);
    else if (command?.includes(path.basename(input.file))) input.isCovered = SEARCHES.test(command);
  }
}
