// A conversation's JSON is kept as bytes and only added to, so that a turn costs no more as the history grows.
import type { HistoryItem, Replied } from '../../core/events.ts';
import type { ModelRequest } from '../../core/model.ts';
import type { Protocol, ReplyBlock } from '../../core/reply.ts';
import type { Target, UserItem, Wire } from './wire.ts';

interface Encoded {
  system: string;
  tools: ModelRequest['tools'];
  /** The part of the history that `bytes` holds. */
  items: HistoryItem[];
  bytes: Buffer;
  length: number;
  hasEntries: boolean;
}

function append(encoded: Encoded, text: string): void {
  const needed = encoded.length + Buffer.byteLength(text);
  if (needed > encoded.bytes.length) {
    const larger = Buffer.allocUnsafeSlow(needed * 2);
    encoded.bytes.copy(larger, 0, 0, encoded.length);
    encoded.bytes = larger;
  }
  encoded.length += encoded.bytes.write(text, encoded.length);
}

function listed(entries: object[], isAfterOthers: boolean): string {
  return (isAfterOthers && entries.length ? ',' : '') + JSON.stringify(entries).slice(1, -1);
}

/** Each reply alone, and the items between replies together. */
function splitTurns(items: HistoryItem[]): (Replied | UserItem[])[] {
  const turns: (Replied | UserItem[])[] = [];
  for (const item of items) {
    const last = turns.at(-1);
    if (item.type === 'reply') turns.push(item);
    else if (Array.isArray(last)) last.push(item);
    else turns.push([item]);
  }
  return turns;
}

/** What can go back to this provider. No other can read its opaque parts, and none takes blank text. */
function blocksToReplay(reply: Replied, protocol: Protocol, target: Target): ReplyBlock[] {
  const isOwn = reply.protocol === protocol && reply.model.startsWith(`${target.provider}/`);
  // Reasoning that came between tags is plain text, which only Chat Completions has a place for.
  const isTaken = (opaque: unknown): boolean =>
    isOwn && !target.dropsReasoning && (protocol === 'chat' || typeof opaque !== 'string');
  const blocks = reply.blocks
    .filter((block) =>
      block.type === 'reasoning' ? isTaken(block.opaque) : block.type === 'call' || block.text.trim(),
    )
    .map((block) => (isOwn ? block : { ...block, opaque: undefined }));
  // Reasoning that led to nothing, as before a call that was cut, is refused at the end of a turn.
  while (blocks.at(-1)?.type === 'reasoning' && reply.stop !== 'pause') blocks.pop();
  return blocks;
}

/** The newest turns may still gain items or lose their cache markers: a user turn, a reply and a user turn. */
const RECENT_TURNS = 3;

export function createBodyWriter(wire: Wire, protocol: Protocol, target: Target): (request: ModelRequest) => Buffer[] {
  const byFirstItem = new WeakMap<object, Encoded>();

  const entriesOf = (turn: Replied | UserItem[], isRecent: boolean): object[] => {
    if (Array.isArray(turn)) return wire.userTurn(turn, target, isRecent);
    const blocks = blocksToReplay(turn, protocol, target);
    return blocks.length ? wire.modelTurn(blocks, target) : [];
  };

  const encodedFor = (request: ModelRequest): Encoded => {
    const { system, tools, history } = request;
    const known = byFirstItem.get(history[0] ?? history);
    if (known?.system === system && known.tools === tools && known.items.every((item, at) => item === history[at])) {
      return known;
    }
    const opening = wire.opening?.(request, target) ?? [];
    const encoded = { system, tools, items: [], bytes: Buffer.alloc(0), length: 0, hasEntries: opening.length > 0 };
    const fields = JSON.stringify(wire.fields(request, target)).slice(0, -1);
    append(encoded, `${fields},"${wire.listField}":[${listed(opening, false)}`);
    byFirstItem.set(history[0] ?? history, encoded);
    return encoded;
  };

  return (request) => {
    const encoded = encodedFor(request);
    const turns = splitTurns(request.history.slice(encoded.items.length));
    for (const turn of turns.slice(0, -RECENT_TURNS)) {
      const entries = entriesOf(turn, false);
      append(encoded, listed(entries, encoded.hasEntries));
      encoded.hasEntries ||= entries.length > 0;
      encoded.items.push(...[turn].flat());
    }
    const recent = turns.slice(-RECENT_TURNS).flatMap((turn) => entriesOf(turn, true));
    return [encoded.bytes.subarray(0, encoded.length), Buffer.from(`${listed(recent, encoded.hasEntries)}]}`)];
  };
}
