// Old results are most of a long history, and are paid for again on every turn. To clear them costs the cache and the
// signed reasoning, so it is done rarely, and for many at once.
import type { HistoryItem, Replacement, ToolResult } from '../core/events.ts';
import { callsOf } from '../core/reply.ts';
import { CHARACTERS_PER_TOKEN, sizeOf, sizeOfAll } from './conversation.ts';
import type { AgentSetup, Engine } from './engine.ts';
import { createSaver, type SaveText } from './saved-text.ts';

const NEWEST_TURNS = 10;
/** About 40,000 tokens. */
const STEP_CHARACTERS = 150_000;
/** Of a window that is nearly full, this share is worth a step. */
const SHARE_OF_WINDOW = 0.25;
/** A shorter result is little more than the line that would replace it. */
const SMALLEST_CLEARED = 500;

/** Where the newest turns start. */
function startOfNewest(history: HistoryItem[]): number {
  let [at, turns] = [history.length, 0];
  while (at > 0 && turns < NEWEST_TURNS) if (history[--at]?.type === 'reply') turns++;
  return at;
}

const isClearable = (item: HistoryItem): item is ToolResult =>
  item.type === 'tool_result' && sizeOf(item) > SMALLEST_CLEARED;

function replacementsFor(items: HistoryItem[], save: SaveText): Replacement[] {
  const calls = items.flatMap((item) => (item.type === 'reply' ? callsOf(item.blocks) : []));
  const reads = new Set(calls.filter(({ name }) => name === 'Read').map(({ id }) => id));
  return items.flatMap((item, at) => {
    if (!isClearable(item)) return [];
    // A file is best read as it is now. Any other call may be slow, or have effects.
    const file = reads.has(item.call_id) || item.image ? undefined : save(item.text);
    const way = file ? `Read ${file} to see it again.` : 'Make the call again if you need it.';
    return [{ at, text: `[Old result cleared. ${way}]` }];
  });
}

/** Clears the old results where that pays, or where it frees enough of a window that is nearly full. */
export function clearOldResults(engine: Engine, setup: AgentSetup, crowdedWindow: number | undefined): void {
  const { history } = setup.conversation;
  const old = history.slice(0, startOfNewest(history));
  const freed = sizeOfAll(old.filter(isClearable));
  // What follows the cleared results has to be cached anew, so a step must free at least as much as that.
  const pays = freed >= STEP_CHARACTERS && freed >= sizeOfAll(history.slice(old.length));
  if (!pays && freed < (crowdedWindow ?? Infinity) * CHARACTERS_PER_TOKEN * SHARE_OF_WINDOW) return;
  engine.emit({ type: 'results_cleared', agent: setup.id, replaced: replacementsFor(old, createSaver(engine, setup)) });
}
