// One request and its stream, with no retry.

import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { ModelError } from '../core/errors.ts';
import type { ModelRequest } from '../core/model.ts';
import { formatDuration } from '../text/units.ts';
import { ServerError, TransientError } from './faults.ts';
import { DONE, readEvents } from './protocols/sse.ts';
import { streamWithoutThought, withoutThought } from './protocols/think-tags.ts';
import type { Answer, Reader, Target, Wire } from './protocols/wire.ts';
import type { HttpResponse, Post } from './transport.ts';
import { watchProgress } from './watch-progress.ts';

export interface Connection {
  wire: Wire;
  target: Target;
  post: Post;
  /** For this request alone. */
  headers?: Record<string, string>;
  /** The longest wait for progress. */
  stallMs: number;
}

const LARGEST_STREAM_MB = 128;
const LARGEST_ERROR_BYTES = 64 * 1024;
/** Compression is not asked for. */
const NO_STREAM = /html|application\/json|\b(gzip|deflate|br|zstd)$/;
const DRAIN_MS = 1000;
/** Hidden thinking, a queue or a buffered call sends only keep-alives. They hold a stream for this many timeouts. */
const KEEP_ALIVE_TIMEOUTS = 6;

async function* chunksOf(body: Readable, { name }: Target, onChunk: () => void): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of body.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > LARGEST_STREAM_MB * 2 ** 20) throw new ModelError(`A reply of ${name} passed ${LARGEST_STREAM_MB} MB.`);
    onChunk();
    yield chunk;
  }
}

function formatOf({ headers }: HttpResponse): string {
  return [headers['content-type'], headers['content-encoding']].filter(Boolean).join(' in ');
}

/** The error that a response stands for, when it is no stream. */
async function readError(response: HttpResponse, { name }: Target): Promise<Error> {
  let text = '';
  let body: unknown;
  try {
    for await (const chunk of response.body.setEncoding('utf8')) {
      text += chunk;
      if (text.length > LARGEST_ERROR_BYTES) break;
    }
    body = JSON.parse(text);
  } catch {
    // A gateway's page of HTML, or a body that broke off: the status still says what happened.
    body = /<title>([^<]+)/i.exec(text)?.[1] ?? text;
  }
  if (response.status !== 200 || Object(body).error) return new ServerError(body, response);
  return new ModelError(
    `The server of ${name} sent ${formatOf(response)}, not a stream of events. Check its base URL.`,
  );
}

/** Lets a finished response end by itself, which frees its connection for the next turn. */
async function drain(body: Readable): Promise<void> {
  if (!body.destroyed) {
    const timer = setTimeout(() => body.destroy(), DRAIN_MS).unref();
    body.on('close', () => clearTimeout(timer)).resume();
  }
  // An end that has already arrived takes a few ticks, and the next request may follow at once.
  await setImmediate();
}

/** Reads a stream to the end of its reply. */
async function feed(reader: Reader<unknown>, chunks: AsyncIterable<Buffer>, onProgress: () => void): Promise<void> {
  for await (const event of readEvents(chunks)) {
    if (event === DONE) reader.done?.();
    else if (event && reader.take(event)) onProgress();
    if (reader.state === 'closed') break;
  }
  if (reader.state === 'open') throw new TransientError('the stream ended before the reply did');
}

export async function attempt(
  connection: Connection,
  body: Buffer[],
  { signal, onText }: ModelRequest,
): Promise<Answer> {
  const { wire, target, post, stallMs } = connection;
  signal.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  signal.addEventListener('abort', abort);
  const watch = watchProgress(stallMs, abort);
  const reader = wire.reader(target, onText ? streamWithoutThought(onText) : (): void => {});
  let lastEventAt = performance.now();
  const onChunk = (): void => {
    const mayWait = performance.now() - lastEventAt < stallMs * (KEEP_ALIVE_TIMEOUTS - 1);
    if (reader.state === 'open' && mayWait) watch.progress();
  };
  try {
    const response = await post(body, controller.signal, connection.headers);
    // Errors reach whoever is reading. One that comes after that must not crash the process.
    response.body.on('error', () => {});
    if (response.status !== 200 || NO_STREAM.test(formatOf(response))) {
      throw await readError(response, target);
    }
    await feed(reader, chunksOf(response.body, target, onChunk), () => {
      lastEventAt = performance.now();
      watch.progress();
    });
    await drain(response.body);
  } catch (error) {
    const isStalled = controller.signal.aborted;
    abort();
    signal.throwIfAborted();
    if (!isStalled) throw error;
    const silence = formatDuration(performance.now() - lastEventAt);
    if (reader.state === 'open') throw new TransientError(`the stream stalled for ${silence}`);
  } finally {
    watch.stop();
    signal.removeEventListener('abort', abort);
  }
  signal.throwIfAborted();
  const answer = reader.answer();
  // Claude's reasoning has blocks of its own, so such tags in its text were asked for.
  return /claude/i.test(target.id) ? answer : { ...answer, blocks: withoutThought(answer.blocks) };
}
