// Reads a Chat Completions stream, allowing for the ways in which compatible servers differ.
import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import type { Call, Reply, ReplyBlock } from '../../core/reply.ts';
import { TransientError } from '../faults.ts';
import { type Answer, type Reader, refusal, splitUsage, type Target, unknownStop } from './wire.ts';

type CallPiece = Partial<ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: unknown };
type Detail = Record<string, unknown>;

/** Fields of an assistant message. Each server gets its reasoning back in the field that it came in. */
interface Reasoning {
  reasoning?: string;
  reasoning_content?: string;
  reasoning_details?: Detail[];
}

const STOPS = new Map<string, Reply['stop']>([
  ...['stop', 'tool_calls', 'function_call', 'eos', 'eos_token', 'end_turn'].map((name) => [name, 'end'] as const),
  ...['length', 'model_length', 'max_tokens'].map((name) => [name, 'cut'] as const),
]);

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
  for (const field of ['reasoning', 'reasoning_content'] as const) {
    if (delta[field]) reasoning[field] = (reasoning[field] ?? '') + delta[field];
  }
  for (const piece of delta.reasoning_details ?? []) {
    reasoning.reasoning_details ??= [];
    addDetail(reasoning.reasoning_details, piece);
  }
}

export function chatReader(target: Target, onText: (piece: string) => void): Reader<ChatCompletionChunk> {
  const calls: Call[] = [];
  const callAt = new Map<number | undefined, Call>();
  const reasoning: Reasoning = {};
  let text = '';
  let refused = '';
  let finish = '';
  let usage: ChatCompletionChunk['usage'];

  // Gemini sends whole calls with no index, and some servers give every call the index 0.
  const addCallPiece = ({ index, id, function: named, extra_content }: CallPiece): void => {
    let call = callAt.get(index);
    const isAnother = named?.name && (id ? id !== call?.id : index === undefined);
    if (!call || isAnother) {
      call = { type: 'call', id: id ?? '', name: '', arguments: '' };
      calls.push(call);
      callAt.set(index, call);
    }
    call.name ||= named?.name ?? '';
    const piece: unknown = named?.arguments ?? '';
    call.arguments += typeof piece === 'string' ? piece : JSON.stringify(piece);
    if (extra_content) call.opaque = { extra_content };
  };
  const addDelta = (delta: ChatCompletionChunk.Choice.Delta & Reasoning): boolean => {
    if (typeof delta.content === 'string' && delta.content) {
      text += delta.content;
      onText(delta.content);
    }
    refused += delta.refusal ?? '';
    for (const piece of delta.tool_calls ?? []) addCallPiece(piece);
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
      if (finish === 'error') throw new TransientError('the server failed part of the way through its reply');
      if (finish) this.state = chunk.usage?.prompt_tokens ? 'closed' : 'answered';
      return isProgress;
    },
    answer(): Answer {
      if (refused || finish === 'content_filter') throw refusal(target, refused || finish);
      const stop = STOPS.get(finish);
      if (!stop) throw unknownStop(target, finish);
      const blocks: ReplyBlock[] = [];
      if (Object.keys(reasoning).length) blocks.push({ type: 'reasoning', opaque: reasoning });
      if (text) blocks.push({ type: 'text', text });
      blocks.push(...calls.map((call) => ({ ...call, arguments: call.arguments || '{}' })));
      const { prompt_tokens, completion_tokens, prompt_tokens_details } = usage ?? {};
      return { blocks, stop, usage: splitUsage(prompt_tokens, completion_tokens, prompt_tokens_details) };
    },
  };
}
