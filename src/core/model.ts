import type { AgentId, HistoryItem } from './events.ts';
import type { ToolSpec } from './tool.ts';

export type Protocol = 'messages' | 'responses' | 'chat';

/** `opaque` is what a provider wants back unchanged. Only the protocol that made it may replay it. */
export type ReplyBlock =
  | { type: 'text'; text: string; opaque?: unknown }
  | { type: 'call'; id: string; name: string /** JSON as the model wrote it. */; arguments: string; opaque?: unknown }
  | { type: 'reasoning'; opaque: unknown };

export type Call = Extract<ReplyBlock, { type: 'call' }>;

/** `input_tokens` leaves out cached tokens, whichever way the provider counts. */
export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
}

export const NO_USAGE: Usage = {
  input_tokens: 0,
  output_tokens: 0,
  cache_read_input_tokens: 0,
  cache_creation_input_tokens: 0,
};

export interface Reply {
  /** The model that answered, as PROVIDER/ID: it may be the fallback. */
  model: string;
  protocol: Protocol;
  blocks: ReplyBlock[];
  /** `cut`: by the token limit or the context window. `pause`: ask again with nothing added. */
  stop: 'end' | 'cut' | 'pause';
  usage: Usage;
  /** Null where the price is unknown. */
  cost_usd: number | null;
}

export interface ModelRequest {
  agent: AgentId;
  /** Frozen for the conversation, as are `tools` and each item of `history`: their wire form can be cached by identity. */
  system: string;
  tools: readonly ToolSpec[];
  /** Each reply has text or calls, and its calls' results follow it directly. An array only grows, or is replaced. */
  history: readonly HistoryItem[];
  signal: AbortSignal;
  /** The unmasked text of the current attempt so far. A retry starts it again from nothing. */
  onText?: (textSoFar: string) => void;
}

export interface Model {
  /** PROVIDER/ID. */
  readonly name: string;
  /** In tokens, where it is known. */
  readonly contextWindow: number | undefined;
  readonly hasPrice: boolean;
  readonly takesImages: boolean;
  /** Only a replay has this, so that the run asks nothing that its recording lacks. */
  readonly recording?: {
    needsOutcome: boolean;
    hasReplyTo(agent: AgentId, cause: 'prompt' | 'closing'): boolean;
  };
  /** Retries passing faults itself. Rejects with a `ModelError`, or with the signal's reason. */
  reply(request: ModelRequest): Promise<Reply>;
}

export function textOf(blocks: readonly ReplyBlock[]): string {
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
}

export function callsOf(blocks: readonly ReplyBlock[]): Call[] {
  return blocks.filter((block) => block.type === 'call');
}

export function promptTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
}
