// Sorts what went wrong into what passes, what a changed request may fix, and what lasts.
import { AccessError, codeOf, ModelError, messageOf } from '../core/errors.ts';
import { oneLine } from '../text/cut.ts';
import { METHODS } from './credentials/methods.ts';
import type { Endpoint } from './endpoint.ts';
import type { HttpResponse } from './transport.ts';

/** A fault that asking again may fix. The message is a clause. */
export class TransientError extends Error {
  /** How long the server asked us to wait. */
  retryAfterMs?: number;
  /** Nothing listens at the address, or there is no such host. */
  isUnreachable?: boolean;
}

/** The model, or a filter before it, would not answer. Another model may. */
export class RefusalError extends ModelError {
  /** The message without its advice. */
  readonly fact: string;

  constructor(fact: string) {
    super(`${fact} Reword the job, or try another --model or --fallback-model.`);
    this.fact = fact;
  }
}

/** An error that the server sent, in place of a stream or inside one. */
export class ServerError extends Error {
  readonly status: number | undefined;
  readonly headers: HttpResponse['headers'];
  /** Its type and codes, which outlive changes of wording. */
  readonly codes: string;

  /** `body` is the error, the object around it, or plain text. */
  constructor(body: unknown, response?: Pick<HttpResponse, 'status' | 'headers'>) {
    const outer = Object(Array.isArray(body) ? body[0] : body);
    const error = Object(outer.error ?? outer);
    const texts = [error.message, outer.error, error.detail, body, JSON.stringify(body)];
    const message = [texts.find((text) => typeof text === 'string'), error.metadata?.raw];
    super(message.filter((text) => typeof text === 'string').join(': '));
    this.status = response?.status ?? (/^[45]\d\d$/.test(error.code) ? Number(error.code) : undefined);
    this.headers = response?.headers ?? {};
    this.codes = [error.type, error.code, error.details?.error_code].join(' ');
  }
}

const BILLING =
  /spend_limit_(reached|exceeded)|insufficient_quota|credit_balance_exhausted|usage_limit_exceeded|budget_exceeded|billing_error|credit balance is too low|reached your specified .{0,20}usage limits/i;
