// What a run asked of each model: a fold of its replies.
import type { Replied } from './events.ts';
import { stopReasonOf } from './reply.ts';

/** In the spelling of Claude Code's `modelUsage`. */
export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
  /** Null where the price is unknown. */
  costUSD: number | null;
}

export interface ModelUse {
  /** By the model's ID, without its provider. */
  byModel: Map<string, ModelUsage>;
  /** The time that all replies took. Those of helpers overlap. */
  durationMs: number;
  /** Of the main agent's latest reply. */
  stopReason: string | null;
}

export const emptyModelUse = (): ModelUse => ({ byModel: new Map(), durationMs: 0, stopReason: null });

export function applyToModelUse(use: ModelUse, reply: Replied): void {
  const { usage, cost_usd, model } = reply;
  const id = model.slice(model.indexOf('/') + 1);
  const sum = use.byModel.get(id);
  use.byModel.set(id, {
    inputTokens: (sum?.inputTokens ?? 0) + usage.input_tokens,
    outputTokens: (sum?.outputTokens ?? 0) + usage.output_tokens,
    cacheReadInputTokens: (sum?.cacheReadInputTokens ?? 0) + usage.cache_read_input_tokens,
    cacheCreationInputTokens: (sum?.cacheCreationInputTokens ?? 0) + usage.cache_creation_input_tokens,
    costUSD: cost_usd === null || sum?.costUSD === null ? null : (sum?.costUSD ?? 0) + cost_usd,
  });
  use.durationMs += reply.duration_ms;
  if (reply.agent === 'main') use.stopReason = stopReasonOf(reply);
}
