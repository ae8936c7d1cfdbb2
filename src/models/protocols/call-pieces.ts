import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import type { Call } from '../../core/reply.ts';

type Piece = Partial<ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: unknown };

function isWholeObject(json: string): boolean {
  try {
    return typeof JSON.parse(json) === 'object';
  } catch {
    return false;
  }
}

/**
 * Joins the pieces of a Chat Completions reply's calls. Gemini sends whole calls with no index, some servers give every
 * call the index 0 and no ID, and some repeat the name in every piece.
 */
export class CallPieces {
  readonly #calls: Call[] = [];
  readonly #latestAt = new Map<number | undefined, Call>();
  /** Calls whose name has come again, with no ID, since the last of their arguments. */
  readonly #namedAgain = new Set<Call>();

  add(piece: Piece): void {
    const given: unknown = piece.function?.arguments ?? '';
    const json = typeof given === 'string' ? given : JSON.stringify(given);
    const latest = this.#latestAt.get(piece.index);
    const call = latest && !this.#startsAnother(latest, piece, json) ? latest : this.#start(piece, latest);
    call.name ||= piece.function?.name ?? '';
    call.arguments += json;
    if (piece.extra_content) call.opaque = { extra_content: piece.extra_content };
  }

  whole(): Call[] {
    return this.#calls.map((call) => ({ ...call, arguments: call.arguments || '{}' }));
  }

  #startsAnother(latest: Call, { index, id, function: named }: Piece, json: string): boolean {
    if (named?.name && id) return id !== latest.id;
    if (named?.name && (index === undefined || (latest.name && named.name !== latest.name))) return true;
    if (named?.name) this.#namedAgain.add(latest);
    if (!json.trim()) return false;
    return this.#namedAgain.delete(latest) && json.trimStart().startsWith('{') && isWholeObject(latest.arguments);
  }

  #start({ index, id, function: named }: Piece, latest: Call | undefined): Call {
    const call: Call = { type: 'call', id: id ?? '', name: named?.name || (latest?.name ?? ''), arguments: '' };
    this.#calls.push(call);
    this.#latestAt.set(index, call);
    return call;
  }
}
