// Chat Completions, as compatible servers speak it.
import type * as Api from 'openai/resources/chat/completions';
import { isObject } from '../../core/json.ts';
import { callsOf, type ReplyBlock, textOf } from '../../core/reply.ts';
import { chatReader } from './chat-reader.ts';
import {
  argumentsOf,
  CACHED,
  dataUrl,
  imageOf,
  plainName,
  type Target,
  textFor,
  type UserItem,
  type Wire,
} from './wire.ts';

type Turn = Api.ChatCompletionMessageParam[];

/** OpenRouter takes one marker for the whole request. Other gateways pass on those that stand on parts of a message. */
function withCacheMarker(turn: Turn, { marksCache, provider }: Target): Turn {
  const last = turn.at(-1);
  if (!last?.content || !marksCache || provider === 'openrouter') return turn;
  const parts: object[] = typeof last.content === 'string' ? [{ type: 'text', text: last.content }] : last.content;
  return turn.with(-1, { ...last, content: parts.with(-1, { ...parts.at(-1), ...CACHED }) } as Turn[number]);
}

function userTurn(items: UserItem[], target: Target): Turn {
  const results = items
    .filter((item) => item.type === 'tool_result')
    .map((item) => ({ role: 'tool' as const, tool_call_id: item.call_id, content: textFor(item, target) }));
  // Many chat templates insist that roles alternate, so all the text goes in one message.
  const text = items.flatMap((item) => (item.type === 'message' ? textFor(item, target) : [])).join('\n\n');
  // A tool message can hold only text.
  const images = items
    .flatMap((item) => imageOf(item, target) ?? [])
    .map((image) => ({ type: 'image_url' as const, image_url: { url: dataUrl(image) } }));
  if (!images.length) return text ? [...results, { role: 'user', content: text }] : results;
  const caption = `The images of the tool results above:\n\n${text}`.trim();
  return [...results, { role: 'user', content: [{ type: 'text', text: caption }, ...images] }];
}

/** Gemini refuses a turn whose first call it has not signed. Google names this value for calls that another model made. */
const UNSIGNED = { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } };

function modelTurn(blocks: ReplyBlock[], { provider, id }: Target): Api.ChatCompletionAssistantMessageParam[] {
  const calls = callsOf(blocks).map((call, at) => ({
    id: call.id,
    type: 'function' as const,
    function: { name: plainName(call.name), arguments: JSON.stringify(argumentsOf(call.arguments)) },
    ...(provider === 'gemini' && at === 0 && UNSIGNED),
    ...(call.opaque as object),
  }));
  const reasoning = blocks.flatMap((block) => (block.type === 'reasoning' ? [block.opaque] : []));
  const content = reasoning.filter((part) => typeof part === 'string').join('') + textOf(blocks) || null;
  // DeepSeek refuses a turn without this field, even one that another model made.
  const fields = { ...(/deepseek/i.test(id) && { reasoning_content: '' }), ...reasoning.find(isObject) };
  return [{ role: 'assistant', content, ...fields, tool_calls: calls.length ? calls : undefined }];
}

export const wire: Wire<Api.ChatCompletionChunk> = {
  listField: 'messages',
  // No limit on output is sent: servers disagree on its name, and some refuse one that the window has no room for.
  fields: ({ tools }, { provider, id, effort, marksCache }): Partial<Api.ChatCompletionCreateParamsStreaming> => ({
    model: id,
    stream: true,
    stream_options: { include_usage: true },
    ...(provider === 'openrouter' ? { reasoning: effort && { effort } } : { reasoning_effort: effort }),
    ...(provider === 'openrouter' && marksCache && CACHED),
    tools: tools.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
  }),
  opening: ({ system }, target) => withCacheMarker(system.trim() ? [{ role: 'system', content: system }] : [], target),
  userTurn: (items, target, isRecent) =>
    isRecent ? withCacheMarker(userTurn(items, target), target) : userTurn(items, target),
  modelTurn,
  reader: chatReader,
};
