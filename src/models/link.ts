// One model at one endpoint. Its `reply` makes a single try, and may reject with a `TransientError`.

import { ModelError } from '../core/errors.ts';
import type { Model, ModelRequest } from '../core/model.ts';
import { callsOf, type Protocol, promptTokens, type Reply } from '../core/reply.ts';
import type { Settings } from '../settings/settings.ts';
import { formatCount } from '../text/units.ts';
import { attempt } from './attempt.ts';
import { factsOf } from './catalog.ts';
import type { Authorize } from './credentials/credentials.ts';
import type { MethodName } from './credentials/methods.ts';
import { createCutCheck } from './cut-prompt.ts';
import type { ModelDeps } from './deps.ts';
import type { Endpoint } from './endpoint.ts';
import { isUnauthorized, judge, ServerError, statedWindow } from './faults.ts';
import type { ServedName } from './model-name.ts';
import { openPricing } from './pricing.ts';
import { createBodyWriter } from './protocols/request-body.ts';
import { newCallId, type Target, type Wire } from './protocols/wire.ts';
import { correct, targetOf } from './target.ts';
import { openTransport } from './transport.ts';

const WIRES: Record<Protocol, () => Promise<{ wire: Wire }>> = {
  messages: () => import('./protocols/messages.ts'),
  responses: () => import('./protocols/responses.ts'),
  chat: () => import('./protocols/chat.ts'),
};

const LONG_WINDOW = 1_000_000;

function credentialsFor(method: MethodName, settings: Settings, deps: ModelDeps): Promise<Authorize> {
  const opened =
    deps.credentials?.get(method) ??
    import('./credentials/credentials.ts').then(({ openCredentials }) => openCredentials(method, settings, deps));
  deps.credentials?.set(method, opened);
  return opened;
}

export async function openLink(
  name: ServedName,
  endpoint: Endpoint,
  settings: Settings,
  deps: ModelDeps,
): Promise<Model> {
  const { protocol } = endpoint;
  const [{ wire }, post, pricing, authorize] = await Promise.all([
    WIRES[protocol](),
    openTransport(endpoint, deps.cleanup),
    openPricing(name, endpoint.url, settings.price),
    endpoint.signIn && credentialsFor(endpoint.signIn, settings, deps),
  ]);
  const facts = factsOf(name.id);
  // A server of one's own may run a famous model with a smaller window.
  const isHosted = facts !== undefined && protocol !== 'chat';
  const knownWindow = isHosted ? facts.window : pricing.window;
  let window = settings.contextWindow ?? (name.hasLongWindow ? LONG_WINDOW : knownWindow);
  let target = targetOf(name, settings.effort);
  let writeBody = createBodyWriter(wire, protocol, target);
  let wasPromptCut = createCutCheck();
  let callIds: Set<string> | undefined;

  /** Takes in what a complaint says of the model. True where that changes the request. */
  function learn(error: ServerError, asked: Target, { history }: ModelRequest): boolean {
    const stated = statedWindow(error);
    if (stated < (window ?? Infinity)) window = stated;
    const correction = correct(asked, error, history);
    if (!correction) return false;
    if (correction.warning) deps.note('warning', correction.warning);
    target = { ...target, ...correction.change };
    writeBody = createBodyWriter(wire, protocol, target);
    wasPromptCut = createCutCheck();
    return true;
  }

  async function ask(request: ModelRequest): Promise<Reply> {
    const asked = target;
    const body = writeBody(request);
    const authorization = await authorize?.(endpoint, body, request.signal);
    const connection = { wire, target, post, headers: authorization?.headers, stallMs: settings.streamTimeout };
    try {
      const answer = await attempt(connection, body, request);
      const { blocks, stop, usage } = answer;
      const bytes = body.reduce((sum, part) => sum + part.length, 0);
      return { model: target.name, protocol, blocks, stop, usage, ...pricing.charge(answer, bytes) };
    } catch (error) {
      request.signal.throwIfAborted();
      // A server may quote the credentials that it refuses, and its words are about to be cut.
      if (deps.mask && error instanceof ServerError) error.message = deps.mask.hide(error.message);
      const mayDoBetter =
        error instanceof ServerError &&
        (isUnauthorized(error) ? authorization?.discard() : learn(error, asked, request));
      if (mayDoBetter) return ask(request);
      throw judge(error, target.name, endpoint);
    }
  }

  return {
    name: target.name,
    hasPrice: pricing.hasPrice,
    unpriced: pricing.isUnpriced ? target.name : undefined,
    get contextWindow(): number | undefined {
      return window;
    },
    get takesImages(): boolean {
      return target.takesImages;
    },
    async reply(request): Promise<Reply> {
      const reply = await ask(request);
      // Some servers give a call no ID, or the same one on every turn, also after a resume.
      callIds ??= new Set(request.history.flatMap((item) => (item.type === 'tool_result' ? item.call_id : [])));
      for (const call of callsOf(reply.blocks)) {
        if (!call.id || callIds.has(call.id)) call.id = newCallId();
        callIds.add(call.id);
      }
      if (isHosted || !wasPromptCut(request, reply.usage)) return reply;
      throw new ModelError(
        `The server of ${target.name} cut the prompt: it counted only ${formatCount(promptTokens(reply.usage))} tokens, so the model did not see all of it. Give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH=65536), and pass that size as --context-window.`,
      );
    },
  };
}
