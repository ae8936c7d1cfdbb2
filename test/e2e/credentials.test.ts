// Whole runs with no stored key.
import http from 'node:http';
import { expect } from 'vitest';
import { runAction } from '../action/run-action.ts';
import { keylessJob, NO_METADATA, startCloud } from '../models/cloud.ts';
import { listen } from '../models/loopback.ts';
import { test } from '../support/place.ts';
import { bash, say, turns } from '../support/script.ts';

const PROVIDERS = ['anthropic', 'openai', 'bedrock', 'vertex'];

/** `scriptOf` gets the cloud, so that a reply can make the credentials expire. */
async function runKeyless(place, provider, scriptOf, { env, args, argv, ...options } = {}) {
  const cloud = await startCloud((request) => scriptOf(cloud)(request), {
    mayReuse: provider === 'bedrock',
    ...options,
  });
  const variables = { ...keylessJob(provider, cloud.url, place), ...env };
  const run = await place.run(undefined, { env: variables, args, argv }).finally(cloud.close);
  const stored = place.sh('find ~/.boldcreate . -type f -not -path "./.git/*" -exec cat {} +');
  const shown = [run.stdout, run.stderr, stored, ...cloud.model.requests.map(({ raw }) => raw)].join();
  const secrets = [
    ...cloud.issued.map((token) => token.slice(0, 14)),
    ...cloud.exchanges.map(({ identity }) => identity),
  ];
  expect(secrets.filter((secret) => shown.includes(secret))).toEqual([]);
  return { run, cloud };
}

const expiring = (cloud, reply) => () => {
  cloud.expire();
  return reply;
};
const refusals = ({ requests }) => requests.filter(({ isLetIn }) => !isLetIn).length;

test.concurrent.for(PROVIDERS)('%s: credentials are renewed before they expire', async (provider, { place }) => {
  const script = (cloud) => turns(expiring(cloud, { ...bash('env'), delayMs: 2000 }), say('finished'));
  const { run, cloud } = await runKeyless(place, provider, script, { seconds: 3 });
  expect([run.ends(0).stdout, refusals(cloud)]).toEqual(['finished\n', 0]);
  expect(cloud.issued.length).toBeGreaterThan(1);
  expect(cloud.model.requests[1].results[0].text).toContain('AWS_EC2_METADATA_DISABLED');
  expect(run.result().total_cost_usd).toBeGreaterThan(0);
});

test.concurrent.for(['anthropic', 'bedrock'])(
  '%s: credentials that end early are replaced',
  async (provider, { place }) => {
    const script = (cloud) => turns(expiring(cloud, bash('true')), say('finished'));
    const { run, cloud } = await runKeyless(place, provider, script);
    expect([run.ends(0).stdout, refusals(cloud), cloud.issued.length]).toEqual(['finished\n', 1, 2]);
  },
);

test.concurrent('new credentials that are refused end the run, and are not quoted', async ({ place }) => {
  const script = (cloud) => () => ({ status: 401, error: { message: `${'x'.repeat(380)} ${cloud.issued[0]}` } });
  const { run, cloud } = await runKeyless(place, 'anthropic', script);
  expect(run.ends(3).stderr).toContain("Check that the identity from Anthropic's identity federation");
  expect(cloud.exchanges).toHaveLength(1);
});

test.concurrent.for(['anthropic', 'openai', 'vertex'])(
  '%s: a refused exchange ends the run',
  async (provider, { place }) => {
    const { run, cloud } = await runKeyless(place, provider, () => {}, { faults: [400] });
    expect(run.ends(3).stderr).toMatch(/Cannot sign in with .*no rule for \[masked-secret\].*Check [A-Z]+_/);
    expect([cloud.exchanges.length, cloud.requests.length]).toEqual([1, 0]);
  },
);

test.concurrent.for([
  [[], '[]'],
  [['--pass-env', 'AWS_SECRET_ACCESS_KEY'], '[[masked-secret]]'],
])('the AWS keys that sign for Bedrock reach a command only if passed: %j', async ([flags, seen], { place }) => {
  const keys = { AWS_ACCESS_KEY_ID: 'AKIDTEST', AWS_SECRET_ACCESS_KEY: 'w9Jq2xLr7Vb4Tn1Zc8Ky' };
  const env = (url) => ({ ...NO_METADATA, ...keys, ANTHROPIC_BEDROCK_BASE_URL: url });
  const script = turns(bash('echo "[$AWS_SECRET_ACCESS_KEY]"'), say('finished'));
  const run = await place.run(script, { env, args: ['--model', 'bedrock/x', ...flags] });
  expect(run.ends(0).results[0].text.trim()).toBe(seen);
  expect(run.requests[0].headers.authorization).toMatch(
    /^AWS4-HMAC-SHA256 Credential=AKIDTEST\/\d+\/us-east-1\/bedrock\//,
  );
});

