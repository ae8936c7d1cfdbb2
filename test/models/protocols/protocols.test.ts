import { setImmediate as nextTick } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { delta, linkTo, MODELS, PROMPT, saying, sse } from '../loopback.ts';

const result = (call_id, extra = {}) => ({ type: 'tool_result', call_id, text: 'out', is_error: false, ...extra });
const replied = (reply) => ({ type: 'reply', ...reply });

describe.each(Object.keys(MODELS))('%s', (protocol) => {
  test('a stream may be split anywhere, and hold CRLF, comments and unknown events', async () => {
    const bytes = Buffer.from(
      `: hello\n\n${sse([{ type: 'novel' }, ...saying[protocol]('né 😀')])}`.replaceAll('\n', '\r\n'),
    );
    const trickle = async (outgoing) => {
      for (const byte of bytes) await nextTick(outgoing.write(Buffer.of(byte)));
      outgoing.end();
    };
    const { ask } = await linkTo(protocol, [trickle]);
    const seen = [];
    const reply = await ask([PROMPT], { onText: (text) => seen.push(text) });
    expect(reply).toMatchObject({ protocol, stop: 'end', blocks: [{ type: 'text', text: 'né 😀' }] });
    expect(seen).toEqual(['né 😀']);
  });

  test('turns share one connection', async () => {
    const { ask, requests } = await linkTo(protocol, [saying[protocol]('hi')]);
    for (let turn = 0; turn < 3; turn++) await nextTick(await ask());
    expect(new Set(requests.map(({ port }) => port)).size).toBe(1);
  });

  test('a reply counts once it is closed, though the server holds the response open', async () => {
    const { ask } = await linkTo(protocol, [(outgoing) => outgoing.write(sse(saying[protocol]('hi')))], {
      streamTimeout: Infinity,
    });
    expect((await ask()).blocks[0].text).toBe('hi');
  });

  test('an image reaches the model, until the server says that it takes none', async () => {
    const noImages = { status: 400, body: { error: { message: 'image input is not supported' } } };
    const { ask, requests } = await linkTo(protocol, [noImages, saying[protocol]('hi')]);
    const blocks = [{ type: 'call', id: 'a', name: 'Read', arguments: '{}' }];
    await ask([
      PROMPT,
      replied({ model: '', blocks }),
      result('a', { image: { media_type: 'image/png', data: 'UElY' } }),
    ]);
    expect(requests.map(({ body }) => JSON.stringify(body).includes('UElY'))).toEqual([true, false]);
    expect(JSON.stringify(requests[1].body)).toContain('The image is not shown');
  });
});

test.each([
  ['messages', 'max_tokens', 'cut'],
  ['messages', 'model_context_window_exceeded', 'cut'],
  ['messages', 'pause_turn', 'pause'],
  ['messages', 'refusal', /refused/],
  ['messages', 'schema_enforcement_failed', /stopped early \(schema_enforcement_failed\)/],
  ['messages', null, /stopped early/],
  ['responses', 'max_output_tokens', 'cut'],
  ['responses', 'content_filter', /refused/],
  ['responses', 'steered', /stopped early \(steered\)/],
  ['chat', 'length', 'cut'],
  ['chat', 'content_filter', /refused/],
  ['chat', 'abort', /stopped early \(abort\)/],
])('%s: the ending %s gives %s', async (protocol, reason, expected) => {
  const { ask, requests } = await linkTo(protocol, [saying[protocol]('part', reason)]);
  if (expected instanceof RegExp) await expect(ask()).rejects.toThrow(expected);
  else expect((await ask()).stop).toBe(expected);
  expect(requests).toHaveLength(1);
});

test.each([
  ['claude-opus-5-6', 'messages', { output_config: { effort: 'max' } }],
  ['gpt-6.2-sol', 'responses', { reasoning: { effort: 'max' }, store: false, tools: [{ strict: false }] }],
  ['compatible/x', 'chat', { reasoning_effort: 'max' }],
  ['ollama/x', 'chat', { reasoning_effort: 'high' }],
  ['openrouter/anthropic/x', 'chat', { reasoning: { effort: 'max' }, cache_control: { type: 'ephemeral' } }],
])('%s is asked in its own terms', async (name, protocol, body) => {
  const env = (url) => ({ OLLAMA_HOST: url, OPENROUTER_BASE_URL: url, OPENROUTER_API_KEY: 'k' });
  const { ask, requests } = await linkTo(name, [saying[protocol]('hi')], { effort: 'max', env });
  await ask();
  expect(requests[0].body).toMatchObject(body);
});

