// The ways in which real servers depart from the plain protocols.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { textOf } from '../../../src/core/reply.ts';
import { CallPieces } from '../../../src/models/protocols/call-pieces.ts';
import { streamWithoutThought } from '../../../src/models/protocols/think-tags.ts';
import { delta, linkTo, MODELS, PROMPT, saying, sse } from '../loopback.ts';

const SEEDED = { seed: 7, numRuns: 200 };
const refusing = (message, code?) => ({ status: 400, body: { error: { message, code } } });
const result = (extra = {}) => ({ type: 'tool_result', call_id: 'a', text: 'out', is_error: false, ...extra });
const CALL = { type: 'call', id: 'a', name: 'Read', arguments: '{}' };
const CALLED = { type: 'reply', model: '', blocks: [CALL] };
const split = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];

test('text that comes in parts is kept, without the reasoning among them', async () => {
  const content = [
    { type: 'thinking', thinking: [{ type: 'text', text: 'hm' }] },
    { type: 'text', text: 'Do not ' },
  ];
  const { ask } = await linkTo('chat', [[delta({ content }), ...saying.chat('merge this.')]]);
  expect(textOf((await ask()).blocks)).toBe('Do not merge this.');
});

test.each([
  ['\n<think>Perhaps yes.</think>\n\nNo', 'No'],
  ['<thought>Perhaps yes.', ''],
  ['Perhaps yes.\n</think>\n\nNo', 'No'],
  ['Strip <think>x</think> first.', 'Strip <think>x</think> first.'],
  ['It ends so:\n```\n</think>\n\n```', 'It ends so:\n```\n</think>\n\n```'],
])('the answer in %j is %j, and Chat Completions gets it all back', async (text, expected) => {
  for (const protocol of Object.keys(MODELS)) {
    const { ask, requests } = await linkTo(MODELS[protocol].replace(/^claude.*/, 'anthropic/qwen'), [
      saying[protocol](text),
    ]);
    const reply = await ask();
    expect(textOf(reply.blocks)).toBe(expected);
    await ask([PROMPT, { type: 'reply', ...reply, blocks: [...reply.blocks, CALL] }, result()]);
    const sent = JSON.stringify(requests[1].body).includes(JSON.stringify(text));
    expect(sent).toBe(protocol === 'chat' || text === expected);
  }
});

test('no part of a thought is streamed, wherever the text is split', () => {
  const check = (thought, answer, size) => {
    const seen = [];
    split(`<think>${thought}</think>.${answer}`, size).forEach(streamWithoutThought((text) => seen.push(text)));
    expect(seen.at(-1)).toBe(`.${answer}`);
    expect(seen.filter((text) => !`.${answer}`.startsWith(text))).toEqual([]);
  };
  fc.assert(fc.property(fc.string(), fc.string(), fc.integer({ min: 1, max: 20 }), check), SEEDED);
});

test('calls at index 0 with no ID are told apart, however they are split and named', () => {
  const call = fc.record({ name: fc.constantFrom('A', 'B'), input: fc.dictionary(fc.string(), fc.jsonValue()) });
  const check = (calls, size, isAlwaysNamed) => {
    const pieces = new CallPieces();
    for (const { name, input } of calls) {
      for (const [at, json] of ['', ...split(JSON.stringify(input), size), ''].entries()) {
        pieces.add({ index: 0, function: { name: at === 0 || isAlwaysNamed ? name : undefined, arguments: json } });
      }
    }
    const expected = calls.map(({ name, input }) => name + JSON.stringify(input));
    expect(pieces.whole().map(({ name, arguments: json }) => name + json)).toEqual(expected);
  };
  fc.assert(fc.property(fc.array(call), fc.integer({ min: 1, max: 30 }), fc.boolean(), check), SEEDED);
});

const COUNTS = { choices: [], usage: { prompt_tokens: 9, completion_tokens: 1 } };
const FIRST = delta({ content: 'first' });
const closed = (events) => (outgoing) => outgoing.end(`${sse(events)}data: [DONE]\n\n`);

test.each([
  ['counts and [DONE] but no finish reason', closed([FIRST, COUNTS]), 'first'],
  ['only [DONE]', closed([FIRST]), 'second'],
  ['only counts', [FIRST, COUNTS], 'second'],
  ['counts from before its text', closed([COUNTS, FIRST]), 'second'],
  ['a malformed call', saying.chat('first', 'function_call_filter: MALFORMED_FUNCTION_CALL'), 'second'],
  ['a lack of resources', saying.chat('first', 'insufficient_system_resource'), 'second'],
])('a stream with %s gives the right answer', async (_title, stream, expected) => {
  const { ask } = await linkTo('chat', [stream, saying.chat('second')]);
  expect(textOf((await ask()).blocks)).toBe(expected);
});

