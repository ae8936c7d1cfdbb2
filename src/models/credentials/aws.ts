import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { FetchHttpHandler } from '@smithy/fetch-http-handler';
import { awsRegion } from '../providers.ts';
import type { Grant, SignInRequest } from './messages.ts';

/** AWS's usual chain: variables, a profile, a web identity, then the container's or the instance's role. */
export async function signInToAws({ env }: SignInRequest): Promise<Grant> {
  // The default handler knows no proxy.
  const parentClientConfig = { region: awsRegion(env) };
  const provider = defaultProvider({ parentClientConfig, clientConfig: { requestHandler: new FetchHttpHandler() } });
  const { accessKeyId, secretAccessKey, sessionToken, expiration } = await provider();
  return { awsKeys: { accessKeyId, secretAccessKey, sessionToken }, expiresAt: expiration?.getTime() };
}