test('Messages: counts are cumulative and priced, and thinking goes back unchanged', async () => {
  const usage = {
    input_tokens: 1000,
    output_tokens: 1,
    cache_read_input_tokens: 10_000,
    cache_creation_input_tokens: 2000,
  };
  const redacted = { type: 'redacted_thinking', data: 'xyz' };
  const call = { type: 'tool_use', id: 'a', name: 'Bash', input: {} };
  const { ask, requests } = await linkTo('messages', [
    [
      { type: 'message_start', message: { usage } },
      { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '', signature: '' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'thinking_delta', thinking: 'hm' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: 'sig' } },
      { type: 'content_block_start', index: 1, content_block: redacted },
      { type: 'content_block_start', index: 2, content_block: call },
      { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage: { input_tokens: null, output_tokens: 500 } },
      { type: 'message_stop' },
    ],
  ]);
  const reply = await ask();
  expect(reply.usage).toEqual({ ...usage, output_tokens: 500 });
  expect(reply.cost_usd).toBeCloseTo(0.002 + 0.001 + 0.005 + 0.005, 9);
  await ask([PROMPT, replied(reply), result('a')]);
  expect(requests[1].body.messages[1].content).toEqual([
    { type: 'thinking', thinking: 'hm', signature: 'sig' },
    redacted,
    call,
  ]);
});

test('Messages: a limit on output that the server states is kept', async () => {
  const message = 'max_tokens: 32000 > 8192, which is the maximum allowed';
  const { ask, requests } = await linkTo('claude-old', [
    { status: 400, body: { error: { message } } },
    saying.messages('hi'),
  ]);
  expect((await ask()).cost_usd).toBeNull();
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 8192]);
});

