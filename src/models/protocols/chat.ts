// Chat Completions, as compatible servers speak it.
import type * as Api from 'openai/resources/chat/completions';
import { callsOf, type ReplyBlock, textOf } from '../../core/reply.ts';
import { chatReader } from './chat-reader.ts';
import { argumentsOf, dataUrl, imageOf, plainName, type Target, textFor, type UserItem, type Wire } from './wire.ts';

function userTurn(items: UserItem[], target: Target): Api.ChatCompletionMessageParam[] {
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

function modelTurn(blocks: ReplyBlock[], { provider }: Target): Api.ChatCompletionAssistantMessageParam[] {
  const calls = callsOf(blocks).map((call, at) => ({
    id: call.id,
    type: 'function' as const,
    function: { name: plainName(call.name), arguments: JSON.stringify(argumentsOf(call.arguments)) },
    ...(provider === 'gemini' && at === 0 && UNSIGNED),
    ...(call.opaque as object),
  }));
  const reasoning = blocks.find((block) => block.type === 'reasoning')?.opaque as object;
  const content = textOf(blocks) || null;
  return [{ role: 'assistant', content, ...reasoning, tool_calls: calls.length ? calls : undefined }];
}

export const wire: Wire<Api.ChatCompletionChunk> = {
  listField: 'messages',
  // No limit on output is sent: servers disagree on its name, and some refuse one that the window has no room for.
  fields: ({ tools }, { provider, id, effort }): Omit<Api.ChatCompletionCreateParamsStreaming, 'messages'> => ({
    model: id,
    stream: true,
    stream_options: { include_usage: true },
    ...(provider === 'openrouter' ? { reasoning: effort && { effort } } : { reasoning_effort: effort }),
    ...(provider === 'openrouter' && id.startsWith('anthropic/') && { cache_control: { type: 'ephemeral' } }),
    tools: tools.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
  }),
  opening: ({ system }) => (system.trim() ? [{ role: 'system', content: system }] : []),
  userTurn,
  modelTurn,
  reader: chatReader,
};