test('DeepSeek gets a reasoning field on every turn', async () => {
  const { ask, requests } = await linkTo('compatible/deepseek-chat', [saying.chat('hi')]);
  await ask([PROMPT, CALLED, result()]);
  expect(requests[0].body.messages[2].reasoning_content).toBe('');
});

test.each([
  ['claude-sonnet-5-6', 'xhigh', undefined, 'xhigh'],
  ['claude-opus-4-7', 'xhigh', { type: 'adaptive' }, 'xhigh'],
  ['claude-sonnet-4-6', 'xhigh', { type: 'adaptive' }, 'high'],
  ['claude-opus-4-5-20251101', 'max', { type: 'enabled', budget_tokens: 16_000 }, 'high'],
  ['claude-haiku-4-5', undefined, { type: 'enabled', budget_tokens: 8000 }, undefined],
  ['claude-opus-4-20250514', 'low', { type: 'enabled', budget_tokens: 1024 }, undefined],
  ['claude-3-5-haiku-latest', 'high', undefined, undefined],
])('%s at effort %s is asked to think as it can', async (name, effort, thinking, sent) => {
  const { ask, requests } = await linkTo(name, [saying.messages('hi')], { effort });
  await ask();
  expect([requests[0].body.thinking, requests[0].body.output_config?.effort]).toEqual([thinking, sent]);
});

const THOUGHT = { type: 'reasoning', opaque: { encrypted_content: 'sealed' } };
const REASONED = { type: 'reply', model: 'openai/x', protocol: 'responses', blocks: [THOUGHT, CALL] };

test.each([
  ['messages', 'claude-opus-5-6', 'eager_input', refusing('tools.0.custom.eager_input_streaming: Extra inputs')],
  ['messages', 'claude-haiku-4-5', 'budget_tokens', refusing('a final message must start with a thinking block')],
  ['chat', 'compatible/claude-x', 'cache_control', refusing('unknown field cache_control')],
  ['responses', 'gpt-6-luna', 'sealed', refusing('Conflicting authenticated continuation identities')],
  ['responses', 'gpt-6-luna', 'sealed', refusing('The data does not match the schema', 'invalid_payload')],
])('%s: %s is sent %s until the server refuses it', async (protocol, name, part, refusal) => {
  const { ask, requests } = await linkTo(name, [refusal, saying[protocol]('hi'), refusal]);
  await ask([PROMPT, REASONED, result()]);
  await expect(ask([PROMPT, REASONED, result()])).rejects.toThrow(/rejected/);
  expect(requests.map(({ body }) => JSON.stringify(body).includes(part))).toEqual([true, false, false]);
});

test.each([
  ['openrouter/~anthropic/claude-opus-latest', 1],
  ['compatible/claude-opus-5-6', 3],
  ['compatible/qwen', 0],
])('%s gets %i cache markers', async (name, count) => {
  const env = (url) => ({ OPENROUTER_BASE_URL: url, OPENROUTER_API_KEY: 'k' });
  const { ask, requests } = await linkTo(name, [saying.chat('hi')], { env });
  await ask([PROMPT, CALLED, result(), CALLED, result(), CALLED, result()]);
  expect(JSON.stringify(requests[0].body).split('cache_control')).toHaveLength(count + 1);
});

test.each([
  ['Could not process image', 3, [0, 1]],
  [
    'image dimensions exceed max allowed size for many-image requests: 2000 pixels',
    21,
    [11, 12, 13, 14, 15, 16, 17, 18, 19, 20],
  ],
])('after "%s" the other images, and later ones, are still sent', async (message, count, kept) => {
  const { ask, requests, notes } = await linkTo('messages', [refusing(message), saying.messages('hi')]);
  const read = (number) => [CALLED, result({ image: { media_type: 'image/png', data: `IMG${number}` } })];
  const history = [PROMPT, ...Array.from({ length: count }, (_, number) => read(number)).flat()];
  await ask(history);
  await ask([...history, ...read(99)]);
  expect(
    JSON.stringify(requests[2].body)
      .match(/(?<=IMG)\d+/g)
      .map(Number),
  ).toEqual([...kept, 99]);
  expect(notes).toEqual([expect.stringContaining(`without ${count - kept.length} image`)]);
});
