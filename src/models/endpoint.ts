import { UsageError } from '../core/errors.ts';
import type { Protocol } from '../core/reply.ts';
import type { Environment } from '../settings/settings.ts';
import { canSignIn, METHODS, type MethodName } from './credentials/methods.ts';
import type { ServedName } from './model-name.ts';
import { keyVariable, PROVIDERS, type Provider } from './providers.ts';
import { type Proxies, proxiesFor } from './proxies.ts';

/** Where a model's requests go. */
export interface Endpoint {
  protocol: Protocol;
  url: URL;
  headers: Record<string, string>;
  proxies?: Proxies;
  /** How it gets credentials, where it has no key. */
  signIn?: MethodName;
  /** The variables that messages tell the user to check. */
  keyVariable: string | undefined;
  urlVariable: string;
}

const PATHS: Record<Protocol, string> = {
  messages: '/v1/messages',
  responses: '/responses',
  chat: '/chat/completions',
};

/** The one version that Anthropic, Bedrock and gateways all take. Our requests are valid under the later one too. */
const ANTHROPIC_VERSION = '2023-06-01';

/** The value is never quoted, since it may be a secret. */
function headerValue(text: string, variable: string): string {
  const value = text.trim();
  if (/^[\x20-\x7e]*$/.test(value)) return value;
  throw new UsageError(
    `${variable} holds a line break or another character that cannot be sent in a header. Copy it again, as one line.`,
  );
}

function customHeaders(variable: string, env: Environment): [string, string][] {
  const lines = (env[variable] ?? '').split('\n').filter((line) => line.trim());
  return lines.map((line) => {
    const [, name, value = ''] = /^([\w-]+)\s*:(.*)$/.exec(line.trim()) ?? [];
    if (!name) throw new UsageError(`${variable} must hold one "Name: value" on each line.`);
    return [name.toLowerCase(), headerValue(value, variable)];
  });
}

function headersOf(provider: Provider, env: Environment): Record<string, string> {
  const headers: Record<string, string> = {};
  // Vertex takes the version in the body.
  if (provider.protocol === 'messages' && !provider.pathOf) headers['anthropic-version'] = ANTHROPIC_VERSION;
  const variable = keyVariable(provider, env);
  if (variable) {
    const key = headerValue(env[variable] ?? '', variable);
    if (provider.plainKeys?.includes(variable)) headers['x-api-key'] = key;
    else headers.authorization = `Bearer ${key}`;
  }
  for (const [name, source] of Object.entries(provider.headers ?? {})) {
    if (env[source]) headers[name] = headerValue(env[source], source);
  }
  const custom = provider.headersVariable ? customHeaders(provider.headersVariable, env) : [];
  return { ...headers, ...Object.fromEntries(custom) };
}

function urlOf({ provider: name, id }: ServedName, provider: Provider, env: Environment): URL {
  const written = env[provider.urlVariable]?.trim();
  const base = written ? (provider.completeUrl?.(written) ?? written) : provider.defaultUrl?.(env);
  if (!base) throw new UsageError(`The ${name} provider needs the server's address: set ${provider.urlVariable}.`);
  const url = URL.canParse(base) ? new URL(base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageError(`${provider.urlVariable} must be a URL that starts with http:// or https://.`);
  }
  if (provider.pathOf) {
    url.pathname = url.pathname.replace(/(\/v1)?\/*$/, '/v1') + provider.pathOf(id, env);
    return url;
  }
  // People paste the whole endpoint, or add the /v1 that only OpenAI's base URLs have.
  const path = PATHS[provider.protocol];
  const prefix = url.pathname.replace(provider.protocol === 'messages' ? /\/v1\/*$|\/+$/ : /\/+$/, '');
  url.pathname = prefix.endsWith(path) ? prefix : prefix + path;
  return url;
}

export function endpointOf(model: ServedName, env: Environment): Endpoint {
  const name = model.provider;
  const provider: Provider = PROVIDERS[name];
  const variable = keyVariable(provider, env);
  const signIn = !variable && provider.signIn && canSignIn(provider.signIn, env) ? provider.signIn : undefined;
  if (!variable && !signIn && !provider.isKeyOptional) {
    const federation = provider.signIn
      ? ` For identity federation, set ${METHODS[provider.signIn].variables?.[0]}.`
      : '';
    throw new UsageError(
      `There is no key for ${name}: set ${provider.keys.join(' or ')}, or choose another --model.${federation}`,
    );
  }
  const url = urlOf(model, provider, env);
  // No proxy could reach this machine's own Ollama.
  const isOwnServer = name === 'ollama' && /^(127\.0\.0\.1|localhost)$/.test(url.hostname);
  return {
    protocol: provider.protocol,
    url,
    headers: headersOf(provider, env),
    proxies: isOwnServer ? undefined : proxiesFor(url, env),
    signIn,
    keyVariable: variable ?? provider.keys[0],
    urlVariable: provider.urlVariable,
  };
}
