import type { EventBody, Replied } from '../core/events.ts';
import type { ReplyBlock } from '../core/reply.ts';
import { RESULT_LIMIT } from '../core/tool.ts';
import { clip } from '../text/cut.ts';
import type { Mask } from '../text/mask.ts';

/** The runner's own words and paths, which must work even where a secret happens to be part of one. */
const UNMASKED_FIELDS = new Set([
  ...['type', 'kind', 'agent', 'owner', 'task', 'call_id', 'state', 'started_as', 'stop_cause', 'status', 'cause'],
  ...['session_id', 'workspace', 'cwd', 'log', 'image', 'delivers', 'read', 'searched', 'cut_inputs', 'cut_reads'],
]);

/** Tools keep to the limit themselves, and add a few lines of their own. This catches one that does not. */
const LONGEST_OUTPUT = RESULT_LIMIT + 1000;
/** These are cut here, after masking, so that no half of a secret gets past. */
const CUT_FIELDS: Partial<Record<EventBody['type'], string>> = { tool_result: 'text', check: 'output' };

function maskValue(value: unknown, mask: Mask): unknown {
  if (typeof value === 'string') return mask.hide(value).toWellFormed();
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => maskValue(item, mask));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [mask.hide(key), maskValue(item, mask)]));
}

function maskReply(reply: Replied, mask: Mask): { body: Replied; breaksReasoning: boolean } {
  let breaksReasoning = false;
  const hide = (text: string): string => {
    const hidden = maskValue(text, mask) as string;
    breaksReasoning ||= hidden !== text;
    return hidden;
  };
  const blocks = reply.blocks.flatMap((block): ReplyBlock[] => {
    if (block.type === 'text') return [{ ...block, text: hide(block.text) }];
    if (block.type === 'call') return [{ ...block, name: hide(block.name), arguments: hide(block.arguments) }];
    const json = JSON.stringify(block.opaque);
    return hide(json) === json ? [block] : [];
  });
  return { body: { ...reply, blocks }, breaksReasoning };
}

/** An event with no secret and no lone surrogate in it. A changed reply no longer fits the signatures of its reasoning. */
export function maskEvent<Body extends EventBody>(body: Body, mask: Mask): { body: Body; breaksReasoning: boolean } {
  if (body.type === 'reply') return maskReply(body, mask) as { body: Body; breaksReasoning: boolean };
  const fields = Object.entries(body)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [key, UNMASKED_FIELDS.has(key) ? value : maskValue(value, mask)]);
  const masked = Object.fromEntries(fields);
  const long = CUT_FIELDS[body.type];
  if (long) masked[long] = clip(masked[long], LONGEST_OUTPUT);
  return { body: masked, breaksReasoning: false };
}
