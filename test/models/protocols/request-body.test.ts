import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { wire as chat } from '../../../src/models/protocols/chat.ts';
import { wire as messages } from '../../../src/models/protocols/messages.ts';
import { createBodyWriter } from '../../../src/models/protocols/request-body.ts';
import { wire as responses } from '../../../src/models/protocols/responses.ts';
import { PROMPT } from '../loopback.ts';
import { checkHistory } from '../strict-server.ts';

const TARGET = { name: 'p/m', provider: 'p', id: 'm', maxTokens: 100, takesImages: true, refusedImages: new WeakSet() };
const OPENING = { system: 'Be brief.', tools: [] };

const text = fc.oneof(fc.constantFrom('', ' \n'), fc.string({ unit: 'grapheme' }));
const json = fc.oneof(fc.json(), text, fc.constantFrom('{"a":"\\ud83d","\\uDC00":["\\udfff"]}', '{"cut":"sho'));
const turn = fc.record({
  said: text,
  calls: fc.array(fc.record({ name: text, json, result: text }), { maxLength: 3 }),
  told: fc.array(text, { maxLength: 2 }),
});

function itemsOf({ said, calls, told }, number) {
  const id = (at) => `functions.call:${number}:${at}`;
  const blocks = calls.map(({ name, json }, at) => ({ type: 'call', id: id(at), name, arguments: json }));
  return [
    { type: 'reply', model: 'p/m', blocks: [{ type: 'text', text: calls.length ? said : `${said}.` }, ...blocks] },
    ...calls.map(({ result }, at) => ({ type: 'tool_result', call_id: id(at), text: result, is_error: true })),
    ...(calls.length ? told : ['go on', ...told]).map((text) => ({ type: 'message', text })),
  ];
}

describe.each(Object.entries({ messages, responses, chat }))('%s', (protocol, wire) => {
  const newWriter = () => createBodyWriter(wire, protocol, TARGET);
  const write = (writer, history) => Buffer.concat(writer({ ...OPENING, history })).toString();

  test('any history makes a valid body, the same whether built up or written at once', () => {
    const property = fc.property(fc.array(turn, { maxLength: 6 }), (turns) => {
      const [writer, history] = [newWriter(), [PROMPT]];
      for (const [number, each] of turns.entries()) {
        history.push(...itemsOf(each, number));
        const body = write(writer, history);
        expect(body).toBe(write(newWriter(), history));
        checkHistory(protocol, JSON.parse(body));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('old turns are not read again, unless the history is replaced', () => {
    const plain = (number) => itemsOf({ said: 'x', calls: [], told: [] }, number);
    const [writer, history] = [newWriter(), [{ ...PROMPT }, ...[1, 2, 3].flatMap(plain)]];
    write(writer, history);
    history[2].text = 'changed';
    expect(write(writer, [...history, ...plain(4)])).not.toContain('changed');
    expect(write(writer, history.with(1, { ...history[1] }))).toContain('changed');
  });
});

test.each([
  ['no result', [{ type: 'tool_use', id: 'a', name: 'A', input: {} }], /no tool_result/],
  ['blank text', [{ type: 'text', text: ' ' }], /non-whitespace/],
  ['half an emoji', [{ type: 'text', text: '\ud83d' }], /surrogate/],
  [
    'a stale signature',
    [
      { type: 'thinking', signature: 'old' },
      { type: 'text', text: 'x' },
    ],
    /different conversation/,
  ],
])('the strict server refuses %s', (_title, content, complaint) => {
  const user = { role: 'user', content: [{ type: 'text', text: 'hi' }] };
  expect(() => checkHistory('messages', { messages: [user, { role: 'assistant', content }, user] })).toThrow(complaint);
});
