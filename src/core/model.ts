import type { HistoryItem } from './events.ts';
import type { AgentId } from './ids.ts';
import type { Reply } from './reply.ts';
import type { ToolSpec } from './tool.ts';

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
  /** The name of the model, or else of its fallback, if that one is hosted and its price is unknown. */
  readonly unpriced?: string;
  readonly takesImages: boolean;
  /** Only a replay has this, so that the run asks nothing that its recording lacks. */
  readonly recording?: {
    needsOutcome: boolean;
    /** It is from 0.1.0, and keeps its verdict only if its calls are allowed and refused as they were then. */
    isFromFirstRelease: boolean;
    hasFindings: boolean;
    hasReplyTo(agent: AgentId, cause: 'prompt' | 'closing'): boolean;
  };
  /** Retries passing faults itself. Rejects with a `ModelError`, or with the signal's reason. */
  reply(request: ModelRequest): Promise<Reply>;
}
