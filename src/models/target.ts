// How a model is asked: at first as its name suggests, and then as its server's complaints show.
import type { HistoryItem } from '../core/events.ts';
import type { Image } from '../core/tool.ts';
import type { Settings } from '../settings/settings.ts';
import { oneLine } from '../text/cut.ts';
import { plural } from '../text/units.ts';
import { factsOf } from './catalog.ts';
import { isTooLong, type ServerError } from './faults.ts';
import type { ServedName } from './model-name.ts';
import { imageOf, type Target } from './protocols/wire.ts';
import { PROVIDERS, type Provider } from './providers.ts';

type Effort = Settings['effort'];

/** 4.5 for `claude-sonnet-4-5-20250929`, and 3.7 for `claude-3-7-sonnet`. */
function claudeVersion(id: string): number {
  const [, major, minor = 0] = /claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?/i.exec(id) ?? [];
  return Number(`${major}.${minor}`);
}

const atMostHigh = (effort: Effort): Effort => (effort === 'xhigh' || effort === 'max' ? 'high' : effort);

const THINKING_BUDGETS = { low: 1024, medium: 8000, high: 16_000, xhigh: 16_000, max: 16_000 };

/** Claude 5 thinks unasked and takes every effort. Earlier ones must be asked, and each knows fewer efforts. */
function claudeTerms(id: string, effort: Effort): Pick<Target, 'effort' | 'thinking'> {
  const version = claudeVersion(id);
  if (!(version < 5)) return { effort };
  if (version >= 4.7) return { effort, thinking: 'adaptive' };
  if (version >= 4.6) return { effort: effort === 'xhigh' ? 'high' : effort, thinking: 'adaptive' };
  return {
    effort: version === 4.5 && /opus/i.test(id) ? atMostHigh(effort) : undefined,
    thinking: version >= 3.7 ? THINKING_BUDGETS[effort ?? 'medium'] : undefined,
  };
}

export function targetOf({ provider, id }: ServedName, asked: Effort): Target {
  const { protocol, hasThreeEfforts }: Provider = PROVIDERS[provider];
  // A gateway turns an effort into whatever that Claude takes.
  const terms =
    protocol === 'messages' ? claudeTerms(id, asked) : { effort: hasThreeEfforts ? atMostHigh(asked) : asked };
  return {
    name: `${provider}/${id}`,
    provider,
    id,
    ...terms,
    takesImages: true,
    refusedImages: new WeakSet(),
    canReason: true,
    marksCache: /claude|^~?anthropic\//i.test(id),
    streamsArguments: provider !== 'bedrock',
    maxTokens: factsOf(id) ? 64_000 : 32_000,
  };
}

export interface Correction {
  change: Partial<Target>;
  /** For the user, where the change costs the agent something. */
  warning?: string;
}

const OUTPUT_LIMIT = /max_tokens: \d+ > (\d+)/;
/** Complaints about a part of the request that we can do without. */
const OPTIONAL_PARTS: [RegExp, 'canReason' | 'marksCache' | 'streamsArguments'][] = [
  [/encrypted content is not supported/i, 'canReason'],
  [/cache_control/, 'marksCache'],
  [/eager_input_streaming/, 'streamsArguments'],
];
const NO_THINKING =
  /must start with a thinking block|not support\w* .{0,20}thinking|thinking.{0,40} not (supported|permitted)/i;
/** Azure's, which would come again on every turn. */
const NO_REPLAY = /invalid_payload|conflicting authenticated continuation/i;
const ABOUT_IMAGES = /image|multimodal|vision\b/i;
const NO_IMAGES =
  /(images?|image.(input|url)s?|vision|multimodal) (is |are )?(not|only) supported|(not|that) support (image|vision|multimodal)|not a (multimodal|vision)/i;
const TOO_MANY_IMAGES = /many.image|too many (total )?images|(at most|maximum of|up to) \d+ image/i;
/** Past this many images, Anthropic takes none that is over 2,000 pixels a side. */
const MANY_IMAGES = 20;

/** A refused image would end the run at every retry. The likeliest ones are marked as refused, and next time the rest. */
function correctImages(target: Target, message: string, history: readonly HistoryItem[]): Correction | undefined {
  const imagesIn = (items: readonly HistoryItem[]): Image[] =>
    items.flatMap((item) => (item.type !== 'reply' && imageOf(item, target)) || []);
  const all = imagesIn(history);
  if (all.length === 0 || !ABOUT_IMAGES.test(message)) return undefined;
  const said = oneLine(message, 200).replace(/\.$/, '');
  if (NO_IMAGES.test(message)) {
    return { change: { takesImages: false }, warning: `${target.name} takes no images, so it is shown none: ${said}.` };
  }
  const suspects = TOO_MANY_IMAGES.test(message)
    ? all.slice(0, all.length - Math.floor(Math.min(all.length, MANY_IMAGES) / 2))
    : imagesIn(history.slice(history.findLastIndex(({ type }) => type === 'reply') + 1));
  const refused = suspects.length > 0 ? suspects : all;
  for (const image of refused) target.refusedImages.add(image);
  const warning = `${target.name} refused an image, so it goes on without ${plural(refused.length, 'image')}: ${said}.`;
  return { change: {}, warning };
}

/** The change that meets a server's complaint, if there is one. None is made twice. */
export function correct(target: Target, error: ServerError, history: readonly HistoryItem[]): Correction | undefined {
  const { message, codes, status = 0 } = error;
  // An overloaded or forbidden model may well have "vision" in its ID.
  if ([401, 403, 429].includes(status) || status > 500 || isTooLong(error)) return undefined;
  const maxTokens = Number(OUTPUT_LIMIT.exec(message)?.[1]);
  if (maxTokens < target.maxTokens) return { change: { maxTokens } };
  const [, part] = OPTIONAL_PARTS.find(([pattern, key]) => target[key] && pattern.test(message)) ?? [];
  if (part) return { change: { [part]: false } };
  if (target.thinking && NO_THINKING.test(message)) {
    const warning = `${target.name} is no longer asked to think: ${oneLine(message, 200)}`;
    return { change: { thinking: undefined, dropsReasoning: true }, warning };
  }
  const hasReasoning = history.some(
    (item) => item.type === 'reply' && item.blocks.some(({ type }) => type === 'reasoning'),
  );
  if (hasReasoning && !target.dropsReasoning && NO_REPLAY.test(`${codes} ${message}`)) {
    return { change: { dropsReasoning: true } };
  }
  return correctImages(target, message, history);
}
