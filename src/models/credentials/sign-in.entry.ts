// Gets credentials once, and exits. The makers' libraries read process.env, print warnings, start programs and cannot be
// cancelled, so they run here and not in a run's own process. Variables come on stdin, where /proc does not show them.
import { json } from 'node:stream/consumers';
import { messageOf, UsageError } from '../../core/errors.ts';
import { MASK } from '../../text/mask.ts';
import { proxiesFor } from '../proxies.ts';
import type { Grant, SignInFailure, SignInReply, SignInRequest } from './messages.ts';
import type { MethodName } from './methods.ts';

const SIGN_INS: Record<MethodName, (request: SignInRequest) => Promise<Grant>> = {
  anthropic: async (request) => (await import('./federation.ts')).signInToAnthropic(request),
  openai: async () => (await import('./federation.ts')).signInToOpenAi(),
  aws: async (request) => (await import('./aws.ts')).signInToAws(request),
  google: async (request) => (await import('./google.ts')).signInToGoogle(request),
};

/** A server may quote the identity token that it refuses. */
const JWT = /eyJ[\w-]+\.[\w-]+(\.[\w-]*)?/g;

async function useProxies({ env }: SignInRequest): Promise<void> {
  const [plain, secure] = ['http', 'https'].map((scheme) => proxiesFor(new URL(`${scheme}://host`), env));
  if (!secure) return;
  const { EnvHttpProxyAgent, install, setGlobalDispatcher } = (await import('undici')).default;
  install();
  setGlobalDispatcher(new EnvHttpProxyAgent({ ...secure, httpProxy: plain?.httpProxy ?? '', proxyTunnel: false }));
}

/** Each library has its own place for the status of a response. */
function describe(error: unknown): SignInFailure {
  if (error instanceof UsageError) return { message: error.message, kind: 'usage' };
  const { statusCode, status, $metadata, cause, code } = Object(error);
  const httpStatus = statusCode ?? status ?? $metadata?.httpStatusCode;
  const why = cause && !messageOf(error).includes(messageOf(cause)) ? ` (${messageOf(cause)})` : '';
  const message = `${messageOf(error)}${why}`.replace(JWT, MASK);
  if (httpStatus)
    return { message, kind: [408, 429].includes(httpStatus) || httpStatus >= 500 ? 'transient' : 'lasting' };
  const isUnreachable = /fetch failed|ECONN|ENOTFOUND|ENETUNREACH|EAI_AGAIN|ETIMEDOUT/.test(`${code} ${message}`);
  return { message, kind: isUnreachable ? 'unreachable' : 'lasting' };
}

async function signIn(): Promise<SignInReply> {
  try {
    const request = (await json(process.stdin)) as SignInRequest;
    for (const [name, value] of Object.entries(request.env)) {
      if (value?.trim()) process.env[name] ??= value.trim();
    }
    await useProxies(request);
    return { grant: await SIGN_INS[request.method](request) };
  } catch (error) {
    return { failure: describe(error) };
  }
}

void signIn().then((reply) => process.stdout.write(`\n${JSON.stringify(reply)}`, () => process.exit()));
