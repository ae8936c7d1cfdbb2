// One loopback server in the part of GitHub, the four issuers of credentials, and a model that wants them.
import { text as readText } from 'node:stream/consumers';
import { startScriptedModel } from '../support/scripted-model.ts';
import { listen } from './loopback.ts';

const REQUEST_TOKEN = 'github-request-3f9a1c7e5b';
/** Without these, the libraries would go on to ask the machine's metadata server. */
export const NO_METADATA = { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' };

const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
export const identityFor = (aud, jti = 0) => `${encode({ alg: 'RS256' })}.${encode({ aud, jti })}.c2lnbmF0dXJl`;
export const claimsOf = (jwt) => JSON.parse(Buffer.from(jwt.split('.')[1], 'base64url').toString());

const stsReply = (token, seconds) =>
  `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>ASIATEST</AccessKeyId>
  <SecretAccessKey>secret-of-${token}</SecretAccessKey><SessionToken>${token}</SessionToken>
  <Expiration>${new Date(Date.now() + seconds * 1000).toISOString()}</Expiration>
  </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;

/**
 * An identity token works once, unless `mayReuse`. A credential is said to last `seconds`, and works until `expire()`.
 * `faults` are the statuses of the first exchanges. Every refusal quotes what it refuses.
 */
export async function startCloud(script, { seconds = 3600, mayReuse = false, faults = [] } = {}) {
  const model = await startScriptedModel(script);
  const [exchanges, requests, issued] = [[], [], []];
  const [used, valid] = [new Set(), new Set()];
  let identities = 0;

  function exchange({ url, headers, raw }) {
    const body = raw.startsWith('{') ? JSON.parse(raw) : Object.fromEntries(new URLSearchParams(raw));
    const identity = body.assertion ?? body.subject_token ?? body.WebIdentityToken;
    const fault = faults[exchanges.length];
    exchanges.push({ url, headers, body, identity });
    if (fault) return [fault, { error: 'refused', error_description: `no rule for ${identity}` }];
    if (used.has(identity) && !mayReuse) return [401, { error: 'jti_reused' }];
    const token = `granted-${crypto.randomUUID()}`;
    used.add(identity);
    valid.add(token);
    issued.push(token);
    if (body.WebIdentityToken) return [200, stsReply(token, seconds)];
    return [200, { access_token: token, token_type: 'Bearer', expires_in: seconds }];
  }

  async function answer({ url, headers, raw }) {
    const token = headers['x-amz-security-token'] ?? headers.authorization?.replace('Bearer ', '');
    requests.push({ url, headers, raw, token, isLetIn: valid.has(token) });
    const message = `The security token ${token} has expired.`;
    if (!valid.has(token)) return [headers['x-amz-date'] ? 403 : 401, { error: { message } }];
    const path = url.endsWith('/responses') ? url : '/v1/messages';
    const response = await fetch(model.url + path, { method: 'POST', body: raw });
    return [response.status, await response.text(), response.headers.get('retry-after')];
  }

  function route(request) {
    const { pathname, searchParams } = new URL(request.url, 'http://host');
    if (pathname !== '/github')
      return /\/(messages|responses)$|Predict$/.test(pathname) ? answer(request) : exchange(request);
    if (request.headers.authorization !== `Bearer ${REQUEST_TOKEN}` || !searchParams.has('api-version'))
      return [403, {}];
    return [200, { value: identityFor(searchParams.get('audience'), ++identities) }];
  }

  const server = await listen(async (incoming, outgoing) => {
    const [status, body, wait] = await route({
      url: incoming.url,
      headers: incoming.headers,
      raw: await readText(incoming),
    });
    if (wait) outgoing.setHeader('retry-after', wait);
    const isJson = typeof body !== 'string';
    outgoing.writeHead(status, { 'content-type': isJson ? 'application/json' : 'text/event-stream' });
    outgoing.end(isJson ? JSON.stringify(body) : body);
  });
  return {
    ...{ url: server.url, exchanges, requests, issued, model },
    expire: () => valid.clear(),
    close: () => [server.close(), model.close()],
  };
}

/** For each provider: the variables of a job that has no key. The files that they name are written in `place`. */
export function keylessJob(provider, url, place) {
  const github = {
    ACTIONS_ID_TOKEN_REQUEST_URL: `${url}/github?api-version=2`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: REQUEST_TOKEN,
  };
  // As google-github-actions/auth writes it, but saved on Windows.
  const google = {
    type: 'external_account',
    audience: '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/github',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${url}/google/token`,
    credential_source: {
      url: `${github.ACTIONS_ID_TOKEN_REQUEST_URL}&audience=google`,
      headers: { Authorization: `Bearer ${REQUEST_TOKEN}` },
      format: { type: 'json', subject_token_field_name: 'value' },
    },
  };
  place.write('../google.json', `\uFEFF${JSON.stringify(google, null, 2).replaceAll('\n', '\r\n')}`);
  place.write('../identity.jwt', identityFor('sts.amazonaws.com'));
  const variables = {
    anthropic: {
      ...github,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_FEDERATION_RULE_ID: 'fdrl_1',
      ANTHROPIC_ORGANIZATION_ID: 'org-1',
      ANTHROPIC_SERVICE_ACCOUNT_ID: 'svac_1',
      ANTHROPIC_WORKSPACE_ID: 'wrkspc_1',
    },
    openai: {
      ...github,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_TOKEN_URL: `${url}/oauth/token`,
      OPENAI_IDENTITY_PROVIDER_ID: 'idp_1',
      OPENAI_SERVICE_ACCOUNT_ID: 'sa_1',
    },
    bedrock: {
      BOLDCREATE_MODEL: 'bedrock/global.anthropic.claude-opus-5-6',
      ANTHROPIC_BEDROCK_BASE_URL: url,
      AWS_REGION: 'eu-west-1',
      AWS_ENDPOINT_URL_STS: `${url}/sts`,
      AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/ci',
      AWS_WEB_IDENTITY_TOKEN_FILE: place.at('../identity.jwt'),
    },
    vertex: {
      BOLDCREATE_MODEL: 'vertex/claude-haiku-4-5@20251001',
      ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
      ANTHROPIC_VERTEX_PROJECT_ID: 'our-project',
      CLOUD_ML_REGION: 'us-east5',
      GOOGLE_APPLICATION_CREDENTIALS: place.at('../google.json'),
    },
  };
  return { ...NO_METADATA, ANTHROPIC_API_KEY: '', ...variables[provider] };
}
