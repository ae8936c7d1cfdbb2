// One model at one endpoint. Its `reply` makes a single try, and may reject with a `TransientError`.

import { ModelError } from '../core/errors.ts';
import type { Model, ModelRequest } from '../core/model.ts';
import { callsOf, type Protocol, promptTokens, type Reply } from '../core/reply.ts';
import type { Settings } from '../settings/settings.ts';
import { formatCount } from '../text/units.ts';
import { attempt } from './attempt.ts';
import { costOf, factsOf } from './catalog.ts';
import { createCutCheck } from './cut-prompt.ts';
import type { ModelDeps } from './deps.ts';
import type { Endpoint } from './endpoint.ts';
import { judge, ServerError } from './faults.ts';
import type { ServedName } from './model-name.ts';
import { createBodyWriter } from './protocols/request-body.ts';
import { type Answer, imageOf, newCallId, type Target, type Wire } from './protocols/wire.ts';
import { PROVIDERS, type Provider } from './providers.ts';
import { openTransport } from './transport.ts';

const WIRES: Record<Protocol, () => Promise<{ wire: Wire }>> = {
  messages: () => import('./protocols/messages.ts'),
  responses: () => import('./protocols/responses.ts'),
  chat: () => import('./protocols/chat.ts'),
};

const WINDOW_IN_ERROR = /(?:tokens > |context size \(|maximum context length is )(\d+)/;
const OUTPUT_LIMIT_IN_ERROR = /max_tokens: \d+ > (\d+)/;
const NO_REASONING_IN_ERROR = /encrypted content is not supported/i;
/** The server takes no images, or cannot read one of them. Either would end the run at every retry. */
const IMAGE_IN_ERROR = /image|multimodal|vision\b/i;

function targetOf({ provider, id }: ServedName, asked: Settings['effort']): Target {
  const facts = factsOf(id);
  const row: Provider = PROVIDERS[provider];
  const effort = row.hasThreeEfforts && (asked === 'xhigh' || asked === 'max') ? 'high' : asked;
  return {
    name: `${provider}/${id}`,
    provider,
    id,
    effort: facts?.refusesEffort ? undefined : effort,
    takesImages: true,
    canReason: true,
    maxTokens: facts ? 64_000 : 32_000,
  };
}

/** The target as the server's complaint shows it to be, where the complaint is one that we can meet. */
function corrected(
  target: Target,
  { message, status = 0 }: ServerError,
  { history }: ModelRequest,
): Target | undefined {
  // An overloaded server may well name a model that has "vision" in its ID.
  if (status === 429 || status > 500) return undefined;
  const maxTokens = Number(OUTPUT_LIMIT_IN_ERROR.exec(message)?.[1]);
  if (maxTokens < target.maxTokens) return { ...target, maxTokens };
  if (target.canReason && NO_REASONING_IN_ERROR.test(message)) return { ...target, canReason: false };
  const isAboutImage =
    IMAGE_IN_ERROR.test(message) && history.some((item) => item.type !== 'reply' && imageOf(item, target));
  return isAboutImage ? { ...target, takesImages: false } : undefined;
}

export async function openLink(
  name: ServedName,
  endpoint: Endpoint,
  settings: Settings,
  deps: ModelDeps,
): Promise<Model> {
  const { protocol } = endpoint;
  const [{ wire }, post] = await Promise.all([WIRES[protocol](), openTransport(endpoint, deps.cleanup)]);
  const facts = factsOf(name.id);
  const price = facts?.maker === name.provider ? facts.price : undefined;
  // A server of one's own may run a famous model with a smaller window.
  const isHosted = facts !== undefined && protocol !== 'chat';
  let window = settings.contextWindow ?? (isHosted ? facts.window : undefined);
  let target = targetOf(name, settings.effort);
  let writeBody = createBodyWriter(wire, protocol, target);
  let wasPromptCut = createCutCheck();
  let callIds: Set<string> | undefined;

  async function ask(request: ModelRequest): Promise<Answer> {
    const asked = target;
    const body = writeBody(request);
    try {
      return await attempt({ wire, target, post, stallMs: settings.streamTimeout }, body, request);
    } catch (error) {
      request.signal.throwIfAborted();
      if (error instanceof ServerError) {
        const stated = Number(WINDOW_IN_ERROR.exec(error.message)?.[1]);
        if (stated < (window ?? Infinity)) window = stated;
        const better = corrected(asked, error, request);
        if (better) {
          target = better;
          writeBody = createBodyWriter(wire, protocol, target);
          wasPromptCut = createCutCheck();
          return ask(request);
        }
      }
      throw judge(error, target.name, endpoint);
    }
  }

  return {
    name: target.name,
    hasPrice: price !== undefined,
    get contextWindow(): number | undefined {
      return window;
    },
    get takesImages(): boolean {
      return target.takesImages;
    },
    async reply(request): Promise<Reply> {
      const answer = await ask(request);
      // Some servers give a call no ID, or the same one on every turn, also after a resume.
      callIds ??= new Set(request.history.flatMap((item) => (item.type === 'tool_result' ? item.call_id : [])));
      for (const call of callsOf(answer.blocks)) {
        if (!call.id || callIds.has(call.id)) call.id = newCallId();
        callIds.add(call.id);
      }
      const reply: Reply = {
        model: target.name,
        protocol,
        ...answer,
        cost_usd: price ? costOf(answer.usage, price) : null,
      };
      if (isHosted || !wasPromptCut(request, reply.usage)) return reply;
      throw new ModelError(
        `The server of ${target.name} cut the prompt: it counted only ${formatCount(promptTokens(reply.usage))} tokens, so the model did not see all of it. Give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH=65536), and pass that size as --context-window.`,
      );
    },
  };
}
