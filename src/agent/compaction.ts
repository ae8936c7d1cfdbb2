// How a history is made to fit. The prompts, the input and the newest turn stay, and a recap stands for the rest.
import type { Compacted, CutRead, HistoryItem, Replacement } from '../core/events.ts';
import { textOf } from '../core/reply.ts';
import { clip, fairShare } from '../text/cut.ts';
import { type Conversation, isLasting, sizeOf, sizeOfAll } from './conversation.ts';
import { type Recap, writeRecap } from './recap.ts';

/** Shares of the budget. */
const FOR_RECAP = 0.4;
const FOR_SEEN_INPUT = 0.25;
const FOR_LAST_REPLY = 0.3;
/** What has to be cut anyway is cut further, to leave room for reading the rest. */
const AFTER_A_CUT = 0.7;
const LARGEST_RECAP = 60_000;
const SHORTEST_CUT = 1000;

export type Compaction = Pick<Compacted, 'text'> &
  Required<Pick<Compacted, 'kept' | 'replaced' | 'cut_inputs' | 'cut_reads'>>;

type Entry = [at: number, item: HistoryItem];
type Cut = Replacement & { read?: CutRead };

/** The index of the newest reply. What follows it is what the model has not seen. */
export function startOfLastTurn(history: HistoryItem[]): number {
  return Math.max(
    0,
    history.findLastIndex(({ type }) => type === 'reply'),
  );
}

/** The items that a compaction drops, less the recap of the one before. */
export function droppedItems({ history, recap }: Conversation): HistoryItem[] {
  return history.slice(0, startOfLastTurn(history)).filter((item) => !isLasting(item) && item !== recap);
}

export const recapRoom = (budget: number): number => Math.min(budget * FOR_RECAP, LARGEST_RECAP);

const inputFileOf = (item: HistoryItem): string | undefined => (item.type === 'message' ? item.file : undefined);

function cutItem(item: HistoryItem, size: number, save: Recap['save']): string {
  if (item.type === 'reply')
    return `${clip(textOf(item.blocks), size)}\n[Long arguments of these calls are left out here.]`;
  const file = inputFileOf(item) ?? save(item.text);
  const rest = file ? `All of it is in ${file} for Read or Grep.` : 'Ask for less at a time.';
  const note = `\n[This is cut to fit the context window. ${rest}]`;
  return clip(item.text.replace(note, ''), size) + note;
}

/** A page of a file keeps its first lines, so that the agent can read on from there. */
function cutEntry([at, item]: Entry, size: number, save: Recap['save']): Cut {
  if (item.type !== 'tool_result' || !item.read) return { at, text: cutItem(item, size, save) };
  const { file, from } = item.read;
  const lines = item.text.slice(0, size).split('\n').slice(0, -1);
  const read = { file, from, to: from + lines.length - 1 };
  if (lines.length === 0) return { at, text: cutItem(item, size, save), read };
  const note = `[This is cut to fit the context window. ${file} goes on: use offset ${read.to + 1}.]`;
  return { at, text: [...lines, note].join('\n'), read };
}

/** Cuts the longest entries until all fit in `room`. */
function cutToFit(entries: Entry[], room: number, save: Recap['save']): Cut[] {
  const sizes = entries.map(([, item]) => sizeOf(item));
  if (fairShare(sizes, room) === Infinity) return [];
  const size = Math.max(SHORTEST_CUT, fairShare(sizes, room * AFTER_A_CUT));
  return entries
    .filter(([, item]) => sizeOf(item) > size + SHORTEST_CUT / 2)
    .map((entry) => cutEntry(entry, size, save));
}

/**
 * What brings a history within `budget` characters, as far as that can be done. What the model has not seen is cut
 * last, and only where it would not fit otherwise.
 */
export function planCompaction(conversation: Conversation, recap: Recap, budget: number): Compaction {
  const { history } = conversation;
  const start = startOfLastTurn(history);
  const staying = [...history.entries()].filter(([at, item]) => at >= start || isLasting(item));
  const fixed = staying.filter(([, item]) => item.type === 'message' && ['prompt', 'facts'].includes(item.kind));
  const reply = staying.filter(([, item]) => item.type === 'reply');
  const rest = staying.filter((entry) => !fixed.includes(entry) && !reply.includes(entry));
  const [seen, unseen] = [rest.filter(([at]) => at < start), rest.filter(([at]) => at >= start)];
  const replaced = cutToFit(reply, budget * FOR_LAST_REPLY, recap.save);
  const sizeOfEntries = (entries: Entry[]): number =>
    entries.reduce(
      (sum, [at, item]) => sum + (replaced.find((each) => each.at === at)?.text.length ?? sizeOf(item)),
      0,
    );

  let left = budget - sizeOfEntries([...fixed, ...reply]);
  const spare = (): number => left - sizeOfEntries(unseen);
  const room = Math.max(Math.min(recapRoom(budget), spare()), recapRoom(budget) / 2);
  const text = staying.length < history.length ? writeRecap(recap, room) : '';
  left -= text.length;
  replaced.push(...cutToFit(seen, Math.min(budget * FOR_SEEN_INPUT, spare()), recap.save));
  left -= sizeOfEntries(seen);
  replaced.push(...cutToFit(unseen, left, recap.save));
  const cut_inputs = replaced.flatMap(({ at }) => inputFileOf(history[at] as HistoryItem) ?? []);
  const cut_reads = replaced.flatMap(({ read }) => read ?? []);
  const kept = history.length - start;
  return { text, kept, replaced: replaced.map(({ at, text }) => ({ at, text })), cut_inputs, cut_reads };
}

/** The size of a history after a compaction. */
export function sizeAfter(conversation: Conversation, compaction: Compaction): number {
  return sizeOfAll(conversation.historyAfter({ type: 'compacted', agent: 'main', ...compaction }));
}
