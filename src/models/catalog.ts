// The newest hosted models. Prices are the makers' list prices on 2027-01-02, in dollars for a million tokens.
import { promptTokens, type Usage } from '../core/reply.ts';
import type { TokenPrice } from '../settings/values.ts';

interface Price extends TokenPrice {
  /** Past this many prompt tokens, the whole request costs so many times more. */
  long?: { above: number; input: number; output: number };
}

interface ModelFacts {
  maker: 'anthropic' | 'openai';
  /** The largest prompt, in tokens. */
  window: number;
  price: Price;
}

const CACHE_WRITE_FACTOR = 1.25;

function claude(input: number, output: number, cacheRead: number, long?: Price['long']): ModelFacts {
  return { maker: 'anthropic', window: 1_000_000, price: { input, output, cacheRead, long } };
}

function gpt(input: number, output: number, cacheRead: number): ModelFacts {
  const long = { above: 272_000, input: 2, output: 1.5 };
  return { maker: 'openai', window: 922_000, price: { input, output, cacheRead, long } };
}

const CATALOG = new Map<string, ModelFacts>([
  ['claude-fable-5-2', claude(8, 40, 0.2)],
  ['claude-opus-5-6', claude(4, 20, 0.2)],
  ['claude-opus-5-5', claude(4, 20, 0.2)],
  ['claude-sonnet-5-6', claude(2, 10, 0.1)],
  ['claude-sonnet-5-5', claude(2, 10, 0.1)],
  ['claude-sonnet-4-6', claude(3, 15, 0.3)],
  ['claude-haiku-5-5', claude(0.1, 0.5, 0.01, { above: 100_000, input: 5, output: 5 })],
  ['claude-haiku-4-5', { ...claude(1, 5, 0.1), window: 200_000 }],
  ['gpt-6.2-astra', gpt(8, 40, 0.4)],
  ['gpt-6.2-sol', gpt(2, 10, 0.1)],
  ['gpt-6.1-terra', gpt(1, 5, 0.05)],
  ['gpt-6-luna', gpt(0.1, 0.5, 0.01)],
]);

const dearest = (kind: keyof TokenPrice): number => Math.max(...[...CATALOG.values()].map(({ price }) => price[kind]));

/** For each kind of token, the most that any of these models asks. */
export const DEAREST_PRICE: TokenPrice = {
  input: dearest('input'),
  output: dearest('output'),
  cacheRead: dearest('cacheRead'),
};

/** Also under a dated ID, Vertex's `ID@DATE`, and Bedrock's, such as `global.anthropic.claude-opus-5-6`. */
export function factsOf(id: string): ModelFacts | undefined {
  return CATALOG.get(id.replace(/^([\w-]+\.)?anthropic\./, '').replace(/([-@]\d{4}-?\d\d-?\d\d)?(-v\d+(:\d+)?)?$/, ''));
}

export function costOf(usage: Usage, price: Price): number {
  const factors = price.long && promptTokens(usage) > price.long.above ? price.long : { input: 1, output: 1 };
  const prompt =
    (usage.input_tokens + usage.cache_creation_input_tokens * CACHE_WRITE_FACTOR) * price.input +
    usage.cache_read_input_tokens * price.cacheRead;
  return (prompt * factors.input + usage.output_tokens * price.output * factors.output) / 1e6;
}
