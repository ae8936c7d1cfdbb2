import { GoogleAuth } from 'google-auth-library';
import { vertexProject } from '../providers.ts';
import type { Grant, SignInRequest } from './messages.ts';

/** Application default credentials: the file that a variable names, gcloud's own, then the machine's service account. */
export async function signInToGoogle({ env, googleCredentials }: SignInRequest): Promise<Grant> {
  const client = await new GoogleAuth({
    scopes: 'https://www.googleapis.com/auth/cloud-platform',
    // Without it, the library would search for one.
    projectId: vertexProject(env),
    credentials: googleCredentials,
  }).getClient();
  const headers = Object.fromEntries(await client.getRequestHeaders());
  return { headers, expiresAt: client.credentials.expiry_date ?? undefined };
}
