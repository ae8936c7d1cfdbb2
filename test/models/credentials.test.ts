// What we send to sign in and to ask, against what each maker's own SDK sends to the same server.
import { getAuthHeaders } from '@anthropic-ai/bedrock-sdk/core/aws-auth';
import Anthropic from '@anthropic-ai/sdk';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import fc from 'fast-check';
import { GoogleAuth } from 'google-auth-library';
import OpenAI from 'openai';
import { afterEach, expect, onTestFinished, vi } from 'vitest';
import { signForAws } from '../../src/models/credentials/aws-signature.ts';
import { endpointOf } from '../../src/models/endpoint.ts';
import { openModel } from '../../src/models/open-model.ts';
import { test } from '../support/place.ts';
import { say } from '../support/script.ts';
import { spawn } from '../support/spawn.ts';
import { claimsOf, identityFor, keylessJob, NO_METADATA, startCloud } from './cloud.ts';
import { open, PROMPT } from './loopback.ts';

const QUESTION = {
  model: 'claude-haiku-4-5@20251001',
  max_tokens: 9,
  stream: true,
  messages: [{ role: 'user', content: 'hi' }],
};

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

async function signedIn(place, provider, more = {}, options = {}) {
  const cloud = await startCloud(() => say('hi'), { mayReuse: true, ...options });
  onTestFinished(cloud.close);
  const env = { ...place.cleanEnv, ...keylessJob(provider, cloud.url, place), ...more };
  const settings = { model: env.BOLDCREATE_MODEL, env, cwd: place.cwd, streamTimeout: 60_000 };
  const model = await openModel(settings, { note() {}, spawn });
  const ask = () => model.reply({ system: '', tools: [], history: [PROMPT], signal: new AbortController().signal });
  await Promise.all([ask(), ask()]);
  // The SDKs read the process's variables.
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value || undefined);
  return { cloud, env, ask, identity: cloud.exchanges[0]?.identity };
}

/** Ours came first, and the SDK's last. */
function expectSame(list, pick) {
  expect(list.length).toBeGreaterThan(1);
  expect(pick(list[0])).toEqual(pick(list.at(-1)));
}
const exchangeOf = ({ url, body, headers }) => [url, body, headers['anthropic-beta'], headers['content-type']];
const requestOf = ({ url, headers, isLetIn }) => [url, isLetIn, headers['anthropic-beta'], headers['x-api-key']];

test("Anthropic's federation", async ({ place }) => {
  const { cloud, identity } = await signedIn(place, 'anthropic');
  expect([cloud.exchanges.length, claimsOf(identity).aud]).toEqual([1, 'https://api.anthropic.com']);
  vi.stubEnv('ANTHROPIC_IDENTITY_TOKEN', identity);
  await new Anthropic().messages.create(QUESTION);
  expectSame(cloud.exchanges, exchangeOf);
  expectSame(cloud.requests, requestOf);
});

test("OpenAI's federation", async ({ place }) => {
  const { cloud, identity } = await signedIn(place, 'openai');
  expect(claimsOf(identity).aud).toBe('https://api.openai.com/v1');
  const provider = { tokenType: 'jwt', getToken: async () => identity };
  const client = new OpenAI({
    workloadIdentity: { identityProviderId: 'idp_1', serviceAccountId: 'sa_1', provider },
    fetch: (url, init) => fetch(cloud.url + new URL(url).pathname, init),
  });
  await client.responses.create({ ...JSON.parse(cloud.requests[0].raw) });
  expectSame(cloud.exchanges, exchangeOf);
  expectSame(cloud.requests, requestOf);
});

test('Vertex', async ({ place }) => {
  const { cloud, env } = await signedIn(place, 'vertex');
  const credentials = JSON.parse(place.read('../google.json').slice(1));
  const scopes = 'https://www.googleapis.com/auth/cloud-platform';
  const googleAuth = new GoogleAuth({ credentials, scopes, projectId: env.ANTHROPIC_VERTEX_PROJECT_ID });
  await new AnthropicVertex({ googleAuth }).messages.create(QUESTION);
  expectSame(cloud.exchanges, ({ url, body }) => [url, { ...body, subject_token: claimsOf(body.subject_token).aud }]);
  expectSame(cloud.requests, ({ url, isLetIn, headers, raw }) => {
    const { model, anthropic_version } = JSON.parse(raw);
    return [url, isLetIn, headers['anthropic-version'], model, typeof anthropic_version];
  });
});

test.each(['global', 'eu', 'us', 'europe-west1'])("Vertex's host for %s", (region) => {
  const { baseURL } = new AnthropicVertex({ region, projectId: 'p', authClient: {} });
  const { url } = endpointOf({ provider: 'vertex', id: 'm' }, { CLOUD_ML_REGION: region, GOOGLE_CLOUD_PROJECT: 'p' });
  expect(url.href).toBe(`${baseURL}/projects/p/locations/${region}/publishers/anthropic/models/m:streamRawPredict`);
});

