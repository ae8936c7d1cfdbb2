import type { Replied } from '../core/events.ts';
import { callsOf, type Reply, type ReplyBlock } from '../core/reply.ts';
import { type Mask, replaceFound } from '../text/mask.ts';

/**
 * The recorded reply, with its calls as they are to be run. The model has seen no secret, so what only looks like one is
 * its own invention, such as a sample token for a test. That is masked in the record, and stays in the call.
 */
export function withCallsToRun(recorded: Replied, written: Reply, mask: Mask): Replied {
  const calls = callsOf(written.blocks);
  const blocks = recorded.blocks.map((block): ReplyBlock => {
    if (block.type !== 'call') return block;
    const text = calls.shift()?.arguments.toWellFormed() ?? '';
    if (text === block.arguments) return block;
    const found = mask.find(text);
    const known = found.filter(({ source }) => source.kind !== 'shape');
    const secrets = [...new Set((known.length > 0 ? known : found).map(({ source }) => source.name))];
    return { ...block, arguments: replaceFound(text, known), secrets };
  });
  return { ...recorded, blocks };
}
