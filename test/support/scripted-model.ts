// The only fake in the tests: a model on loopback that speaks the three protocols and answers from a script.
//
// A script is (request) => reply, and may be async.
//   request: { protocol, body, raw, headers, prompt, turn, tools, results: [{ text, isError }] }
//   reply:   { text, calls: [{ name, input | json }], cut, inputTokens, delayMs, fault: 'drop' | 'stall' } or { status, headers, error }
//
// A script need not say that its job is done: the model says yes by itself to a closing message that lists no loose end,
// and to a second opinion. The script does not see that exchange, unless it is wrapped in `onItsOwn`.
import http from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';

const plain = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((p) => p.text ?? '').join('\n');
/** The first message, less the runner's facts about the folder. */
const promptIn = (content) => plain(content).replace(/^The working folder at the start.*?<\/folder>\n+/s, '');
const inPieces = (text) => text.match(/.{1,48}/gsu) ?? [];
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (type, fields = {}) => `event: ${type}\n${data({ type, ...fields })}`;

const YES = { calls: [{ id: 'auto-yes', name: 'ReportOutcome', input: { done: true, reason: 'all is done' } }] };
const lastMessage = (body) => JSON.stringify((body.messages ?? body.input).at(-1));
const isAutomatic = (part) => JSON.stringify(part).includes('auto-yes');

export const isClosing = ({ body }) => lastMessage(body).includes('[The run is about to end');
export const isSecondOpinion = ({ body }) => lastMessage(body).includes('[Second opinion');
export const onItsOwn = (script) => Object.assign((request) => script(request), { isOnItsOwn: true });

let lastId = 0;
const newId = (prefix) => `${prefix}_${++lastId}`;

const messages = {
  read: (body) => ({
    prompt: promptIn(body.messages[0].content),
    turn: body.messages.filter((each) => each.role === 'assistant' && !isAutomatic(each)).length,
    tools: (body.tools ?? []).map(({ name }) => name),
    results: body.messages
      .flatMap(({ content }) => content)
      .filter((block) => block.type === 'tool_result' && !isAutomatic(block.tool_use_id))
      .map((block) => ({ text: plain(block.content), isError: block.is_error === true })),
  }),
  write({ text, calls, cut, inputTokens = 100 }, model) {
    const block = (index, content_block, deltas) => [
      event('content_block_start', { index, content_block }),
      ...deltas.map((delta) => event('content_block_delta', { index, delta })),
      event('content_block_stop', { index }),
    ];
    const words = inPieces(text).map((piece) => ({ type: 'text_delta', text: piece }));
    const message = { id: newId('msg'), role: 'assistant', model, content: [], usage: { input_tokens: inputTokens } };
    const stop_reason = cut ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn';
    return [
      event('message_start', { message }),
      ...(text ? block(0, { type: 'text', text: '' }, words) : []),
      ...calls.flatMap(({ id = 'toolu', name, json }, at) =>
        block(
          at + (text ? 1 : 0),
          { type: 'tool_use', id: newId(id), name, input: {} },
          inPieces(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
        ),
      ),
      event('message_delta', { delta: { stop_reason }, usage: { output_tokens: 10 } }),
      event('message_stop'),
    ];
  },
};

const responses = {
  read({ input, tools = [] }) {
    const isModels = (item) => item?.role === 'assistant' || ['function_call', 'reasoning'].includes(item?.type);
    return {
      prompt: promptIn(input.find(({ role }) => role === 'user').content),
      turn: input.filter((item, at) => isModels(item) && !isModels(input[at - 1])).length,
      tools: tools.map(({ name }) => name),
      results: input
        .filter(({ type }) => type === 'function_call_output')
        .map(({ output }) => ({ text: plain(output) })),
    };
  },
  write({ text, calls, cut }, model) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    const output = [
      ...(text ? [{ type: 'message', id: newId('msg'), role: 'assistant', content }] : []),
      ...calls.map(({ name, json }) => ({ type: 'function_call', call_id: newId('call'), name, arguments: json })),
    ];
    const status = cut ? 'incomplete' : 'completed';
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    const response = { id: newId('resp'), model, status, output, usage };
    return [
      event('response.created', { response: { id: response.id, model, status: 'in_progress', output: [] } }),
      ...(text ? [event('response.output_item.added', { output_index: 0, item: { ...output[0], content: [] } })] : []),
      ...inPieces(text).map((delta) => event('response.output_text.delta', { output_index: 0, delta })),
      ...output.map((item, output_index) => event('response.output_item.done', { output_index, item })),
      event(`response.${status}`, {
        response: { ...response, incomplete_details: cut ? { reason: 'max_output_tokens' } : null },
      }),
    ];
  },
};

const chat = {
  read: (body) => ({
    prompt: promptIn(body.messages.find(({ role }) => role === 'user').content),
    turn: body.messages.filter(({ role }) => role === 'assistant').length,
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    results: body.messages.filter(({ role }) => role === 'tool').map(({ content }) => ({ text: plain(content) })),
  }),
  write({ text, calls, cut }, model) {
    const chunk = (delta, finish_reason = null) => data({ model, choices: [{ index: 0, delta, finish_reason }] });
    return [
      chunk({ role: 'assistant' }),
      ...inPieces(text).map((content) => chunk({ content })),
      ...calls.map(({ name, json }, index) =>
        chunk({ tool_calls: [{ index, id: newId('call'), type: 'function', function: { name, arguments: json } }] }),
      ),
      chunk({}, cut ? 'length' : calls.length ? 'tool_calls' : 'stop'),
      data({ model, choices: [], usage: { prompt_tokens: 100, completion_tokens: 10 } }),
      'data: [DONE]\n\n',
    ];
  },
};

const PROTOCOLS = { messages, responses, chat };
const protocolAt = (url) => /\/(messages|responses|chat)(\/completions)?(\?|$)/.exec(url)?.[1];

export async function startScriptedModel(script) {
  const requests = [];
  const serve = async (incoming, outgoing) => {
    const protocol = protocolAt(incoming.url);
    if (!protocol) return outgoing.writeHead(404).end('{}');
    const raw = await readText(incoming);
    const body = JSON.parse(raw);
    const request = { protocol, body, raw, headers: incoming.headers, ...PROTOCOLS[protocol].read(body) };
    const isRoutine = isSecondOpinion(request) || (isClosing(request) && !lastMessage(body).includes('loose end'));
    const saysYes = isRoutine && !script.isOnItsOwn;
    if (!saysYes) requests.push(request);
    const {
      text = '',
      calls = [],
      cut,
      inputTokens,
      delayMs,
      fault,
      status,
      headers,
      error,
    } = saysYes ? YES : await script(request);
    if (delayMs) await pause(delayMs, undefined, { ref: false });
    if (status) {
      outgoing.writeHead(status, { 'content-type': 'application/json', ...headers });
      return outgoing.end(JSON.stringify({ type: 'error', error: { message: `scripted ${status}`, ...error } }));
    }
    const written = calls.map(({ id, name, input, json }) => ({ id, name, json: json ?? JSON.stringify(input) }));
    const events = PROTOCOLS[protocol].write({ text, calls: written, cut, inputTokens }, body.model);
    outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
    if (!fault) return outgoing.end(events.join(''));
    return outgoing.write(events.slice(0, 2).join(''), () => fault === 'drop' && outgoing.destroy());
  };
  const server = http.createServer((incoming, outgoing) =>
    serve(incoming, outgoing).catch((error) => {
      outgoing.writeHead(400).end(JSON.stringify({ error: { message: `the script threw: ${error.message}` } }));
    }),
  );
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
