// The one retry policy, and the hand-over to the fallback model.
import { AccessError } from '../core/errors.ts';
import type { Model, ModelRequest } from '../core/model.ts';
import type { Reply } from '../core/reply.ts';
import { waitFor } from '../core/time.ts';
import { formatDuration, plural } from '../text/units.ts';
import type { Noter } from './deps.ts';
import { RefusalError, TransientError } from './faults.ts';

const PATIENCE_MS = 120_000;
/** For an address that has never answered, which is more likely wrong than down. */
const SHORT_PATIENCE_MS = 15_000;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 16_000;

/** The retries have run out. */
class Unavailable extends Error {}

function backoffBefore(retry: number, { retryAfterMs }: TransientError): number {
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** (retry - 1), LONGEST_WAIT_MS) * (1 - Math.random() / 4);
  // A server that keeps saying "at once" is still not hammered.
  return retryAfterMs === undefined ? backoff : Math.max(retryAfterMs, backoff / 10);
}

/** How long to wait before the next try. Throws `Unavailable` where the time that is left allows none. */
function nextWait({ name }: Model, fault: TransientError, tries: number, leftMs: number): number {
  const unavailable = (why: string): Error => new Unavailable(`${name} is unavailable ${why}: ${fault.message}.`);
  const asked = fault.retryAfterMs ?? 0;
  if (leftMs <= 0) throw unavailable(`after ${plural(tries, 'attempt')}`);
  if (asked > leftMs) throw unavailable(`and asks for a wait of ${formatDuration(asked)}`);
  return Math.min(backoffBefore(tries, fault), leftMs);
}

/** Throws any error that the fallback model is not for. */
function reasonToHandOver(error: unknown): string {
  if (error instanceof RefusalError) return error.fact;
  if (error instanceof Unavailable) return error.message;
  throw error;
}

/** Both models make a single try. Once the fallback has taken over, it stays. */
export function withRetries(first: Model, fallback: Model | undefined, note: Noter): Model {
  /** The models whose address has answered. */
  const reached = new Set<Model>();
  let current = first;

  async function tryOnce(link: Model, request: ModelRequest): Promise<Reply | TransientError> {
    const outcome = await link.reply(request).catch((error) => {
      if (error instanceof TransientError) return error;
      throw error;
    });
    if (!(outcome instanceof TransientError && outcome.isUnreachable)) reached.add(link);
    return outcome;
  }

  async function persist(link: Model, request: ModelRequest): Promise<Reply> {
    let firstFaultAt: number | undefined;
    for (let tries = 1; ; tries++) {
      const outcome = await tryOnce(link, request);
      if (!(outcome instanceof TransientError)) return outcome;
      request.onText?.('');
      firstFaultAt ??= performance.now();
      const deadline = firstFaultAt + (reached.has(link) ? PATIENCE_MS : SHORT_PATIENCE_MS);
      const wait = nextWait(link, outcome, tries, deadline - performance.now());
      note('info', `${link.name}: ${outcome.message}. Retry ${tries} in ${formatDuration(wait)}.`);
      await waitFor(new Promise(() => {}), wait, request.signal);
      request.signal.throwIfAborted();
    }
  }

  function givingUp(link: Model, { message }: Unavailable): AccessError {
    const hint = reached.has(link) ? 'Try again later' : 'Check that the server is up and its address is right';
    return new AccessError(`${message} ${hint}${fallback ? '' : ', or name a --fallback-model'}.`, 'unavailable');
  }

  async function reply(request: ModelRequest): Promise<Reply> {
    const link = current;
    try {
      return await persist(link, request);
    } catch (error) {
      if (!fallback || link === fallback) throw error instanceof Unavailable ? givingUp(link, error) : error;
      const why = reasonToHandOver(error);
      if (current !== fallback) note('warning', `${why} ${fallback.name} takes over.`);
      request.onText?.('');
      current = fallback;
      return reply(request);
    }
  }

  return {
    name: first.name,
    hasPrice: first.hasPrice,
    unpriced: first.unpriced ?? fallback?.unpriced,
    get contextWindow(): number | undefined {
      return current.contextWindow;
    },
    get takesImages(): boolean {
      return current.takesImages;
    },
    reply,
  };
}
