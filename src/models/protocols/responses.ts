// OpenAI's Responses API, used without state: nothing is stored there, and every item is sent again without its ID.
import type * as Api from 'openai/resources/responses/responses';
import type { ReplyBlock } from '../../core/reply.ts';
import { ServerError } from '../faults.ts';
import {
  type Answer,
  argumentsOf,
  dataUrl,
  imageOf,
  plainName,
  type Reader,
  refusal,
  reportedCost,
  splitUsage,
  type Target,
  textFor,
  type UserItem,
  unknownStop,
  type Wire,
} from './wire.ts';

type Event = Api.ResponseStreamEvent;

function userItem(item: UserItem, target: Target): Api.ResponseInputItem {
  const text = textFor(item, target);
  if (item.type === 'message') return { type: 'message', role: 'user', content: [{ type: 'input_text', text }] };
  const image = imageOf(item, target);
  return {
    type: 'function_call_output',
    call_id: item.call_id,
    output: image
      ? [
          { type: 'input_text', text },
          { type: 'input_image', image_url: dataUrl(image) },
        ]
      : text,
  };
}

function modelItem(block: ReplyBlock): object {
  if (block.type === 'reasoning') return block.opaque as object;
  if (block.type === 'text') {
    const content: Api.ResponseOutputText[] = [{ type: 'output_text', text: block.text, annotations: [] }];
    return { type: 'message', role: 'assistant', content, ...(block.opaque as object) };
  }
  const json = JSON.stringify(argumentsOf(block.arguments));
  return { type: 'function_call', call_id: block.id, name: plainName(block.name), arguments: json };
}

function replyBlocks(item: Api.ResponseOutputItem, target: Target): ReplyBlock[] {
  if (item.type === 'function_call') {
    return [{ type: 'call', id: item.call_id, name: item.name, arguments: item.arguments || '{}' }];
  }
  // Without its encrypted content, a reasoning item would refer to something that was never stored.
  if (item.type === 'reasoning' && item.encrypted_content) {
    const { type, summary = [], content, encrypted_content } = item;
    return [{ type: 'reasoning', opaque: { type, summary, content, encrypted_content } }];
  }
  if (item.type !== 'message') return [];
  const texts = item.content.map((part) => {
    if (part.type === 'refusal') throw refusal(target, part.refusal);
    return part.text;
  });
  return [{ type: 'text', text: texts.join(''), ...(item.phase && { opaque: { phase: item.phase } }) }];
}

function reader(target: Target, onText: (piece: string) => void): Reader<Event> {
  const items: Api.ResponseOutputItem[] = [];
  let response: Api.Response | undefined;
  let isCut = false;
  /** Text whose item has not been closed, as happens when a reply is cut. */
  let openText = '';
  return {
    state: 'open',
    take(event): boolean {
      switch (event.type) {
        case 'error':
          throw new ServerError(event);
        case 'response.failed':
          throw new ServerError(event.response.error ?? 'the response failed');
        case 'response.output_text.delta':
          openText += event.delta;
          onText(event.delta);
          break;
        case 'response.output_item.done':
          items.push(event.item);
          if (event.item.type === 'message') openText = '';
          break;
        case 'response.completed':
        case 'response.incomplete':
          response = event.response;
          isCut = event.type === 'response.incomplete' || response.status === 'incomplete';
          this.state = 'closed';
          break;
      }
      return /^response\.(?!in_progress|queued)/.test(event.type);
    },
    answer(): Answer {
      const reason = response?.incomplete_details?.reason;
      if (reason === 'content_filter') throw refusal(target, reason);
      if (isCut && reason !== 'max_output_tokens') throw unknownStop(target, reason);
      const blocks = (items.length ? items : (response?.output ?? [])).flatMap((item) => replyBlocks(item, target));
      if (openText && !blocks.some(({ type }) => type === 'text')) blocks.push({ type: 'text', text: openText });
      const { input_tokens, output_tokens, input_tokens_details } = response?.usage ?? {};
      return {
        blocks,
        stop: isCut ? 'cut' : 'end',
        usage: splitUsage(input_tokens, output_tokens, input_tokens_details),
        reportedUsd: reportedCost(response?.usage),
      };
    },
  };
}

export const wire: Wire<Event> = {
  listField: 'input',
  fields: ({ system, tools }, { id, effort, canReason }): Api.ResponseCreateParamsStreaming => ({
    model: id,
    stream: true,
    store: false,
    include: canReason ? ['reasoning.encrypted_content'] : undefined,
    reasoning: effort && { effort },
    instructions: system.trim() ? system : undefined,
    tools: tools.length ? tools.map((tool) => ({ type: 'function', ...tool, strict: false })) : undefined,
  }),
  userTurn: (items, target) => items.map((item) => userItem(item, target)),
  modelTurn: (blocks) => blocks.map(modelItem),
  reader,
};
