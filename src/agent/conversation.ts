import type {
  AgentStarted,
  Compacted,
  Event,
  Finding,
  HistoryItem,
  Message,
  Replacement,
  Replied,
} from '../core/events.ts';
import { type Call, callsOf, promptTokens, textOf } from '../core/reply.ts';

/** Text runs to fewer characters a token than this only in rare scripts, where the server's own error takes over. */
export const CHARACTERS_PER_TOKEN = 3;
/** About what an image takes of the window. Left out, a history of images would never be worth compacting. */
const IMAGE_CHARACTERS = 1600 * CHARACTERS_PER_TOKEN;
/** In a reply that has to be shortened. */
const LONGEST_KEPT_ARGUMENTS = 500;

export function sizeOf(item: HistoryItem): number {
  if (item.type !== 'reply') return item.text.length + ('image' in item && item.image ? IMAGE_CHARACTERS : 0);
  return item.blocks.reduce(
    (size, block) => size + (block.type === 'call' ? block.arguments.length : 0),
    textOf(item.blocks).length,
  );
}

export const sizeOfAll = (items: HistoryItem[]): number => items.reduce((sum, item) => sum + sizeOf(item), 0);

export function isPrompt(item: HistoryItem): item is Message {
  return item.type === 'message' && item.kind === 'prompt';
}

/** Whether an item is part of the job itself, which outlasts every compaction. */
export function isLasting(item: HistoryItem): boolean {
  return item.type === 'message' && ['prompt', 'input', 'facts'].includes(item.kind);
}

function withText(item: HistoryItem, text: string): HistoryItem {
  if (item.type !== 'reply') return { ...item, text, ...('image' in item && { image: undefined }) };
  const calls = callsOf(item.blocks).map((call) =>
    call.arguments.length > LONGEST_KEPT_ARGUMENTS ? { ...call, arguments: '{}' } : call,
  );
  return { ...item, blocks: [{ type: 'text', text }, ...calls] };
}

/** A signature covers all that came before it, so no reasoning outlasts a change. */
function withReplaced(history: HistoryItem[], replaced: Replacement[]): HistoryItem[] {
  const texts = new Map(replaced.map(({ at, text }) => [at, text]));
  return history.map((item, at) => {
    const text = texts.get(at);
    return withoutReasoning(text === undefined ? item : withText(item, text));
  });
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
  /** What outlasts every compaction: the agent's own words, its latest summary, its findings and the files it wrote. */
  readonly notes: string[] = [];
  summary: string | undefined;
  readonly findings = new Map<string, Finding>();
  readonly written = new Set<string>();
  /** The message that the latest compaction left. */
  recap: HistoryItem | undefined;

  apply(event: Event): void {
    switch (event.type) {
      case 'agent_started':
        this.opening = event;
        break;
      case 'reply':
        this.#addReply(event);
        break;
      case 'tool_result':
        this.openCalls = this.openCalls.toSpliced(
          this.openCalls.findIndex(({ id }) => id === event.call_id),
          1,
        );
        if (event.wrote) this.written.add(event.wrote);
        this.#add(event);
        break;
      case 'message':
        this.#add(event);
        break;
      case 'finding':
        this.findings.set(event.finding.fingerprint, event.finding);
        break;
      case 'results_cleared':
        this.#replaceHistory(withReplaced(this.history, event.replaced));
        break;
      case 'compacted':
        this.#compact(event);
        break;
      case 'reasoning_dropped':
        this.history = this.history.map(withoutReasoning);
        break;
    }
  }

  historyAfter({ agent, text, kept, replaced = [] }: Compacted): HistoryItem[] {
    const items = withReplaced(this.history, replaced);
    const start = items.length - (kept ?? 0);
    // Earlier releases kept only the prompts, and put the rest in the text.
    const lasting = items.slice(0, start).filter(kept === undefined ? isPrompt : isLasting);
    const recap: HistoryItem[] = text ? [{ type: 'message', agent, kind: 'guidance', text }] : [];
    return [...lasting, ...recap, ...items.slice(start)];
  }

  #addReply(reply: Replied): void {
    const words = textOf(reply.blocks).trim();
    this.openCalls = callsOf(reply.blocks);
    if (words) this.notes.push(words);
    // No API takes an empty turn back.
    if (this.openCalls.length > 0 || words) this.history.push(reply);
    this.tokens = promptTokens(reply.usage) + reply.usage.output_tokens || this.tokens + estimate(reply);
  }

  #compact(event: Compacted): void {
    this.#replaceHistory(this.historyAfter(event));
    this.recap = event.text ? this.history.at(-1 - (event.kept ?? 0)) : undefined;
    if (event.note) this.notes.push(event.note);
    // An earlier release's text is all that is left of the turns before it.
    this.summary = event.kept === undefined ? event.text : (event.summary ?? this.summary);
  }

  #replaceHistory(history: HistoryItem[]): void {
    const opening = JSON.stringify(this.opening ?? '').length;
    this.tokens *= (opening + sizeOfAll(history)) / (opening + sizeOfAll(this.history));
    this.history = history;
  }

  #add(item: HistoryItem): void {
    this.history.push(item);
    this.tokens += estimate(item);
  }
}

function estimate(item: HistoryItem): number {
  return sizeOf(item) / CHARACTERS_PER_TOKEN;
}
