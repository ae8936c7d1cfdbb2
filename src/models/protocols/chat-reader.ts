// Reads a Chat Completions stream, allowing for the ways in which compatible servers differ.
import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import type { Reply, ReplyBlock } from '../../core/reply.ts';
import { TransientError } from '../faults.ts';
import { CallPieces } from './call-pieces.ts';
import { type Answer, type Reader, refusal, reportedCost, splitUsage, type Target, unknownStop } from './wire.ts';

type Detail = Record<string, unknown>;

/** Fields of an assistant message. Each server gets its reasoning back in the field that it came in. */
interface Reasoning {
  reasoning?: string;
  reasoning_content?: string;
  reasoning_details?: Detail[];
}

const STOPS = new Map<string, Reply['stop']>([
  ...['stop', 'tool_calls', 'function_call', 'eos', 'eos_token', 'end_turn'].map((name) => [name, 'end'] as const),
  ...['length', 'model_length', 'max_tokens', 'model_context_window_exceeded'].map((name) => [name, 'cut'] as const),
]);
/** Gemini puts its own reason after another, as in `function_call_filter: MALFORMED_FUNCTION_CALL`. */
const TRANSIENT_STOP = /^(network_)?error$|malformed_|unexpected_tool_call|insufficient_system_resource/;
const REFUSING_STOP = /content_filter|refusal|safety|prohibited_content|^sensitive$/;

/** Mistral sends a list of parts, with its reasoning among them. */
function partsOf(content: unknown): { type?: string; text?: unknown; refusal?: string }[] {
  return [content ?? []].flat().map((part) => (typeof part === 'string' ? { text: part } : Object(part)));
}

/** OpenRouter streams one detail as many, and a signature holds only for the whole. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = { 'reasoning.text': 'text', 'reasoning.summary': 'summary' }[String(piece.type)];
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) details.push(piece);
  else {
    const text = `${last[field] ?? ''}${piece[field] ?? ''}`;
    Object.assign(last, Object.fromEntries(Object.entries(piece).filter(([, value]) => value)), { [field]: text });
  }
}

function addReasoning(reasoning: Reasoning, delta: Reasoning): void {
  if (delta.reasoning) reasoning.reasoning = (reasoning.reasoning ?? '') + delta.reasoning;
  // DeepSeek wants this back even where it is empty.
  if (typeof delta.reasoning_content === 'string') {
    reasoning.reasoning_content = (reasoning.reasoning_content ?? '') + delta.reasoning_content;
  }
  for (const piece of delta.reasoning_details ?? []) {
    reasoning.reasoning_details ??= [];
    addDetail(reasoning.reasoning_details, piece);
  }
}

export function chatReader(target: Target, onText: (piece: string) => void): Reader<ChatCompletionChunk> {
  const calls = new CallPieces();
  const reasoning: Reasoning = {};
  let text = '';
  let refused = '';
  let finish = '';
  let usage: ChatCompletionChunk['usage'];
  /** The token counts came after the last of the reply. */
  let isCounted = false;

  const addDelta = (delta: ChatCompletionChunk.Choice.Delta & Reasoning): boolean => {
    for (const part of partsOf(delta.content)) {
      refused += part.refusal ?? '';
      if (!part.text || typeof part.text !== 'string' || /think|reasoning/.test(part.type ?? '')) continue;
      text += part.text;
      onText(part.text);
    }
    refused += delta.refusal ?? '';
    for (const piece of delta.tool_calls ?? []) calls.add(piece);
    addReasoning(reasoning, delta);
    return Object.entries(delta).some(([field, value]) => field !== 'role' && value?.length);
  };
  return {
    state: 'open',
    take(chunk): boolean {
      const choice = chunk.choices?.[0];
      const isProgress = choice?.delta ? addDelta(choice.delta) : false;
      finish ||= choice?.finish_reason?.toLowerCase() ?? '';
      usage = chunk.usage ?? usage;
      isCounted = Boolean(chunk.usage?.prompt_tokens) || (isCounted && !isProgress);
      if (TRANSIENT_STOP.test(finish)) throw new TransientError(`the reply failed part of the way through (${finish})`);
      if (finish) this.state = chunk.usage?.prompt_tokens ? 'closed' : 'answered';
      return isProgress;
    },
    done(): void {
      // Some servers give no finish reason. `[DONE]` alone proves nothing, since gateways add it to a broken stream too.
      if (finish || !isCounted) return;
      finish = 'stop';
      this.state = 'closed';
    },
    answer(): Answer {
      if (refused || REFUSING_STOP.test(finish)) throw refusal(target, refused || finish);
      const stop = STOPS.get(finish);
      if (!stop) throw unknownStop(target, finish);
      const blocks: ReplyBlock[] = [];
      if (Object.keys(reasoning).length) blocks.push({ type: 'reasoning', opaque: reasoning });
      if (text) blocks.push({ type: 'text', text });
      blocks.push(...calls.whole());
      const { prompt_tokens, completion_tokens, prompt_tokens_details } = usage ?? {};
      return {
        blocks,
        stop,
        usage: splitUsage(prompt_tokens, completion_tokens, prompt_tokens_details),
        reportedUsd: reportedCost(usage),
      };
    },
  };
}
