// What a reply costs: as the server reports it, else by --price, our catalog or the genai-prices list, in that order.
import { NO_USAGE, promptTokens, type Reply, type Usage } from '../core/reply.ts';
import type { Settings } from '../settings/settings.ts';
import { costOf, DEAREST_PRICE, factsOf } from './catalog.ts';
import type { ServedName } from './model-name.ts';
import type { Answer } from './protocols/wire.ts';
import { PROVIDERS, type Provider } from './providers.ts';

interface Listing {
  cost(usage: Usage): number;
  window?: number;
}

export interface Pricing {
  hasPrice: boolean;
  /** Someone may bill for the model, and nothing says how much. */
  isUnpriced: boolean;
  /** The context window, where the price list gives one. */
  window?: number;
  charge(answer: Answer, requestBytes: number): Pick<Reply, 'cost_usd' | 'assumed_usd'>;
}

/** Bedrock and Vertex ask this much more for a request that must stay in a region. */
const REGIONAL_FACTOR = 1.1;
const BYTES_PER_TOKEN = 4;

function fromCatalog({ provider, id }: ServedName, url: URL): Listing | undefined {
  const facts = factsOf(id);
  if (!facts || facts.maker !== (PROVIDERS[provider] as Provider).sells) return undefined;
  const isRegional =
    provider === 'bedrock' ? !id.startsWith('global.') : /\/locations\/(?!global\/)/.test(url.pathname);
  return { cost: (usage) => costOf(usage, facts.price) * (isRegional ? REGIONAL_FACTOR : 1) };
}

async function fromPriceList({ provider, id }: ServedName, url: URL): Promise<Listing | undefined> {
  const { priceListId: providerId }: Provider = PROVIDERS[provider];
  // The list knows other sellers by their HTTPS address. It is slow to load, so a server of one's own is spared that.
  if (!providerId && url.protocol !== 'https:') return undefined;
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const seller = findProvider(providerId ? { providerId } : { providerApiUrl: url.href });
  const calculate = (usage: Usage): ReturnType<typeof calcPrice> => {
    const counts = {
      input_tokens: promptTokens(usage),
      cache_read_tokens: usage.cache_read_input_tokens,
      cache_write_tokens: usage.cache_creation_input_tokens,
      output_tokens: usage.output_tokens,
    };
    return seller ? calcPrice(counts, id, { providerId: seller.id }) : null;
  };
  const listed = calculate({ ...NO_USAGE, input_tokens: 1, output_tokens: 1 });
  // A model that is listed without a price would be free for ever.
  if (!listed?.total_price) return undefined;
  // A `compatible` server may well give a model another window than the list does.
  const window = providerId ? listed.model.context_window : undefined;
  return { cost: (usage) => calculate(usage)?.total_price ?? 0, window };
}

/** A server that counts no tokens must not be free of every limit. */
function countedOrGuessed({ usage, blocks }: Answer, requestBytes: number): Usage {
  if (promptTokens(usage) + usage.output_tokens > 0) return usage;
  const tokens = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);
  return { ...usage, input_tokens: tokens(requestBytes), output_tokens: tokens(JSON.stringify(blocks).length) };
}

export async function openPricing(name: ServedName, url: URL, stated: Settings['price']): Promise<Pricing> {
  const listing = fromCatalog(name, url) ?? (await fromPriceList(name, url));
  const cost = stated ? (usage: Usage): number => costOf(usage, stated) : listing?.cost;
  const hasPrice = cost !== undefined || name.provider === 'openrouter';
  const isOwn = name.provider === 'ollama' && url.hostname !== 'ollama.com' && !/[:-]cloud$/.test(name.id);
  return {
    hasPrice,
    isUnpriced: !hasPrice && !isOwn,
    window: listing?.window,
    charge(answer, requestBytes): ReturnType<Pricing['charge']> {
      if (answer.reportedUsd !== undefined) return { cost_usd: answer.reportedUsd };
      const usage = countedOrGuessed(answer, requestBytes);
      if (cost) return { cost_usd: cost(usage) };
      return isOwn ? { cost_usd: null } : { cost_usd: null, assumed_usd: costOf(usage, DEAREST_PRICE) };
    },
  };
}
