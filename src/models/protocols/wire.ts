// What a protocol must supply, and the few pieces that the three share.

import { ModelError } from '../../core/errors.ts';
import type { Message, ToolResult } from '../../core/events.ts';
import { isObject, parseObject } from '../../core/json.ts';
import type { ModelRequest } from '../../core/model.ts';
import type { Reply, ReplyBlock, Usage } from '../../core/reply.ts';
import type { Image } from '../../core/tool.ts';
import type { Settings } from '../../settings/settings.ts';
import { RefusalError } from '../faults.ts';

/** The model as a protocol sees it. */
export interface Target {
  /** PROVIDER/ID. */
  name: string;
  provider: string;
  id: string;
  effort: Settings['effort'];
  /** How a Claude that does not think unasked is asked to. A number is a budget of tokens. */
  thinking?: 'adaptive' | number;
  takesImages: boolean;
  refusedImages: WeakSet<Image>;
  /** The server takes no earlier reasoning back. */
  dropsReasoning?: boolean;
  /** Whether Chat Completions carries Anthropic's cache markers. */
  marksCache: boolean;
  /** Whether Messages is asked to send a call's arguments as they are written. */
  streamsArguments: boolean;
  /** Whether Responses may be asked for encrypted reasoning. */
  canReason: boolean;
  /** For the protocol that insists on one. */
  maxTokens: number;
}

export type UserItem = Message | ToolResult;
export interface Answer extends Pick<Reply, 'blocks' | 'stop' | 'usage'> {
  /** What the server says that it cost. */
  reportedUsd?: number;
}

/** Builds one answer from the events of one stream. */
export interface Reader<Event> {
  /** Says whether the event was progress. A keep-alive is not. */
  take(event: Event): boolean;
  /** `answered`: only the token counts are still to come. */
  state: 'open' | 'answered' | 'closed';
  /** Hears of the `[DONE]` with which some servers close a stream. */
  done?(): void;
  /** Throws a `ModelError` for a refusal, or an ending that is not known to be sound. */
  answer(): Answer;
}

export interface Wire<Event = unknown> {
  /** The field of the body that holds the conversation. */
  listField: string;
  /** All other fields. */
  fields(request: ModelRequest, target: Target): object;
  /** Entries that stand before the history. */
  opening?(request: ModelRequest, target: Target): object[];
  /** All that lies between two replies. `isRecent` marks the last two such turns. */
  userTurn(items: UserItem[], target: Target, isRecent: boolean): object[];
  /** The blocks hold only what this provider can read. */
  modelTurn(blocks: ReplyBlock[], target: Target): object[];
  reader(target: Target, onText: (piece: string) => void): Reader<Event>;
}

/** Never blank, which some protocols refuse. */
export function textFor(item: UserItem, target: Target): string {
  const isWithheld = item.type === 'tool_result' && item.image && !imageOf(item, target);
  const text = isWithheld ? `${item.text}\n[The image is not shown: the model's server refused it.]` : item.text;
  return /\S/.test(text) ? text : '(empty)';
}

export function imageOf(item: UserItem, target: Target): Image | undefined {
  const image = item.type === 'tool_result' && target.takesImages ? item.image : undefined;
  return image && target.refusedImages.has(image) ? undefined : image;
}

export const CACHED = { cache_control: { type: 'ephemeral' } } as const;

export function dataUrl({ media_type, data }: Image): string {
  return `data:${media_type};base64,${data}`;
}

/** A call's arguments as servers accept them back: an object, with no lone surrogate in it. */
export function argumentsOf(json: string): Record<string, unknown> {
  const mend = (_key: string, value: unknown): unknown => {
    if (typeof value === 'string') return value.toWellFormed();
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.toWellFormed(), inner]));
  };
  return parseObject(json, /\\ud[89a-f]/i.test(json) ? mend : undefined);
}

/** A model can invent a name that the API then refuses to take back. */
export function plainName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || '_';
}

export function newCallId(): string {
  return `call_${crypto.randomUUID().slice(-12)}`;
}

export function tokenCount(value: unknown): number {
  return typeof value === 'number' && value > 0 && Number.isFinite(value) ? value : 0;
}

/** From OpenAI's way of counting, where the prompt's total includes the cached tokens. */
export function splitUsage(prompt: unknown, output: unknown, details: unknown): Usage {
  const { cached_tokens, cache_write_tokens } = Object(details);
  const read = tokenCount(cached_tokens);
  const written = tokenCount(cache_write_tokens);
  return {
    input_tokens: Math.max(0, tokenCount(prompt) - read - written),
    output_tokens: tokenCount(output),
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
  };
}

/** The dollars in a reply's `usage`, as OpenRouter, LiteLLM, Perplexity and xAI each give them. */
export function reportedCost(usage: unknown): number | undefined {
  const { cost, is_byok, cost_details, cost_in_usd_ticks } = Object(usage);
  const usd =
    cost?.total_cost ?? cost ?? (typeof cost_in_usd_ticks === 'number' ? cost_in_usd_ticks / 1e10 : undefined);
  if (!Number.isFinite(usd) || usd < 0) return undefined;
  // With the user's own key, OpenRouter's cost is only its fee.
  return usd + (is_byok ? tokenCount(cost_details?.upstream_inference_cost) : 0);
}

export function refusal({ name }: Target, why: string | null | undefined): RefusalError {
  return new RefusalError(`${name} refused to answer${why ? ` (${why})` : ''}.`);
}

export function unknownStop({ name }: Target, reason: string | null | undefined): ModelError {
  return new ModelError(`${name} stopped early (${reason ?? 'no reason given'}), so its reply was not used.`);
}
