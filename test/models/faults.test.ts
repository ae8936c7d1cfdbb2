import { Readable } from 'node:stream';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { attempt } from '../../src/models/attempt.ts';
import { TransientError } from '../../src/models/faults.ts';
import { withRetries } from '../../src/models/retry.ts';
import { delta, linkTo, MODELS, PROMPT, saying, sse } from './loopback.ts';

const AT_ONCE = { 'retry-after-ms': '0' };
const failing = (status, error, headers) => ({ status, headers, body: { error } });
const PINGS = { messages: { type: 'ping' }, responses: { type: 'keepalive' }, chat: delta({ content: '' }) };
const OVERLOADS = {
  messages: { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
  responses: { type: 'response.failed', response: { error: { code: 'server_error', message: 'Overloaded' } } },
  chat: { error: { code: 502, message: 'Overloaded' } },
};

describe.each(Object.keys(MODELS))('%s', (protocol) => {
  const start = sse(saying[protocol]('lost').slice(0, protocol === 'chat' ? 2 : 3));
  const ping = (outgoing) => {
    outgoing.write(start);
    const timer = setInterval(() => outgoing.write(`: alive\n\n${sse([PINGS[protocol]])}`), 20);
    outgoing.on('close', () => clearInterval(timer));
  };

  test.each([
    ['a stream that ends early', (outgoing) => outgoing.end(start), /ended before/],
    ['a reset', (outgoing) => outgoing.write(start, () => outgoing.destroy()), /connection.*failed/],
    ['broken JSON', (outgoing) => outgoing.end(`${start}event: x\ndata: {"a\n\n`), /broken JSON/],
    ['an error inside the stream', (outgoing) => outgoing.end(start + sse([OVERLOADS[protocol]])), /Overloaded/],
    ['nothing but pings', ping, /stalled/, 50],
  ])('%s is a passing fault', async (_title, answer, cause, streamTimeout = 20_000) => {
    const { ask, notes } = await linkTo(protocol, [answer], { streamTimeout });
    const stop = new AbortController();
    const asked = ask([PROMPT], { signal: stop.signal });
    await vi.waitFor(() => expect(notes[0]).toMatch(cause), { timeout: 20_000, interval: 5 });
    stop.abort(new Error('enough'));
    await expect(asked).rejects.toThrow('enough');
  });
});

test.each([
  ...[408, 409, 429, 500, 529].map((status) => failing(status, {}, AT_ONCE)),
  failing(400, {}, { ...AT_ONCE, 'x-should-retry': 'true' }),
  failing(402, {}, { 'retry-after': '0' }),
  failing(429, { details: { error_code: 'ramp_limit_exceeded' } }, { 'retry-after': new Date(0).toUTCString() }),
  { status: 502, headers: AT_ONCE, body: '<html><title>Bad Gateway</title></html>' },
])('$status with $headers is retried', async (fault) => {
  const { ask, notes } = await linkTo('messages', [fault, saying.messages('whole')]);
  expect((await ask()).blocks).toEqual([{ type: 'text', text: 'whole' }]);
  expect(notes).toEqual([expect.stringMatching(`HTTP ${fault.status}.*Retry 1`)]);
});

test.each([
  [failing(401, { message: 'bad key' }, { 'request-id': 'req_7' }), /bad key \(request req_7\).*ANTHROPIC_API_KEY/],
  [failing(404, 'no such model'), /no such model.*ANTHROPIC_BASE_URL/],
  [failing(307, {}, { location: '/elsewhere' }), /Redirects are not followed/],
  [failing(503, {}, { 'x-should-retry': 'false' }), /rejected/],
  [failing(500, { message: 'Failed to parse tool call arguments as JSON' }), /rejected/],
  [failing(429, { details: { error_code: 'contract_spend_limit_reached' } }), /billing/],
  [failing(429, { code: 'insufficient_quota' }), /billing/],
  [failing(429, { code: 'project_spend_limit_exceeded' }), /billing/],
  [failing(422, { type: 'budget_exceeded' }), /billing/],
  [failing(400, { message: 'Your credit balance is too low' }), /billing/],
  [failing(402, {}), /billing/],
  [{ status: 200, headers: { 'content-type': 'text/html' }, body: '<p>Sign in' }, /text\/html, not a stream/],
  [{ status: 200, headers: { 'content-encoding': 'gzip' }, body: '' }, /gzip, not a stream/],
  [[{ type: 'error', error: { type: 'invalid_request_error', message: 'no' } }], /rejected/],
  [failing(413, {}), /too long/, 'shrink'],
  [failing(400, { code: 'context_length_exceeded' }), /too long/, 'shrink'],
  [failing(500, { type: 'exceed_context_size_error' }), /too long/, 'shrink'],
  [failing(400, { message: 'The block is bound to a different conversation.' }), /reasoning/, 'drop_reasoning'],
])('lasting fault %# ends at once, with no fallback', async (fault, message, recovery) => {
  const { ask, requests } = await linkTo('messages', [fault], { fallbackModel: 'haiku' });
  await expect(ask()).rejects.toMatchObject({
    message: expect.stringMatching(message),
    ending: { status: 'model_error' },
    recovery,
  });
  expect(requests).toHaveLength(1);
});

test.each([
  ['messages', { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '' } }],
  ['messages', { type: 'content_block_start', index: 0, content_block: { type: 'tool_use', name: 'Write' } }],
  ['responses', { type: 'response.created' }],
  ['chat', delta({ role: 'assistant' })],
])('%s: pings keep an open reply alive for six timeouts, and no longer', async (protocol, start) => {
  vi.useFakeTimers({ now: 0, toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  async function* think() {
    yield Buffer.from(sse([start]));
    while (Date.now() < 20_000) yield Buffer.from(sse([vi.advanceTimersByTime(100) && PINGS[protocol]]));
  }
  let stalledAt: number | undefined;
  const post = async (_body, signal) => {
    signal.addEventListener('abort', () => {
      stalledAt ??= Date.now();
    });
    return { status: 200, headers: {}, body: Readable.from(think(), { highWaterMark: 0 }) };
  };
  const { wire } = await import(`../../src/models/protocols/${protocol}.ts`);
  const asked = attempt({ wire, target: {}, post, stallMs: 1000 }, [], { signal: new AbortController().signal });
  await expect(asked).rejects.toThrow('stalled');
  expect(Math.round(stalledAt / 1000)).toBe(6);
});

test('a malformed event is not blamed on the connection', async () => {
  const { ask, notes } = await linkTo('messages', [[{ type: 'message_start' }], saying.messages('whole')]);
  await ask();
  expect(notes).toEqual([expect.stringMatching(/malformed event.*Retry 1/)]);
});

test.each([
  ['request (9000 tokens) exceeds the available context size (8192 tokens)', 8192],
  ['The decoder prompt (length 9000) is longer than the maximum model length of 8192.', 8192],
  ["You passed 9000 input tokens. However, the model's context length is only 8192 tokens", 8192],
  ['The prompt (total length 9000) is too long to fit into the model (context length 8192). Multimodal tokens', 8192],
  ["This model's maximum prompt length is 131072 but the request contains 537812 tokens", 131_072],
  ['Your request exceeded model token limit: 262144 (requested: 291351)', 262_144],
  ["The input (9000 tokens) is longer than the model's context length (8192 tokens).", 8192],
  ['prompt too long; exceeded max context length by 1200 tokens', undefined],
  ['the input length exceeds the context length', undefined],
  ['Please reduce the length of the messages or completion.', undefined],
  ['The number of tokens to keep from the initial prompt is greater than the context length', undefined],
])('"%s" asks for a shorter history, and teaches the window %s', async (message, window) => {
  const { ask, model } = await linkTo('chat', [failing(400, { message })]);
  expect(model.contextWindow).toBeUndefined();
  await expect(ask()).rejects.toMatchObject({ recovery: 'shrink' });
  expect(model.contextWindow).toBe(window);
});

test.each([
  ['a stop reason', saying.messages('no', 'refusal')],
  ['an error', failing(400, { code: 'cyber_policy', message: 'flagged' })],
])('a refusal by %s goes to the fallback model, and ends the run if that refuses too', async (_title, refused) => {
  const answers = [refused, saying.messages('yes'), refused];
  const { ask, notes, requests } = await linkTo('messages', answers, { fallbackModel: 'haiku' });
  expect(await ask()).toMatchObject({ model: 'anthropic/claude-haiku-5-5', blocks: [{ text: 'yes' }] });
  expect(notes).toEqual([expect.stringMatching(/refused to answer.*haiku-5-5 takes over/)]);
  await expect(ask()).rejects.toThrow(/haiku-5-5 refused/);
  expect(requests).toHaveLength(3);
});

test.for(['messages', 'responses', 'chat'])('a request that follows at once keeps the connection: %s', async (name) => {
  const { ask, requests } = await linkTo(name, [saying[name]('a')]);
  await ask();
  await ask();
  expect(requests[1].port).toBe(requests[0].port);
});

test('a connection that the server closed while idle is no fault', async () => {
  const { ask, notes } = await linkTo('chat', [saying.chat('a'), (outgoing) => outgoing.destroy(), saying.chat('b')]);
  await ask();
  expect([(await ask()).blocks[0].text, notes]).toEqual(['b', []]);
});

test('the fallback may speak another protocol, and stays', async () => {
  const answers = [failing(529, {}, { 'retry-after': '3600' }), saying.responses('hi')];
  const { ask, notes, requests } = await linkTo('messages', answers, { fallbackModel: 'gpt-6-luna' });
  expect([(await ask()).model, (await ask()).model]).toEqual(['openai/gpt-6-luna', 'openai/gpt-6-luna']);
  expect(requests.map(({ url }) => url)).toEqual(['/v1/messages', '/v1/responses', '/v1/responses']);
  expect(requests[1].headers['x-api-key']).toBeUndefined();
  expect(notes).toEqual([expect.stringMatching(/wait of 1h.*takes over/)]);
});

describe('patience', () => {
  afterEach(() => vi.useRealTimers());

  /** The seconds at which a model that always fails is tried. */
  async function triesAt(fields, takesMs = 0) {
    vi.useFakeTimers({ now: 0 });
    const seconds = [];
    const reply = async () => {
      seconds.push(Date.now() / 1000);
      vi.advanceTimersByTime(takesMs);
      throw Object.assign(new TransientError('down'), fields);
    };
    const model = withRetries({ name: 'm', reply }, undefined, () => {});
    const failure = model.reply({ signal: new AbortController().signal }).catch((error) => error);
    await vi.runAllTimersAsync();
    expect((await failure).ending.status).toBe('model_error');
    return seconds;
  }

  test('lasts two minutes, with growing waits', async () => {
    const seconds = await triesAt({});
    expect(seconds.at(-1)).toBeCloseTo(120, 1);
    expect(seconds.length).toBeLessThan(20);
  });
  test('keeps to retry-after', async () => expect(await triesAt({ retryAfterMs: 50_000 })).toEqual([0, 50, 100]));
  test('tries again after even a long stall', async () => expect(await triesAt({}, 300_000)).toHaveLength(2));
  test('is short with an address that never answered', async () => {
    expect((await triesAt({ isUnreachable: true })).at(-1)).toBeCloseTo(15, 1);
  });
});
