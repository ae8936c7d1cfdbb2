import { expect } from 'vitest';
import { findSecrets } from '../../src/safety/secrets.ts';
import { MASK } from '../../src/text/mask.ts';
import { test } from '../support/place.ts';
import { keyLines, privateKey, random } from '../support/secrets.ts';
import { settingsOf } from './setup.ts';

const VALUE = 'abcdef0123456789';

test.for([
  ['CRLF and a BOM', `\ufeffA_KEY=${VALUE}\r\n`],
  ['UTF-16', Buffer.from(`\ufeffA_KEY=${VALUE}\r\n`, 'utf16le')],
  ['lower case and quotes', `\n\nexport a_token = "${VALUE}" # note`],
  ['half a million blank lines', `${'\n'.repeat(500_000)}!\nA_KEY=${VALUE}`],
  ['damage', Buffer.from(`\xff\0"\nA_KEY=${VALUE}`, 'latin1')],
])('an env file with %s is read, beside a FIFO and a huge one', async ([, content], { place }) => {
  place.write('.env', content);
  place.sh('mkfifo .env.pipe; truncate -s 8G .env.huge; mkdir .env.d');
  expect((await findSecrets(settingsOf(place))).mask.hide(VALUE)).toBe(MASK);
});

test("a checkout action's header is masked, encoded and not", async ({ place }) => {
  const header = btoa(`x-access-token:${VALUE}`);
  place.write('../credentials', `[http]\n\textraheader = AUTHORIZATION: basic ${header}\n`);
  place.sh(`git config include.path ${place.root}/credentials`);
  expect((await findSecrets(settingsOf(place))).mask.hide(`${header} ${VALUE}`)).toBe(`${MASK} ${MASK}`);
});

test('commands get no model key, and listed ones no secret', async ({ place }) => {
  const env = {
    OPENAI_API_KEY: 'sk-12345678',
    COPY: 'x sk-12345678',
    A_TOKEN: VALUE,
    ALIAS: VALUE,
    PIN_PASSWORD: '1',
    A: 'b',
  };
  const { commandEnv, listedEnv } = await findSecrets(settingsOf(place, { env }));
  expect(Object.keys(commandEnv)).toEqual(['A_TOKEN', 'ALIAS', 'PIN_PASSWORD', 'A']);
  expect(Object.keys(env).filter((name) => name in listedEnv)).toEqual(['A']);
});

const maskOf = async (place, env = {}) =>
  (await findSecrets(settingsOf(place, { env: { ...place.cleanEnv, ...env } }))).mask;
const shownOf = (mask, values) => values.filter((value) => mask.hide(value) !== MASK);

test('a secret word anywhere in a name counts, from 8 characters', async ({ place }) => {
  const names = `GH_PAT DB_PASS MYSQL_PWD SECRET_KEY_BASE API_KEY_PROD GPG_PASSPHRASE PGPASSWORD NEXUS_PSW LDAP_PASSWD
    npm_config__auth TF_VAR_dbPassword APIKEY2 CI_JOB_JWT SENTRY_DSN CHAT_WEBHOOK DEPLOY_CREDENTIALS VAULT_SECRET_ID`;
  const env = Object.fromEntries(names.split(/\s+/).map((name) => [name, random(name, name.endsWith('ID') ? 32 : 8)]));
  const words = { SMTP_PASSWORD: 'correct-horse-battery', AWS_SECRET: `/${random(1, 39)}` };
  expect(shownOf(await maskOf(place, { ...env, ...words }), Object.values({ ...env, ...words }))).toEqual([]);
});

test('each secret field of a value counts by itself, and the others stay readable', async ({ place }) => {
  const [s, key] = [(seed) => random(seed, 26), privateKey()];
  const mask = await maskOf(place, {
    LOGIN: JSON.stringify({ project: 'billing-prod', nested: [{ clientSecret: s(1) }], private_key: key }, null, 2),
    PACKED: btoa(JSON.stringify({ password: s(2) })),
    DB: `Server=billing-prod;Pwd={${s(3)};x};`,
    QUEUE: `amqp://app:${s(4)}%2F@billing-prod/?token=${s(5)}`,
    JAVA_OPTS: `-Xmx1g -Ddb.password=${s(6)} -Dname=billing-prod`,
    API_KEYS: `${s(7)},${s(8)}`,
    CHAT_WEBHOOK_URL: `https://billing-prod/hooks/${s(9)}`,
    DOCKER_AUTH_CONFIG: JSON.stringify({ auths: { registry: { auth: btoa(`me:${s(10)}`) } } }),
  });
  const secrets = [...[1, 2, 5, 6, 7, 8, 9, 10].map(s), `${s(3)};x`, `${s(4)}/`, keyLines(key)[2]];
  expect(shownOf(mask, secrets)).toEqual([]);
  expect(mask.hide('"project": "billing-prod",')).toBe('"project": "billing-prod",');
});

