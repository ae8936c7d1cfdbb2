import { UsageError } from '../core/errors.ts';
import type { Protocol } from '../core/reply.ts';
import type { ModelKeyVariable } from '../settings/model-keys.ts';
import type { Environment } from '../settings/settings.ts';
import type { MethodName } from './credentials/methods.ts';

export interface Provider {
  protocol: Protocol;
  /** The first that is set is used. */
  keys: readonly ModelKeyVariable[];
  isKeyOptional?: true;
  /** Variables that go as `x-api-key`. Any other key is a bearer token. */
  plainKeys?: readonly ModelKeyVariable[];
  /** How it gets credentials where no key is set. */
  signIn?: MethodName;
  urlVariable: string;
  defaultUrl?: (env: Environment) => string;
  /** For a variable that holds less than a base URL. */
  completeUrl?: (text: string) => string;
  /** For a provider that takes the model in the URL: what follows the base URL. */
  pathOf?: (id: string, env: Environment) => string;
  /** Holds one `Name: value` on each line. */
  headersVariable?: string;
  /** The variable that fills each of these headers. */
  headers?: Record<string, string>;
  everydayModel?: string;
  /** The maker whose models it sells, under their own IDs and at their list prices. */
  sells?: 'anthropic' | 'openai';
  /** Its name in the genai-prices list. */
  priceListId?: string;
  /** It knows no effort above `high`. */
  hasThreeEfforts?: true;
}

const withPath = (url: string, path: string): string => url.replace(/(\/openai)?(\/v1)?\/*$/, '') + path;

/** As Ollama reads it: the scheme and the port may be left out. */
function ollamaUrl(host: string): string {
  if (host.includes('://')) return withPath(host, '/v1');
  const address = host.replace(/^(0\.0\.0\.0)?(?=:|$)/, '127.0.0.1');
  return withPath(`http://${address}${/:\d+(\/|$)/.test(address) ? '' : ':11434'}`, '/v1');
}

/** It becomes a part of a host or a path, so it must be one word. */
function placeName(env: Environment, variables: string[], otherwise?: string): string {
  const variable = variables.find((name) => env[name]?.trim());
  const name = variable ? env[variable]?.trim() : otherwise;
  if (name && /^[\w-]+(\.[\w.-]+:[\w-]+)?$/.test(name)) return name;
  throw new UsageError(
    variable
      ? `${variable} must be one name, of letters, digits and hyphens.`
      : `This model needs ${variables.join(' or ')}.`,
  );
}

export const awsRegion = (env: Environment): string =>
  placeName(env, ['AWS_REGION', 'AWS_DEFAULT_REGION'], 'us-east-1');
export const vertexProject = (env: Environment): string =>
  placeName(env, ['ANTHROPIC_VERTEX_PROJECT_ID', 'GOOGLE_CLOUD_PROJECT']);
const vertexRegion = (env: Environment): string => placeName(env, ['CLOUD_ML_REGION']).toLowerCase();

function vertexUrl(env: Environment): string {
  const region = vertexRegion(env);
  if (region === 'us' || region === 'eu') return `https://aiplatform.${region}.rep.googleapis.com/v1`;
  return `https://${region === 'global' ? '' : `${region}-`}aiplatform.googleapis.com/v1`;
}

function vertexPath(id: string, env: Environment): string {
  const model = encodeURIComponent(id).replaceAll('%40', '@');
  return `/projects/${vertexProject(env)}/locations/${vertexRegion(env)}/publishers/anthropic/models/${model}:streamRawPredict`;
}

export const PROVIDERS = {
  anthropic: {
    protocol: 'messages',
    keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    plainKeys: ['ANTHROPIC_API_KEY'],
    signIn: 'anthropic',
    urlVariable: 'ANTHROPIC_BASE_URL',
    defaultUrl: () => 'https://api.anthropic.com',
    headersVariable: 'ANTHROPIC_CUSTOM_HEADERS',
    everydayModel: 'sonnet',
    sells: 'anthropic',
    priceListId: 'anthropic',
  },
  openai: {
    protocol: 'responses',
    keys: ['OPENAI_API_KEY'],
    signIn: 'openai',
    urlVariable: 'OPENAI_BASE_URL',
    defaultUrl: () => 'https://api.openai.com/v1',
    headersVariable: 'OPENAI_CUSTOM_HEADERS',
    headers: { 'openai-organization': 'OPENAI_ORG_ID', 'openai-project': 'OPENAI_PROJECT_ID' },
    everydayModel: 'gpt-6.2-sol',
    sells: 'openai',
    priceListId: 'openai',
  },
  compatible: {
    protocol: 'chat',
    keys: ['BOLDCREATE_API_KEY'],
    isKeyOptional: true,
    urlVariable: 'BOLDCREATE_BASE_URL',
  },
  gemini: {
    protocol: 'chat',
    keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    urlVariable: 'GEMINI_BASE_URL',
    defaultUrl: () => 'https://generativelanguage.googleapis.com/v1beta/openai',
    priceListId: 'google',
    hasThreeEfforts: true,
  },
  openrouter: {
    protocol: 'chat',
    keys: ['OPENROUTER_API_KEY'],
    urlVariable: 'OPENROUTER_BASE_URL',
    defaultUrl: () => 'https://openrouter.ai/api/v1',
    priceListId: 'openrouter',
  },
  ollama: {
    protocol: 'chat',
    keys: ['OLLAMA_API_KEY'],
    isKeyOptional: true,
    urlVariable: 'OLLAMA_HOST',
    defaultUrl: () => ollamaUrl(''),
    completeUrl: ollamaUrl,
    hasThreeEfforts: true,
  },
  azure: {
    protocol: 'responses',
    keys: ['AZURE_OPENAI_API_KEY'],
    urlVariable: 'AZURE_OPENAI_ENDPOINT',
    completeUrl: (endpoint) => withPath(endpoint, '/openai/v1'),
    sells: 'openai',
    priceListId: 'azure',
  },
  bedrock: {
    protocol: 'messages',
    keys: ['AWS_BEARER_TOKEN_BEDROCK'],
    plainKeys: ['AWS_BEARER_TOKEN_BEDROCK'],
    signIn: 'aws',
    urlVariable: 'ANTHROPIC_BEDROCK_BASE_URL',
    defaultUrl: (env) => `https://bedrock-runtime.${awsRegion(env)}.amazonaws.com/anthropic`,
    completeUrl: (url) => (/\/anthropic(\/|$)|\/v1\/messages/.test(url) ? url : withPath(url, '/anthropic')),
    sells: 'anthropic',
    priceListId: 'aws',
  },
  vertex: {
    protocol: 'messages',
    keys: [],
    signIn: 'google',
    urlVariable: 'ANTHROPIC_VERTEX_BASE_URL',
    defaultUrl: vertexUrl,
    pathOf: vertexPath,
    everydayModel: 'sonnet',
    sells: 'anthropic',
    priceListId: 'google',
  },
} as const satisfies Record<string, Provider>;

export type ServerName = keyof typeof PROVIDERS;

export function keyVariable(provider: Provider, env: Environment): ModelKeyVariable | undefined {
  return provider.keys.find((name) => env[name]?.trim());
}
