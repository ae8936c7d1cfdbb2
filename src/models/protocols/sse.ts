import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { ServerError } from '../faults.ts';

async function* readMessages(body: AsyncIterable<Uint8Array>): AsyncGenerator<EventSourceMessage> {
  const decoder = new TextDecoder();
  const messages: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message): void => void messages.push(message) });
  for await (const chunk of body) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* messages.splice(0);
  }
  // Some servers close the stream without the blank line that ends its last event.
  parser.feed('\n\n');
  yield* messages;
}

export const DONE = Symbol('[DONE]');

/** The JSON events of a stream, and its `DONE` if it has one, in any protocol. An error event is thrown as a `ServerError`. */
export async function* readEvents(body: AsyncIterable<Uint8Array>): AsyncGenerator<unknown> {
  for await (const { event, data } of readMessages(body)) {
    if (data.startsWith('[DONE]')) return yield DONE;
    const isJson = data.trimStart().startsWith('{');
    if (event === 'error') throw new ServerError(isJson ? JSON.parse(data) : data);
    // A gateway's keep-alive.
    if (!data.trim() || (event && !isJson)) continue;
    const value = JSON.parse(data);
    if (value?.error) throw new ServerError(value);
    yield value;
  }
}