test('what is no secret stays readable', async ({ place }) => {
  place.write('invoice-worker/a.txt', 'we use you-will-never-guess\n');
  place.sh('git add -A; git commit -qm one');
  const env = {
    ...{ CACHE_KEY: 'dependencies', SONAR_PROJECT_KEY: 'payments-service', AUTH_PROVIDER: 'keycloak' },
    ...{ APP_KEY: 'invoice-worker', SECRET_KEY: 'you-will-never-guess', GIT_AUTHOR_NAME: 'Alexandra' },
    ...{ SSH_KEY: '/run/keys/deploy', TLS_KEY: 'certs/server.key', SSH_AUTH_SOCK: '/tmp/ssh-Xk9mQ2vL/agent.1' },
    ...{ TOKEN_EXPIRY: '86400000', DB_PASSWORD: 'postgres', API_KEY: 'your-api-key-here', A_TOKEN: '<the token>' },
    ...{ AUTH_URL: 'https://login.internal/oauth/token', PWD: random(1), COMPASS_MONKEY: random(2) },
  };
  const text = Object.values(env).join('\n');
  expect((await maskOf(place, env)).hide(text)).toBe(text);
});

test('credential files count at any depth, in the home, and where a variable points', async ({ place }) => {
  const files = {
    'a/b/c/.env.production': 'SALT=%',
    'a/.env': 'A=1\n# OLD_PASS=%',
    '.npmrc': '//localhost:4873/:_authToken=%',
    '.pypirc': '[pypi]\r\npassword = %\r\n',
    '.netrc': 'machine a login b password %',
    'infra/prod.auto.tfvars': 'db_password = "%" # rotated',
    'gha-creds-1a2b.json': '{"credential_source":{"headers":{"Authorization":"Bearer %"}}}',
    'config/master.key': '%\n',
    '../home/.aws/credentials': '[default]\naws_session_token = %',
    '../home/.m2/settings.xml': '<server><password>%</password></server>',
    '../home/.pgpass': 'db:5432:*:app:%',
    '../home/.git-credentials': 'https://me:%@git.internal',
    '../mounted': '%',
  };
  for (const [file, text] of Object.entries(files)) place.write(file, text.replace('%', random(file)));
  place.write('.env.example', `A_KEY=${VALUE}`);
  const mask = await maskOf(place, { DB_PASSWORD_FILE: place.at('../mounted') });
  expect(Object.keys(files).filter((file) => mask.hide(random(file)) !== MASK)).toEqual([]);
  expect(mask.hide(VALUE)).toBe(VALUE);
});

test('a refresh finds files that are far off, new or changed', async ({ place }) => {
  place.write('a/b/.env', `A_KEY=${random(1)}`);
  place.write('.env', 'A=1');
  const { mask, refreshSecrets } = await findSecrets(settingsOf(place), [], { mostFolders: 1 });
  place.write('c/.env', `A_KEY=${random(2)}`);
  place.write('.env', `A_KEY=${random(3)}`);
  const secrets = [1, 2, 3].map((seed) => random(seed));
  expect(shownOf(mask, secrets)).toEqual(secrets);
  await refreshSecrets();
  expect(shownOf(mask, secrets)).toEqual([]);
});

test('an identity token reaches a command only with --pass-env', async ({ place }) => {
  const env = { ACTIONS_ID_TOKEN_REQUEST_URL: 'u', ACTIONS_ID_TOKEN_REQUEST_TOKEN: 't', VAULT_ID_TOKEN: 'v', A: 'b' };
  const { commandEnv } = await findSecrets(settingsOf(place, { env, passEnv: ['VAULT_ID_TOKEN'] }));
  expect(Object.keys(commandEnv)).toEqual(['VAULT_ID_TOKEN', 'A']);
});