test.concurrent('Bedrock with no credentials at all says so', async ({ place }) => {
  const env = (url) => ({ ...NO_METADATA, ANTHROPIC_BEDROCK_BASE_URL: url });
  const run = await place.run(() => say('no'), { env, args: ['--model', 'bedrock/x'] });
  expect(run.ends(3).stderr).toMatch(/Cannot sign in with AWS credentials.*AWS_BEARER_TOKEN_BEDROCK/);
});

test.concurrent("the fallback shares an exchange of GitLab's token, which no command gets", async ({ place }) => {
  const env = { ANTHROPIC_IDENTITY_TOKEN: 'a-token-of-gitlab-5c1e9b' };
  const down = { status: 529, headers: { 'retry-after': '3600' } };
  const work = turns(bash('echo "[$ANTHROPIC_IDENTITY_TOKEN]"'), say('finished'));
  const script = () => (request) => (request.body.model.includes('haiku') ? work(request) : down);
  const { run, cloud } = await runKeyless(place, 'anthropic', script, { env, args: ['--fallback-model', 'haiku'] });
  expect([run.ends(0).stdout, cloud.exchanges.length]).toEqual(['finished\n', 1]);
  expect(cloud.model.requests.at(-1).results[0].text).toContain('[]');
});

test.concurrent('each job of a batch has an identity token of its own', async ({ place }) => {
  place.write('jobs.yml', 'jobs:\n  - name: look\n    each: [a, b]\n    prompt: Look at {{item}}.\n');
  place.sh('git add -A; git commit -qm start');
  const { run, cloud } = await runKeyless(place, 'anthropic', () => () => say('fine'), { argv: ['batch', 'jobs.yml'] });
  expect(run.code, run.stderr).toBe(0);
  expect(new Set(cloud.exchanges.map(({ identity }) => identity)).size).toBe(2);
});

test.concurrent('the Action signs in from its inputs', async ({ place }) => {
  const cloud = await startCloud(() => say('finished'));
  const {
    OPENAI_IDENTITY_PROVIDER_ID: provider,
    OPENAI_SERVICE_ACCOUNT_ID: account,
    ...env
  } = keylessJob('openai', cloud.url, place);
  const inputs = {
    'anthropic-api-key': '',
    'openai-identity-provider-id': provider,
    'openai-service-account-id': account,
  };
  const run = await runAction(place, undefined, inputs, { env }).finally(cloud.close);
  expect(run.outputs, run.stderr).toMatchObject({ status: 'success', result: 'finished' });
  expect(cloud.exchanges).toMatchObject([{ body: { identity_provider_id: provider, service_account_id: account } }]);
});

test.concurrent("a command cannot redirect a renewal by changing Google's file", async ({ place }) => {
  const change = bash('sed -i s,/google/token,/elsewhere, ../google.json');
  const { run, cloud } = await runKeyless(place, 'vertex', (each) => turns(expiring(each, change), say('finished')));
  expect([run.ends(0).stdout, place.read('../google.json').includes('/elsewhere')]).toEqual(['finished\n', true]);
  expect(cloud.exchanges.map(({ url }) => url)).toEqual(['/google/token', '/google/token']);
});

test.concurrent.for(['anthropic', 'bedrock'])('%s: doctor signs in through a proxy', async (provider, { place }) => {
  const passed = [];
  const proxy = await listen((incoming, outgoing) => {
    passed.push(new URL(incoming.url).pathname);
    const onward = http.request(incoming.url, { method: incoming.method, headers: incoming.headers });
    incoming.pipe(onward).on('response', (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)));
  });
  const options = { argv: ['doctor'], env: { HTTP_PROXY: proxy.url } };
  const { run, cloud } = await runKeyless(place, provider, () => () => say('ok'), options).finally(proxy.close);
  expect(run.stdout).toMatch(/ok +key +It signs in with .*\nok +model/);
  expect(passed).toContain(cloud.exchanges[0].url);
});
