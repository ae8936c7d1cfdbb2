// Anthropic's Messages API.
import type * as Api from '@anthropic-ai/sdk/resources/messages';
import { NO_USAGE, type Reply, type ReplyBlock, type Usage } from '../../core/reply.ts';
import {
  type Answer,
  argumentsOf,
  CACHED,
  imageOf,
  plainName,
  type Reader,
  refusal,
  reportedCost,
  type Target,
  textFor,
  tokenCount,
  type UserItem,
  unknownStop,
  type Wire,
} from './wire.ts';

type Event = Api.RawMessageStreamEvent;

/** Vertex takes the model in the URL, and this in place of the version header. */
const VERTEX_VERSION = { anthropic_version: 'vertex-2023-10-16' };
const LEAST_THINKING = 1024;

const STOPS = new Map<string | null, Reply['stop']>([
  ['end_turn', 'end'],
  ['stop_sequence', 'end'],
  ['tool_use', 'end'],
  ['max_tokens', 'cut'],
  ['model_context_window_exceeded', 'cut'],
  ['pause_turn', 'pause'],
]);

function userBlock(item: UserItem, target: Target): Api.TextBlockParam | Api.ToolResultBlockParam {
  const text = textFor(item, target);
  if (item.type === 'message') return { type: 'text', text };
  const image = imageOf(item, target);
  const source = { type: 'base64', ...image } as Api.Base64ImageSource;
  return {
    type: 'tool_result',
    tool_use_id: plainName(item.call_id),
    content: image
      ? [
          { type: 'text', text },
          { type: 'image', source },
        ]
      : text,
    is_error: item.is_error || undefined,
  };
}

function modelBlock(block: ReplyBlock): Api.ContentBlockParam {
  if (block.type === 'text') return { type: 'text', text: block.text };
  if (block.type === 'reasoning') return block.opaque as Api.ThinkingBlockParam;
  const input = argumentsOf(block.arguments);
  return { type: 'tool_use', id: plainName(block.id), name: plainName(block.name), input };
}

/** `json` is what was streamed for a call. */
function replyBlocks({ block, json }: { block: Api.ContentBlock; json: string }): ReplyBlock[] {
  if (block.type === 'text') return [{ type: 'text', text: block.text ?? '' }];
  if (block.type === 'thinking' || block.type === 'redacted_thinking') return [{ type: 'reasoning', opaque: block }];
  if (block.type !== 'tool_use') return [];
  return [{ type: 'call', id: block.id, name: block.name, arguments: json || JSON.stringify(block.input ?? {}) }];
}

function reader(target: Target, onText: (piece: string) => void): Reader<Event> {
  const parts = new Map<number, { block: Api.ContentBlock; json: string }>();
  const usage = { ...NO_USAGE };
  let ending: Api.RawMessageDeltaEvent['delta'] | undefined;
  let reportedUsd: number | undefined;

  // Counts are cumulative, and one that is left out stands.
  const count = (counts: Api.Usage | Api.MessageDeltaUsage | undefined): void => {
    for (const key of Object.keys(usage) as (keyof Usage)[]) {
      if (counts?.[key] != null) usage[key] = tokenCount(counts[key]);
    }
    reportedUsd = reportedCost(counts) ?? reportedUsd;
  };
  const extend = ({ index, delta }: Api.RawContentBlockDeltaEvent): void => {
    const part = parts.get(index);
    if (!part) return;
    const { block } = part;
    if (delta.type === 'input_json_delta') part.json += delta.partial_json;
    else if (delta.type === 'thinking_delta' && block.type === 'thinking') block.thinking += delta.thinking;
    else if (delta.type === 'signature_delta' && block.type === 'thinking') block.signature = delta.signature;
    else if (delta.type === 'text_delta' && block.type === 'text') {
      block.text = (block.text ?? '') + delta.text;
      onText(delta.text);
    }
  };
  return {
    state: 'open',
    take(event): boolean {
      switch (event.type) {
        case 'message_start':
          count(event.message.usage);
          break;
        case 'content_block_start':
          parts.set(event.index, { block: event.content_block, json: '' });
          break;
        case 'content_block_delta':
          extend(event);
          break;
        case 'content_block_stop':
          break;
        case 'message_delta':
          if (event.delta.stop_reason) ending = event.delta;
          count(event.usage);
          break;
        case 'message_stop':
          this.state = 'closed';
          break;
        default:
          return false;
      }
      return true;
    },
    answer(): Answer {
      if (ending?.stop_reason === 'refusal') throw refusal(target, ending.stop_details?.category);
      const stop = STOPS.get(ending?.stop_reason ?? null);
      if (!stop) throw unknownStop(target, ending?.stop_reason);
      return { blocks: [...parts.values()].flatMap(replyBlocks), stop, usage, reportedUsd };
    },
  };
}

function thinkingOf({ thinking, maxTokens }: Target): Api.ThinkingConfigParam | undefined {
  if (thinking === 'adaptive') return { type: 'adaptive' };
  // The budget is a part of the limit on output, and must leave room for an answer.
  const budget_tokens = Math.min(thinking ?? 0, Math.floor(maxTokens / 2));
  return budget_tokens >= LEAST_THINKING ? { type: 'enabled', budget_tokens } : undefined;
}

export const wire: Wire<Event> = {
  listField: 'messages',
  fields: ({ system, tools }, target): Partial<Api.MessageCreateParamsStreaming> => ({
    ...(target.provider === 'vertex' ? VERTEX_VERSION : { model: target.id }),
    max_tokens: target.maxTokens,
    stream: true,
    thinking: thinkingOf(target),
    output_config: target.effort && { effort: target.effort },
    system: system.trim() ? [{ type: 'text', text: system, ...CACHED }] : undefined,
    tools: tools.length
      ? tools.map(({ parameters, name, description }) => ({
          name,
          description,
          input_schema: parameters as Api.Tool.InputSchema,
          // Without it a long argument is held back whole, and the stream looks stalled.
          eager_input_streaming: target.streamsArguments || undefined,
        }))
      : undefined,
  }),
  userTurn(items, target, isRecent): Api.MessageParam[] {
    // A marker looks back only 20 blocks for the last entry, so the turn before the newest keeps its marker.
    const marked = isRecent ? items.at(-1) : undefined;
    const content = items.map((item) => ({ ...userBlock(item, target), ...(item === marked && CACHED) }));
    return [{ role: 'user', content }];
  },
  modelTurn: (blocks): Api.MessageParam[] => [{ role: 'assistant', content: blocks.map(modelBlock) }],
  reader,
};
