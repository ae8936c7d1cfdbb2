// The lines of --include-partial-messages. They are made from the whole reply, since a piece cannot be masked.
import type { Replied } from '../core/events.ts';
import type { ReplyBlock } from '../core/reply.ts';

function toBlockEvents(block: ReplyBlock, index: number): object[] {
  const [content_block, delta] =
    block.type === 'call'
      ? [
          { type: 'tool_use', id: block.id, name: block.name, input: {} },
          { type: 'input_json_delta', partial_json: block.arguments },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: 'text' in block ? block.text : '' },
        ];
  return [
    { type: 'content_block_start', index, content_block },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
}

/** A reply as the events of Anthropic's Messages API. `message` is that of its `assistant` line. */
export function toStreamEvents({ blocks, usage }: Replied, message: { stop_reason: string }): object[] {
  const shown = blocks.filter((block) => block.type === 'call' || (block.type === 'text' && block.text));
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...shown.flatMap(toBlockEvents),
    { type: 'message_delta', delta: { stop_reason: message.stop_reason }, usage },
    { type: 'message_stop' },
  ];
}
