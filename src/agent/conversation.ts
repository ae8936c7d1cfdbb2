import type { AgentStarted, Event, HistoryItem, Message } from '../core/events.ts';
import { type Call, callsOf, promptTokens, textOf } from '../core/reply.ts';

/** Text runs to fewer characters a token than this only in rare scripts, where the server's own error takes over. */
export const CHARACTERS_PER_TOKEN = 3;
/** About what an image takes of the window. Left out, a history of images would never be worth compacting. */
const IMAGE_CHARACTERS = 1600 * CHARACTERS_PER_TOKEN;

export function sizeOf(item: HistoryItem): number {
  if (item.type !== 'reply') return item.text.length + ('image' in item && item.image ? IMAGE_CHARACTERS : 0);
  return item.blocks.reduce(
    (size, block) => size + (block.type === 'call' ? block.arguments.length : 0),
    textOf(item.blocks).length,
  );
}

export function isPrompt(item: HistoryItem): item is Message {
  return item.type === 'message' && item.kind === 'prompt';
}

function withoutReasoning(item: HistoryItem): HistoryItem {
  if (item.type !== 'reply' || item.blocks.every(({ type }) => type !== 'reasoning')) return item;
  return { ...item, blocks: item.blocks.filter(({ type }) => type !== 'reasoning') };
}

/** One agent's history: a fold of its events, so that a live and a resumed conversation are the same. */
export class Conversation {
  opening: AgentStarted | undefined;
  history: HistoryItem[] = [];
  /** The calls of the latest reply that have no result yet. */
  openCalls: Call[] = [];
  /** The size of the next request: the server's last count, and an estimate of what came since. */
  tokens = 0;
  /** Where the inputs are kept whole, which no compaction may lose. */
  readonly inputFiles: string[] = [];

  apply(event: Event): void {
    switch (event.type) {
      case 'agent_started':
        this.opening = event;
        break;
      case 'reply':
        this.openCalls = callsOf(event.blocks);
        // No API takes an empty turn back.
        if (this.openCalls.length > 0 || textOf(event.blocks).trim()) this.history.push(event);
        this.tokens = promptTokens(event.usage) + event.usage.output_tokens || this.tokens + estimate(event);
        break;
      case 'tool_result':
        this.openCalls = this.openCalls.toSpliced(
          this.openCalls.findIndex(({ id }) => id === event.call_id),
          1,
        );
        this.#add(event);
        break;
      case 'message':
        if (event.file) this.inputFiles.push(event.file);
        this.#add(event);
        break;
      case 'compacted':
        this.history = [...this.history.filter(isPrompt), { ...event, type: 'message', kind: 'guidance' }];
        this.tokens = this.history.reduce((sum, item) => sum + estimate(item), 0);
        break;
      case 'reasoning_dropped':
        this.history = this.history.map(withoutReasoning);
        break;
    }
  }

  #add(item: HistoryItem): void {
    this.history.push(item);
    this.tokens += estimate(item);
  }
}

function estimate(item: HistoryItem): number {
  return sizeOf(item) / CHARACTERS_PER_TOKEN;
}
