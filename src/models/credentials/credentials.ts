// Holds a run's short-lived credentials for one provider, in memory only, and renews them in time.
import path from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { waitFor } from '../../core/time.ts';
import type { Settings } from '../../settings/settings.ts';
import { parseUserJson, readUserFile } from '../../settings/user-files.ts';
import type { ModelDeps } from '../deps.ts';
import type { Endpoint } from '../endpoint.ts';
import type { Grant } from './messages.ts';
import type { MethodName } from './methods.ts';
import { signIn } from './sign-in.ts';

/** What one request needs to be let in. */
export interface Authorization {
  headers: Record<string, string>;
  /** Drops credentials that the server has refused. False where they were new, so that others would do no better. */
  discard(): boolean;
}

export type Authorize = (endpoint: Endpoint, body: Buffer[], signal: AbortSignal) => Promise<Authorization>;

const RENEW_BEFORE_MS = 120_000;

/** Two minutes before the end, or else half way there. */
function renewalTime({ expiresAt = Infinity }: Grant): number {
  return expiresAt - Math.min(RENEW_BEFORE_MS, (expiresAt - Date.now()) / 2);
}

/** Read once: the file often lies in the checkout, and it names files to read and addresses to send them to. */
async function readGoogleCredentials({ env, cwd }: Settings): Promise<object | undefined> {
  const file = env.GOOGLE_APPLICATION_CREDENTIALS?.trim();
  if (!file) return undefined;
  if (file.startsWith('{'))
    throw new UsageError('GOOGLE_APPLICATION_CREDENTIALS must name a file, and not hold the JSON.');
  const text = await readUserFile(path.resolve(cwd, file), 'GOOGLE_APPLICATION_CREDENTIALS');
  // A parser's own message would quote the key.
  const credentials = await parseUserJson(text, file).catch(() => undefined);
  if (isObject(credentials) && credentials.type) return credentials;
  throw new UsageError(`GOOGLE_APPLICATION_CREDENTIALS names ${file}, which is not the JSON of Google credentials.`);
}

function secretsOf({ headers, awsKeys }: Grant): string[] {
  const token = headers?.authorization?.replace(/^Bearer /, '');
  return [token, awsKeys?.secretAccessKey, awsKeys?.sessionToken].flatMap((secret) => secret || []);
}

/** Nothing is asked of anyone before the first request. */
export async function openCredentials(
  method: MethodName,
  settings: Settings,
  { spawn, mask }: ModelDeps,
): Promise<Authorize> {
  const { env } = settings;
  const googleCredentials = method === 'google' ? await readGoogleCredentials(settings) : undefined;
  let held: Grant | undefined;
  let renewAt = 0;
  /** Agents that ask at once share one exchange. */
  let renewing: Promise<Grant> | undefined;

  async function renew({ url }: Endpoint): Promise<Grant> {
    try {
      held = await signIn({ method, env, url: url.href, googleCredentials }, settings, spawn);
      for (const secret of secretsOf(held)) mask?.learn(secret, "the model's credentials");
    } catch (error) {
      // Credentials that are still good outlive a failed renewal.
      if (!held || Date.now() >= (held.expiresAt ?? 0)) throw error;
    } finally {
      renewing = undefined;
    }
    renewAt = renewalTime(held);
    return held;
  }

  async function current(endpoint: Endpoint, signal: AbortSignal): Promise<Grant> {
    signal.throwIfAborted();
    if (held && Date.now() < renewAt) return held;
    renewing ??= renew(endpoint);
    const renewed = renewing;
    await waitFor(renewed, Infinity, signal);
    signal.throwIfAborted();
    return renewed;
  }

  return async (endpoint, body, signal) => {
    const before = held;
    const grant = await current(endpoint, signal);
    const headers = grant.awsKeys
      ? await (await import('./aws-signature.ts')).signForAws(endpoint, body, grant.awsKeys, env)
      : { ...grant.headers };
    // The user's own betas stay.
    const betas = [endpoint.headers['anthropic-beta'], grant.headers?.['anthropic-beta']];
    if (betas.every(Boolean)) headers['anthropic-beta'] = betas.join(',');
    return {
      headers,
      discard(): boolean {
        if (held === grant) held = undefined;
        return grant === before;
      },
    };
  };
}
