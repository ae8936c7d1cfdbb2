import fs from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { endpointOf } from '../../src/models/endpoint.ts';
import { locateWeights } from '../../src/models/local/weights.ts';
import { chooseModel } from '../../src/models/model-name.ts';
import { test } from '../support/place.ts';
import { linkTo, listen, open, saying, sse } from './loopback.ts';

test.each([
  [undefined, { ANTHROPIC_API_KEY: 'k', OPENAI_API_KEY: 'k' }, 'anthropic/claude-sonnet-5-6'],
  [undefined, { ANTHROPIC_API_KEY: ' ', OPENAI_API_KEY: 'k' }, 'openai/gpt-6.2-sol'],
  ['Opus', {}, 'anthropic/claude-opus-5-6'],
  ['anthropic/haiku', {}, 'anthropic/claude-haiku-5-5'],
  ['OpenAI', {}, 'openai/gpt-6.2-sol'],
  ['gpt-7', {}, 'openai/gpt-7'],
  ['sonnet[1m]', {}, 'anthropic/claude-sonnet-5-6'],
  ['claude-sonnet-4-5[1M]', {}, 'anthropic/claude-sonnet-4-5'],
  [undefined, { ANTHROPIC_API_KEY: 'k', ANTHROPIC_MODEL: 'team/model\r' }, 'anthropic/team/model'],
  [undefined, { ANTHROPIC_API_KEY: 'k', ANTHROPIC_MODEL: 'opus[1m]' }, 'anthropic/claude-opus-5-6'],
  [undefined, { ANTHROPIC_API_KEY: 'k', ANTHROPIC_DEFAULT_SONNET_MODEL: 'ours' }, 'anthropic/ours'],
  [undefined, { OPENAI_API_KEY: 'k', ANTHROPIC_MODEL: 'opus' }, 'openai/gpt-6.2-sol'],
  ['haiku', { ANTHROPIC_MODEL: 'opus', ANTHROPIC_DEFAULT_HAIKU_MODEL: 'ours[1m]' }, 'anthropic/ours'],
  ['bedrock/opus', { ANTHROPIC_DEFAULT_OPUS_MODEL: 'eu.anthropic.x' }, 'bedrock/eu.anthropic.x'],
  ['ollama/opus', {}, 'ollama/opus'],
  ['openrouter/anthropic/claude-opus-5.5', {}, 'openrouter/anthropic/claude-opus-5.5'],
])('--model %s with %j is %s', (text, env, expected) => {
  const { provider, id } = chooseModel(text, env);
  expect(`${provider}/${id}`).toBe(expected);
});

test.each([
  ['anthropic', { ANTHROPIC_BASE_URL: 'http://h.test/gate/v1/' }, 'http://h.test/gate/v1/messages'],
  ['compatible', { BOLDCREATE_BASE_URL: 'http://h.test/v1/chat/completions' }, 'http://h.test/v1/chat/completions'],
  ['compatible', { BOLDCREATE_BASE_URL: 'http://h.test/v1/?v=1\r' }, 'http://h.test/v1/chat/completions?v=1'],
  ['ollama', {}, 'http://127.0.0.1:11434/v1/chat/completions'],
  ['ollama', { OLLAMA_HOST: '0.0.0.0:99' }, 'http://127.0.0.1:99/v1/chat/completions'],
  ['ollama', { OLLAMA_HOST: 'box' }, 'http://box:11434/v1/chat/completions'],
  ['azure', { AZURE_OPENAI_ENDPOINT: 'https://n.test/' }, 'https://n.test/openai/v1/responses'],
  ['bedrock', { ANTHROPIC_BEDROCK_BASE_URL: 'https://h.test/' }, 'https://h.test/anthropic/v1/messages'],
  ['bedrock', { ANTHROPIC_BEDROCK_BASE_URL: 'https://h.test/anthropic/v1' }, 'https://h.test/anthropic/v1/messages'],
  ['bedrock', { AWS_REGION: 'eu-west-1' }, 'https://bedrock-runtime.eu-west-1.amazonaws.com/anthropic/v1/messages'],
])('%s with %j is at %s', (provider, env, url) => {
  const keys = { ANTHROPIC_API_KEY: 'k', AZURE_OPENAI_API_KEY: 'k', AWS_BEARER_TOKEN_BEDROCK: 'k' };
  expect(endpointOf({ provider }, { ...keys, ...env }).url.href).toBe(url);
});