/** How Anthropic's Bedrock SDK signs the same request, at the same second. */
async function signatureOfSdk(url, { headers, raw }, keys, regionName, serviceName = 'bedrock') {
  const now = new Date(headers['x-amz-date'].replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:'));
  vi.useFakeTimers({ now, toFake: ['Date'] });
  const request = {
    method: 'POST',
    body: raw,
    headers: { 'content-type': 'application/json', 'anthropic-version': '2023-06-01' },
  };
  const awsKeys = { awsAccessKey: keys[0], awsSecretAccessKey: keys[1], awsSessionToken: keys[2] };
  return (await getAuthHeaders(request, { url, regionName, serviceName, ...awsKeys })).authorization;
}

test('Bedrock, with a role that a web identity assumes', async ({ place }) => {
  const { cloud } = await signedIn(place, 'bedrock');
  const [[request], [token]] = [cloud.requests, cloud.issued];
  expect(request.url).toBe('/anthropic/v1/messages');
  const keys = ['ASIATEST', `secret-of-${token}`, token];
  expect(request.headers.authorization).toBe(await signatureOfSdk(cloud.url + request.url, request, keys, 'eu-west-1'));
});

test('any request to Bedrock is signed as the SDK signs it, for the service and region of its host', async () => {
  const host = fc.constantFrom(
    ['bedrock-runtime.us-gov-west-1.amazonaws.com', 'us-gov-west-1', 'bedrock'],
    ['bedrock-mantle.eu-north-1.api.aws', 'eu-north-1', 'bedrock-mantle'],
    ['gateway.test:8443/a%20b', 'us-east-1', 'bedrock'],
  );
  const check = async ([base, region, service], parts, sessionToken) => {
    const ANTHROPIC_BEDROCK_BASE_URL = `https://${base}`;
    const endpoint = endpointOf({ provider: 'bedrock', id: 'm' }, { ANTHROPIC_BEDROCK_BASE_URL });
    const keys = { accessKeyId: 'AKIDEXAMPLE', secretAccessKey: 'se/cr+et', sessionToken };
    const headers = await signForAws(
      endpoint,
      parts.map((part) => Buffer.from(part)),
      keys,
      {},
    );
    const request = { headers, raw: parts.join('') };
    expect(headers.authorization).toBe(
      await signatureOfSdk(endpoint.url.href, request, Object.values(keys), region, service),
    );
  };
  const parts = fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1 });
  await fc.assert(fc.asyncProperty(host, parts, fc.constantFrom(undefined, 'session'), check), {
    seed: 3,
    numRuns: 30,
  });
});

test('a token that cannot be renewed is used to its end, and the error says why', async ({ place }) => {
  const more = { ANTHROPIC_IDENTITY_TOKEN: `${identityFor('gitlab')}\r\n` };
  const { cloud, ask, identity } = await signedIn(place, 'anthropic', more, { mayReuse: false, seconds: 600 });
  expect(identity).toBe(identityFor('gitlab'));
  vi.useFakeTimers({ now: Date.now() + 500_000, toFake: ['Date'] });
  await ask();
  await ask();
  expect(cloud.exchanges).toHaveLength(2);
  vi.setSystemTime(Date.now() + 101_000);
  await expect(ask()).rejects.toThrow(/jti_reused.*ANTHROPIC_IDENTITY_TOKEN cannot be renewed/);
});

test('a token file is read afresh, and an exchange that fails in passing is tried again', async ({ place }) => {
  place.write('token', `\uFEFF${identityFor('first')}\r\n`);
  const { cloud, ask } = await signedIn(place, 'openai', { OPENAI_IDENTITY_TOKEN_FILE: 'token' }, { faults: [0, 503] });
  place.write('token', identityFor('second'));
  cloud.expire();
  await ask();
  expect(cloud.exchanges.map(({ identity }) => identity)).toEqual(
    ['first', 'second', 'second'].map((aud) => identityFor(aud)),
  );
});

test('a token file that is missing is a usage error', async ({ place }) => {
  const { ending } = await signedIn(place, 'anthropic', { ANTHROPIC_IDENTITY_TOKEN_FILE: 'none' }).catch(
    (error) => error,
  );
  expect(ending).toEqual({ status: 'usage_error', reason: expect.stringMatching(/IDENTITY_TOKEN_FILE.*no such file/) });
});

const RULE = { ANTHROPIC_FEDERATION_RULE_ID: 'r', ANTHROPIC_ORGANIZATION_ID: 'o' };
const VERTEX = { CLOUD_ML_REGION: 'eu', GOOGLE_CLOUD_PROJECT: 'p' };

test.each([
  [undefined, { ANTHROPIC_FEDERATION_RULE_ID: 'r' }, /also needs ANTHROPIC_ORGANIZATION_ID/],
  [undefined, RULE, /id-token: write.*ANTHROPIC_IDENTITY_TOKEN/],
  ['vertex', {}, /needs CLOUD_ML_REGION/],
  ['vertex', { CLOUD_ML_REGION: 'eu' }, /needs ANTHROPIC_VERTEX_PROJECT_ID/],
  ['vertex', { ...VERTEX, GOOGLE_APPLICATION_CREDENTIALS: 'none.json' }, /GOOGLE_APPLICATION_CREDENTIALS.*none.json/],
  ['vertex', { ...VERTEX, GOOGLE_APPLICATION_CREDENTIALS: '{"private_key"' }, /must name a file/],
  ['bedrock/x', { AWS_REGION: 'h.test/' }, /AWS_REGION must be one name/],
  ['bedrock/sonnet', {}, /ANTHROPIC_DEFAULT_SONNET_MODEL/],
])('%s with %j is a usage error', async (model, env, reason) => {
  const { ending } = await open({ model, cwd: '/', env: { ...NO_METADATA, ...env } }).catch((error) => error);
  expect(ending).toEqual({ status: 'usage_error', reason: expect.stringMatching(reason) });
});

test('a key stands above federation', () => {
  expect(endpointOf({ provider: 'anthropic' }, { ...RULE, ANTHROPIC_API_KEY: 'k' }).signIn).toBeUndefined();
});