/** Few servers give this a code, and each has its own words. */
const TOO_LONG = [
  /context_length_exceeded|exceed_context_size|request_too_large|context_?window_?exceeded/i,
  /(prompt|input)\b.{0,30} too long/i,
  /(exceed(s|ed)?|(longer|greater|larger) than) (the )?(model'?s )?(available |max(imum)? )?(context|model (length|token limit))/i,
  /max(imum)? (context|prompt) length|context length (is|of) only/i,
  /context (size has been exceeded|window exceeds)|(input|prompt) token count.{0,40} exceeds/i,
  /reduce the length of the (messages|input)|`inputs` tokens \+ `max_new_tokens`/i,
];
const WINDOW = /(?:tokens > |(?:context|prompt|model) (?:size|length|token limit)(?: is| of)?(?: only)?:? \(?)(\d{4,})/;
const REFUSED = /content_filter|content_policy|cyber_policy|bio_policy|invalid_prompt/;
const BAD_REASONING =
  /bound to a different conversation|invalid .?signature.? in .?thinking|thinking.{0,60}cannot be modified|encrypted.content|items are not persisted/i;
const LASTING_IN_STREAM = /invalid_|authentication_error|permission_error|not_found|_policy/;
/** llama-server's, which come as a 500 and repeat on every retry. */
const LASTING_AT_500 = /failed to parse tool call arguments|requires --jinja|is not supported/i;

export function isTooLong({ status, codes, message }: ServerError): boolean {
  return status === 413 || (status !== 429 && TOO_LONG.some((pattern) => pattern.test(`${codes} ${message}`)));
}

/** AWS answers 403 where others answer 401. */
export function isUnauthorized({ status, message }: ServerError): boolean {
  return status === 401 || (status === 403 && /expired|security token/i.test(message));
}

/** The context window that an error states, or NaN. */
export function statedWindow(error: ServerError): number {
  return isTooLong(error) ? Number(WINDOW.exec(error.message)?.[1]) : Number.NaN;
}

function retryAfterMs(headers: HttpResponse['headers']): number | undefined {
  const text = String(headers['retry-after']);
  const waits = [Number(headers['retry-after-ms']), Number(text) * 1000, Date.parse(text) - Date.now()];
  return waits.find((ms) => !Number.isNaN(ms));
}

function isTransient({ status, headers, codes, message }: ServerError): boolean {
  const advice = headers['x-should-retry'];
  if (advice === 'true' || advice === 'false') return advice === 'true';
  if (status === undefined || status === 200) return !LASTING_IN_STREAM.test(codes);
  if (status === 402) return 'retry-after' in headers;
  return [408, 409, 429].includes(status) || (status >= 500 && !(status === 500 && LASTING_AT_500.test(message)));
}

function hintFor(status: number, { keyVariable, urlVariable, signIn }: Endpoint): string {
  if ((status === 401 || status === 403) && signIn) {
    return ` Check that the identity from ${METHODS[signIn].title} is valid, and may use this model.`;
  }
  if (status === 401 || status === 403) return ` Check ${keyVariable}, and that it may use this model.`;
  if (status === 404 || status === 405) return ` Check the model's ID and ${urlVariable}.`;
  return status >= 300 && status < 400 ? ` Redirects are not followed: set ${urlVariable} to the final address.` : '';
}

function judgeServerError(error: ServerError, model: string, endpoint: Endpoint): Error {
  const { status = 200, headers, codes, message } = error;
  const requestId = headers['request-id'] ?? headers['x-request-id'];
  const words = oneLine(message, 400).replace(/\.$/, '') || 'no reason given';
  const said = `${status === 200 ? '' : `HTTP ${status}: `}${words}${requestId ? ` (request ${requestId})` : ''}`;
  const signs = `${codes} ${message}`;
  if (BILLING.test(signs) || (status === 402 && !isTransient(error))) {
    return new AccessError(
      `The credit or quota for ${model} is spent: ${said}. Check the account's billing and limits.`,
    );
  }
  if (isTooLong(error)) {
    return new ModelError(`The conversation is too long for ${model}: ${said}.`, 'shrink');
  }
  if (REFUSED.test(codes)) return new RefusalError(`${model} refused to answer: ${said}.`);
  if (isTransient(error)) return Object.assign(new TransientError(said), { retryAfterMs: retryAfterMs(headers) });
  if (BAD_REASONING.test(signs)) {
    return new ModelError(`${model} rejected its earlier reasoning: ${said}.`, 'drop_reasoning');
  }
  const hint = hintFor(status, endpoint);
  const reason = `${model} rejected the request: ${said}.${hint}`;
  return hint ? new AccessError(reason) : new ModelError(reason);
}

/** A `TransientError` or a `ModelError`, for anything that an attempt threw. */
export function judge(error: unknown, model: string, endpoint: Endpoint): Error {
  if (error instanceof ModelError || error instanceof TransientError) return error;
  if (error instanceof ServerError) return judgeServerError(error, model, endpoint);
  if (error instanceof SyntaxError) return new TransientError('the stream held broken JSON');
  const code = codeOf(error) ?? '';
  if (error instanceof TypeError && !code)
    return new TransientError(`the stream held a malformed event (${error.message})`);
  const what = `the connection to ${endpoint.url.host} failed (${oneLine(messageOf(error) || code, 200)})`;
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    const hint = code.includes('ALTNAME')
      ? `Check ${endpoint.urlVariable}`
      : 'To trust a private authority, set NODE_EXTRA_CA_CERTS in the environment (not in an env file)';
    return new AccessError(`Cannot use ${model}: ${what}. ${hint}.`);
  }
  if (/Proxy response \(40[37]\)|Proxy Authentication Required/.test(what)) {
    return new AccessError(`Cannot use ${model}: ${what}. Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.`);
  }
  return Object.assign(new TransientError(what), { isUnreachable: /^(ECONNREFUSED|ENOTFOUND|EPROTO)$/.test(code) });
}