test('Responses: items go back with their phase and no ID, and a long prompt costs more', async () => {
  const done = (item) => ({ type: 'response.output_item.done', item });
  const usage = { input_tokens: 300_000, output_tokens: 1000, input_tokens_details: { cached_tokens: 200_000 } };
  const content = [{ type: 'output_text', text: 'hi', annotations: [] }];
  const { ask, requests } = await linkTo('responses', [
    [
      done({ type: 'reasoning', id: 'rs_0', summary: [] }),
      done({ type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' }),
      done({ type: 'message', id: 'msg_1', phase: 'commentary', content }),
      { type: 'response.completed', response: { usage } },
    ],
  ]);
  const reply = await ask();
  expect(reply.usage).toMatchObject({ input_tokens: 100_000, cache_read_input_tokens: 200_000 });
  expect(reply.cost_usd).toBeCloseTo((0.2 + 0.02) * 2 + 0.01 * 1.5, 9);
  await ask([PROMPT, replied(reply), PROMPT]);
  expect(requests[1].body.input.slice(1, -1)).toEqual([
    { type: 'reasoning', summary: [], encrypted_content: 'sealed' },
    { type: 'message', role: 'assistant', phase: 'commentary', content },
  ]);
});

test('Responses: a model that cannot reason is not asked for its reasoning', async () => {
  const refused = { status: 400, body: { error: { message: 'Encrypted content is not supported with this model.' } } };
  const { ask, requests } = await linkTo('gpt-4.1', [refused, saying.responses('hi')]);
  expect((await ask()).blocks[0].text).toBe('hi');
  expect(requests.map(({ body }) => body.include)).toEqual([['reasoning.encrypted_content'], undefined]);
});

describe('Chat Completions', () => {
  const piece = (index, id, name, json, extra) =>
    delta({ tool_calls: [{ index, id, function: { name, arguments: json }, ...extra }] });

  test.each([
    ['interleaved', [piece(0, 'a', 'A', '{"x"'), piece(1, 'b', 'B', ''), piece(0, null, null, ':1}')]],
    ['with no index', [piece(undefined, 'a', 'A', '{"x":1}'), piece(undefined, 'b', 'B', '{}')]],
    ['with no index or ID', [piece(undefined, '', 'A', '{"x":1}'), piece(undefined, '', 'B', '{}')]],
    ['all with index 0', [piece(0, 'a', 'A', '{"x":1}'), piece(0, 'b', 'B', '{}')]],
    ['named in each piece', [piece(0, 'a', 'A', '{"x"'), piece(0, 'a', 'A', ':1}'), piece(1, 'a', 'B', '{}')]],
    ['all with index 0 and no ID', [piece(0, '', 'A', '{"x":1}'), piece(0, '', 'B', '{}')]],
    ['with parsed arguments', [piece(0, 'a', 'A', { x: 1 }), piece(1, 'b', 'B', {})]],
  ])('calls may come %s, and without usage', async (_title, pieces) => {
    const { ask } = await linkTo('chat', [[{ choices: [] }, { choices: [{}] }, ...pieces, delta({}, 'stop')]]);
    const { blocks } = await ask();
    expect(blocks.map(({ name, arguments: json }) => name + json)).toEqual(['A{"x":1}', 'B{}']);
    expect(new Set(blocks.map(({ id }) => id).filter(Boolean)).size).toBe(2);
  });

  test('reasoning and signatures go back to the provider that made them, and to no other', async () => {
    const extra_content = { google: { thought_signature: 'seal' } };
    const detail = (fields) => ({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
    const { ask, requests } = await linkTo('chat', [
      [
        delta({ reasoning_content: 'h', ...detail({ text: 'h' }) }),
        delta({ reasoning_content: 'm', ...detail({ text: 'm', signature: 'seal' }) }),
        piece(0, 'a', 'A', '{}', { extra_content }),
        delta({}, 'stop'),
      ],
    ]);
    const reply = replied(await ask());
    await ask([PROMPT, reply, result('a')]);
    await ask([PROMPT, { ...reply, model: 'gemini/other' }, result('a')]);
    expect(requests[1].body.messages[2]).toMatchObject({
      reasoning_content: 'hm',
      ...detail({ text: 'hm', signature: 'seal' }),
      tool_calls: [{ extra_content }],
    });
    expect(JSON.stringify(requests[2].body)).not.toMatch(/seal|hm/);
  });

  const called = replied({ model: MODELS.chat, blocks: [{ type: 'call', id: 'a', name: 'A', arguments: '{}' }] });

  test('an ID from before a resume is not used again, and Gemini is told that a call is not its own', async () => {
    const env = (url) => ({ GEMINI_API_KEY: 'k', GEMINI_BASE_URL: url });
    const { ask, requests } = await linkTo('gemini-x', [[piece(0, 'a', 'A', '{}'), delta({}, 'stop')]], { env });
    expect((await ask([PROMPT, called, result('a')])).blocks[0].id).toMatch(/^call_/);
    const [{ extra_content }] = requests[0].body.messages[2].tool_calls;
    expect(extra_content.google.thought_signature).toBe('skip_thought_signature_validator');
  });

  const words = (count) => 'word '.repeat(count);
  const long = (text) => () => [{ ...PROMPT, text }];
  const grown =
    (...items) =>
    (history) =>
      history.push(called, ...items) && history;
  const output = result('a', { text: words(900) });
  test.each([
    ['far fewer tokens than words', long(words(9000)), 4096, true],
    ['a count that fell as the history grew', grown(output), 3000, true],
    ['a count that grew with the history', grown(output), 4820, false],
    ['a count that fell at a new message', grown(result('a'), { ...PROMPT, text: words(900) }), 3000, false],
    ['a count that fell as reasoning was dropped', (history) => [...history, called, output], 3000, false],
    ['text that packs well', long(`${' '.repeat(99_000)}${'='.repeat(99_000)}`), 2000, false],
    ['a placeholder count', long(words(90_000)), 100, false],
  ])('a cut prompt is told by its counts: %s', async (_title, next, counted, isCut) => {
    const { ask } = await linkTo('chat', [saying.chat('hi', 'stop', 3900), saying.chat('hi', 'stop', counted)]);
    const history = [PROMPT];
    await ask(history);
    if (isCut) await expect(ask(next(history))).rejects.toThrow(/cut the prompt.*OLLAMA_CONTEXT_LENGTH/);
    else expect((await ask(next(history))).stop).toBe('end');
  });
});
