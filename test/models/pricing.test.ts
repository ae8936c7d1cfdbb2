import { expect } from 'vitest';
import { NO_USAGE } from '../../src/core/reply.ts';
import { chooseModel } from '../../src/models/model-name.ts';
import { openPricing } from '../../src/models/pricing.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { tokenPrice } from '../../src/settings/values.ts';
import { test } from '../support/place.ts';
import { bash } from '../support/script.ts';
import { delta, linkTo, open } from './loopback.ts';

const usage = { ...NO_USAGE, input_tokens: 10_000, cache_read_input_tokens: 100_000, output_tokens: 1000 };
const at = (input, output, cacheRead) => expect.closeTo(input / 100 + output / 1000 + cacheRead / 10, 9);
const UNKNOWN = { cost_usd: null, assumed_usd: at(8, 40, 0.4) };

/** The address is only compared with the price list's. */
const pricingOf = (name, url = 'http://h.test', price?) =>
  openPricing(chooseModel(name, {}), new URL(url), price && tokenPrice.parse(price));

test.each([
  ['gpt-6.2-sol', { cost_usd: at(2, 10, 0.1) }],
  ['azure/gpt-6.1-terra', { cost_usd: at(1, 5, 0.05) }],
  ['claude-haiku-5-5', { cost_usd: at(0.5, 2.5, 0.05) }],
  ['claude-haiku-4-5-20251001', { cost_usd: at(1, 5, 0.1) }],
  ['claude-sonnet-4-5', { cost_usd: at(3, 15, 0.3) }],
  ['bedrock/global.anthropic.claude-opus-5-6', { cost_usd: at(4, 20, 0.2) }],
  ['bedrock/eu.anthropic.claude-opus-5-6-v1', { cost_usd: at(4.4, 22, 0.22) }],
  ['bedrock/global.anthropic.claude-sonnet-4-5-20250929-v1:0', { cost_usd: at(3, 15, 0.3) }],
  ['gemini-2.5-pro', { cost_usd: at(1.25, 10, 0.125) }],
  ['claude-not-yet-known', UNKNOWN],
  ['azure/our-deployment', UNKNOWN],
  ['compatible/claude-opus-5-6', UNKNOWN],
  ['ollama/qwen:480b-cloud', UNKNOWN],
  ['ollama/qwen', { cost_usd: null }],
])('the charge for %s', async (name, expected) => {
  expect((await pricingOf(name)).charge({ usage }, 0)).toEqual(expected);
});

test('a seller behind compatible is known by its address', async () => {
  expect((await pricingOf('compatible/mistral-large-latest', 'https://api.mistral.ai/v1')).hasPrice).toBe(true);
  expect((await pricingOf('compatible/mistral-large-latest', 'https://h.test/v1')).hasPrice).toBe(false);
});

test.each([
  ['3,15', at(3, 15, 3)],
  ['$3, $15, .3', at(3, 15, 0.3)],
  ['0,0', 0],
])('--price %s stands above the catalog', async (price, cost_usd) => {
  expect((await pricingOf('opus', undefined, price)).charge({ usage }, 0)).toEqual({ cost_usd });
});

test.each(['3', '3,', '1,2,3,4', '-1,2', 'a,b', '1e999,1'])('--price %s is refused', (text) => {
  expect(tokenPrice.parse(text)).toBeUndefined();
});

test.each([
  [{ cost: 0.5 }, 0.5],
  [{ cost: 0 }, 0],
  [{ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }, 5.25],
  [{ cost: { total_cost: 2 } }, 2],
  [{ cost_in_usd_ticks: 3e10 }, 3],
  [{ cost: -1 }, null],
  [{ cost: 'free' }, null],
])('the reported %j costs %s', async (reported, expected) => {
  const { ask } = await linkTo('chat', [
    [{ ...delta({ content: 'hi' }, 'stop'), usage: { prompt_tokens: 9, ...reported } }],
  ]);
  expect((await ask()).cost_usd).toBe(expected);
});

test('a stored price holds only for the stored model', async ({ place }) => {
  place.write(`${place.home}/.boldcreate/settings.json`, '{"model": "compatible/ours", "price": "0,0"}');
  const priceWith = async (flags) => (await loadSettings(flags, { cwd: place.cwd, env: place.cleanEnv })).price?.input;
  expect([await priceWith({}), await priceWith({ model: ['opus'] })]).toEqual([0, undefined]);
});

test('a server that counts no tokens is charged by size', async () => {
  expect((await pricingOf('opus')).charge({ usage: NO_USAGE, blocks: [] }, 4e6).cost_usd).toBeCloseTo(4);
});

test.each([
  ['claude-sonnet-4-5', 200_000],
  ['claude-sonnet-4-5[1m]', 1_000_000],
])('the window of %s is %i', async (name, window) => {
  expect((await open({ model: name, env: { ANTHROPIC_API_KEY: 'k' } })).model.contextWindow).toBe(window);
});

test.for([
  [[], 4, /\$25 in tokens.*--price/],
  [['--price', '20,20'], 2, /\$25 was reached/],
  [['--max-total-tokens', '5000000'], 5, /--max-total-tokens/],
  [['--max-budget-usd', 'none'], 6, /--max-turns/],
])('a model of unknown price with %j stops after %i million tokens', async ([flags, replies, reason], { place }) => {
  let step = 0;
  const script = () => ({ ...bash(`echo ${step++}`), inputTokens: 1e6 });
  const run = await place.run(script, { args: ['--model', 'claude-new', '--max-turns', '6', ...flags] });
  expect(run.ends(4).requests).toHaveLength(replies);
  expect(run.stderr).toMatch(reason);
  expect(run.stderr.includes('The price of anthropic/claude-new is unknown')).toBe(flags.length === 0);
});
