// Some servers drop old messages in silence when a prompt outgrows their window. Their token counts give it away.
import type { HistoryItem } from '../core/events.ts';
import type { ModelRequest } from '../core/model.ts';
import { promptTokens, type Usage } from '../core/reply.ts';

/** No window is this small, so a lower count is a placeholder and says nothing. */
const SMALLEST_WINDOW = 256;
/** Tokenizers give a word at least one token. The margin is for those that join a few common words. */
const LEAST_TOKENS_A_WORD = 0.8;

/** A request as it was last sent. */
interface Sent {
  items: number;
  words: number;
  tokens: number;
}

function countWords(text: string): number {
  const word = /\w+/g;
  let count = 0;
  while (word.test(text)) count++;
  return count;
}

/** Returns a check that must be shown each of one model's requests, with the counts of its reply. */
export function createCutCheck(): (request: ModelRequest, usage: Usage) => boolean {
  // A history that loses anything, by compaction or dropped reasoning, is a new array, and its count may rightly fall.
  const sent = new WeakMap<readonly HistoryItem[], Sent>();
  return ({ system, history }, usage) => {
    const before = sent.get(history);
    // Replies are left out, since chat templates may drop the thinking in them.
    const added = history.slice(before?.items).filter((item) => item.type !== 'reply');
    const addedWords = added.reduce((sum, { text }) => sum + countWords(text), 0);
    const words = (before?.words ?? countWords(system)) + addedWords;
    const tokens = promptTokens(usage);
    sent.set(history, { items: history.length, words, tokens });
    if (tokens < SMALLEST_WINDOW) return false;
    // Templates drop earlier thinking at a new user message, which is also how an image is sent.
    const mustGrow = addedWords >= SMALLEST_WINDOW && added.every((item) => item.type === 'tool_result' && !item.image);
    const leastByGrowth = before && mustGrow ? before.tokens + addedWords / 2 : 0;
    return tokens < Math.max(words * LEAST_TOKENS_A_WORD, leastByGrowth);
  };
}
