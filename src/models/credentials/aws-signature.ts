import { Sha256 } from '@smithy/core/checksum';
import { SignatureV4 } from '@smithy/signature-v4';
import type { Environment } from '../../settings/settings.ts';
import type { Endpoint } from '../endpoint.ts';
import { awsRegion } from '../providers.ts';
import type { AwsKeys } from './messages.ts';

/** The headers that sign one request to Bedrock. */
export async function signForAws(
  { url, headers }: Pick<Endpoint, 'url' | 'headers'>,
  body: Buffer[],
  credentials: AwsKeys,
  env: Environment,
): Promise<Record<string, string>> {
  // Bedrock's own hosts, private ones too, name their region.
  const region = /(?:^|\.)bedrock-[\w-]+\.([a-z]{2}(?:-[a-z]+)+-\d+)\./.exec(url.hostname)?.[1] ?? awsRegion(env);
  const service = url.hostname.includes('bedrock-mantle') ? 'bedrock-mantle' : 'bedrock';
  const signed = await new SignatureV4({ service, region, credentials, sha256: Sha256 }).sign({
    method: 'POST',
    protocol: url.protocol,
    hostname: url.hostname,
    path: url.pathname,
    query: Object.fromEntries(url.searchParams),
    headers: { ...headers, host: url.host, 'content-type': 'application/json' },
    body: Buffer.concat(body),
  });
  return signed.headers;
}