test('each key goes in its own header, without the line end that it was saved with', () => {
  const headers = (env) => endpointOf({ provider: 'anthropic' }, env).headers;
  const version = { 'anthropic-version': '2023-06-01' };
  expect(headers({ ANTHROPIC_API_KEY: 'a\r\n', ANTHROPIC_AUTH_TOKEN: 'b' })).toEqual({ ...version, 'x-api-key': 'a' });
  expect(headers({ ANTHROPIC_AUTH_TOKEN: 'b', ANTHROPIC_CUSTOM_HEADERS: 'Anthropic-Version: 2026-10-21\r\n' })).toEqual(
    {
      authorization: 'Bearer b',
      'anthropic-version': '2026-10-21',
    },
  );
});

test.each([
  [{}, {}, /ANTHROPIC_API_KEY.*--model local/s],
  [{}, { GEMINI_API_KEY: 'SECRET' }, /--model gemini\/ID/],
  [{ model: 'llama3' }, {}, /PROVIDER\/ID/],
  [{ model: 'ollama/' }, {}, /ollama\/ID/],
  [{ model: 'gpt-7' }, { ANTHROPIC_API_KEY: 'SECRET' }, /set OPENAI_API_KEY/],
  [{ model: 'compatible/x' }, {}, /set BOLDCREATE_BASE_URL/],
  [{}, { ANTHROPIC_API_KEY: 'SECRET\nSECRET' }, /ANTHROPIC_API_KEY holds a line break/],
  [{}, { ANTHROPIC_API_KEY: 'k', ANTHROPIC_BASE_URL: 'SECRET:8080' }, /ANTHROPIC_BASE_URL must be a URL/],
  [{}, { ANTHROPIC_API_KEY: 'k', HTTPS_PROXY: 'socks5://u:SECRET@h.test' }, /HTTPS_PROXY must be/],
  [{ fallbackModel: 'gpt-7' }, { ANTHROPIC_API_KEY: 'k' }, /set OPENAI_API_KEY/],
  [{ fallbackModel: 'claude-x', maxBudgetUsd: 1 }, { ANTHROPIC_API_KEY: 'k' }, /--max-total-tokens/],
])('%j with %j is refused, and no secret is quoted', async (settings, env, message) => {
  const { ending } = await open({ ...settings, env }).catch((error) => error);
  expect(ending).toEqual({ status: 'usage_error', reason: expect.stringMatching(message) });
  expect(ending.reason).not.toContain('SECRET');
});

test.each([
  ['', 'by proxy'],
  ['example.test, 127.0.0.1', 'direct'],
])('with HTTP_PROXY and NO_PROXY=%s the answer comes %s', async (NO_PROXY, expected) => {
  const proxy = await listen(({ headers }, outgoing) => {
    const isKnown = headers['proxy-authorization'] === `Basic ${btoa('me:pass')}`;
    outgoing.end(sse(saying.chat(isKnown ? 'by proxy' : 'who is there?')));
  });
  onTestFinished(proxy.close);
  const env = () => ({ HTTP_PROXY: proxy.url.replace('http://', 'me:pass@'), NO_PROXY });
  const { ask } = await linkTo('chat', [saying.chat('direct')], { env });
  expect((await ask()).blocks[0].text).toBe(expected);
});

test('HTTPS goes through a tunnel, and a proxy that forbids it is a lasting fault', async () => {
  const proxy = await listen(() => {});
  onTestFinished(proxy.close);
  const tunnels = [];
  proxy.server.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  const env = (url) => ({ HTTPS_PROXY: proxy.url, BOLDCREATE_BASE_URL: url.replace('http:', 'https:') });
  const { ask, server } = await linkTo('chat', [], { env });
  await expect(ask()).rejects.toThrow(/Check HTTPS_PROXY/);
  expect(tunnels).toEqual([new URL(server.url).host]);
});

test('local weights are a GGUF file or a name on Hugging Face', ({ place }) => {
  place.write('models/tiny.gguf', 'GGUF....');
  place.write('page.gguf', '<html>');
  fs.mkdirSync(place.at('folder.gguf'));
  const locate = (id) => locateWeights(id, { cwd: place.cwd, userHome: place.home });
  const file = place.at('models/tiny.gguf');
  expect(['models/tiny.gguf', file, file.slice(1)].map(locate)).toEqual([file, file, file]);
  expect(['org/repo', 'org/repo:Q8_0', 'org/repo/a.gguf'].map(locate)).toEqual([
    'hf:org/repo',
    'hf:org/repo:Q8_0',
    'hf:org/repo/a.gguf',
  ]);
  expect(() => locate('models/typo.gguf')).toThrow(/no such file/);
  expect(() => locate('folder.gguf')).toThrow(/a folder/);
  expect(() => locate('page.gguf')).toThrow(/not a GGUF/);
  expect(() => locate('qwen')).toThrow(/local\/OWNER\/REPO/);
});
