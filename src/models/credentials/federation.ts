// Trades a CI job's identity token for a short-lived one of the model's maker.
import path from 'node:path';
import { oidcFederationProvider } from '@anthropic-ai/sdk/lib/credentials/oidc-federation';
import { OAUTH_API_BETA_HEADER } from '@anthropic-ai/sdk/lib/credentials/types';
import { WorkloadIdentityAuth } from 'openai/auth/workload-identity-auth';
import { UsageError } from '../../core/errors.ts';
import { readUserFile } from '../../settings/user-files.ts';
import type { Grant, SignInRequest } from './messages.ts';
import { identityVariables, type MethodName } from './methods.ts';

/** The run's variables, trimmed: this is the sign-in process. */
const { env } = process;
const OPENAI_DEFAULT_LIFE_S = 3600;

/** A new one each time, since each works only once. */
async function askGitHub(audience: string): Promise<string> {
  const url = new URL(env.ACTIONS_ID_TOKEN_REQUEST_URL ?? '');
  url.searchParams.set('audience', audience);
  const headers = { authorization: `Bearer ${env.ACTIONS_ID_TOKEN_REQUEST_TOKEN}` };
  const response = await fetch(url, { headers, redirect: 'manual' });
  const { value } = Object(await response.json().catch(() => undefined));
  if (response.ok && typeof value === 'string') return value;
  const { status } = response;
  throw Object.assign(new Error(`GitHub gave no identity token (HTTP ${status})`), { status });
}

/** A file is read each time, since its owner renews it. */
async function identityToken(method: MethodName, audience: string): Promise<string> {
  const { value, file } = identityVariables(method);
  if (!env[file]) return env[value] ?? askGitHub(audience);
  const token = (await readUserFile(path.resolve(env[file]), file)).trim();
  if (!token) throw new UsageError(`${file} names ${env[file]}, which is empty.`);
  return token;
}

export async function signInToAnthropic({ url }: SignInRequest): Promise<Grant> {
  const { token, expiresAt } = await oidcFederationProvider({
    identityTokenProvider: () => identityToken('anthropic', env.ANTHROPIC_OIDC_AUDIENCE ?? 'https://api.anthropic.com'),
    federationRuleId: env.ANTHROPIC_FEDERATION_RULE_ID ?? '',
    organizationId: env.ANTHROPIC_ORGANIZATION_ID ?? '',
    serviceAccountId: env.ANTHROPIC_SERVICE_ACCOUNT_ID,
    workspaceId: env.ANTHROPIC_WORKSPACE_ID,
    baseURL: url.replace(/\/v1\/messages(\?.*)?$/, ''),
    fetch,
  })();
  const headers = { authorization: `Bearer ${token}`, 'anthropic-beta': OAUTH_API_BETA_HEADER };
  return { headers, expiresAt: expiresAt ? expiresAt * 1000 : undefined };
}

export async function signInToOpenAi(): Promise<Grant> {
  let lifeSeconds = OPENAI_DEFAULT_LIFE_S;
  // The library keeps the token's life to itself.
  const exchange: typeof fetch = async (url, init) => {
    const response = await fetch(env.OPENAI_TOKEN_URL ?? url, { ...init, redirect: 'manual' });
    const copy = response.clone();
    lifeSeconds = Number(Object(await copy.json().catch(() => undefined)).expires_in) || lifeSeconds;
    return response;
  };
  const audience = env.OPENAI_WIF_AUDIENCE ?? 'https://api.openai.com/v1';
  const identity = {
    identityProviderId: env.OPENAI_IDENTITY_PROVIDER_ID ?? '',
    serviceAccountId: env.OPENAI_SERVICE_ACCOUNT_ID ?? '',
    provider: { tokenType: 'jwt' as const, getToken: (): Promise<string> => identityToken('openai', audience) },
  };
  const token = await new WorkloadIdentityAuth(identity, exchange).getToken();
  return { headers: { authorization: `Bearer ${token}` }, expiresAt: Date.now() + lifeSeconds * 1000 };
}
