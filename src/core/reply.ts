// What a model says, the same for every protocol.

export type Protocol = 'messages' | 'responses' | 'chat';

/** `opaque` is what a provider wants back unchanged. Only the protocol that made it may replay it. */
export type ReplyBlock =
  | { type: 'text'; text: string; opaque?: unknown }
  | {
      type: 'call';
      id: string;
      name: string;
      /** JSON as the model wrote it. */
      arguments: string;
      /** The names of the secrets in the arguments. It is never recorded. */
      secrets?: string[];
      opaque?: unknown;
    }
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
  /** For a hosted model of unknown price: what the reply would cost at the dearest known one. Only limits use it. */
  assumed_usd?: number;
}

export function textOf(blocks: readonly ReplyBlock[]): string {
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
}

export function callsOf(blocks: readonly ReplyBlock[]): Call[] {
  return blocks.filter((block) => block.type === 'call');
}

/** Why a reply ended, in the words of Anthropic's API. */
export function stopReasonOf({ stop, blocks }: Reply): string {
  if (stop !== 'end') return stop === 'cut' ? 'max_tokens' : 'pause_turn';
  return callsOf(blocks).length ? 'tool_use' : 'end_turn';
}

export function promptTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
}
