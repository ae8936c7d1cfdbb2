import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { plainText } from '../../src/text/defuse.ts';
import { BIN, KEY, test } from '../support/place.ts';
import { bash, call, say, turns } from '../support/script.ts';
import { githubToken, privateKey, random } from '../support/secrets.ts';

const SECRETS = { variable: 'Qv7Zk2Xw9Jm4Tb6Rn8Yc', file: 'Hd3Lp5Gs1Fu0Ne7Wa2Ki', git: 'Mo8Bx4Cz6Vy1Sr9Dq3Et' };

test('no part of a planted secret is in a request, a stream or an exported file', async ({ place }) => {
  place.write('.env.local', `DB_URL="postgres://app:${SECRETS.file}@db/app"\r\n`);
  place.sh(`git remote add origin https://me:${SECRETS.git}@example.com/a.git`);
  const pad = (count) => `head -c ${count} /dev/zero | tr '\\0' .`;
  const script = turns(
    bash('env; cat .env.local .git/config; echo "copy:${COPY:-gone}"'),
    bash('printf %s "${MY_TOKEN:0:9}"; sleep 0.1; echo "${MY_TOKEN:9}"'),
    // Across the cut of a long success, both cuts of a failure, and the chunks in which a log is copied.
    bash(`${pad(1990)}; printf %s $MY_TOKEN; ${pad(96_284)}; printf %s $MY_TOKEN; ${pad(294_892)}; echo $MY_TOKEN`),
    bash('for _ in $(seq 2000); do printf %s. $MY_TOKEN; done | tee many; exit 3'),
    call('Read', { file_path: 'many' }),
    call('Grep', { pattern: '.', path: 'many' }),
    call('Edit', { file_path: '.env.local', old_string: 'app:[masked-secret]@db', new_string: 'db' }),
    say(`They are ${Object.values(SECRETS)} and ${KEY}.`),
  );
  const run = await place.run(script, {
    env: { MY_TOKEN: SECRETS.variable, COPY: `Bearer ${KEY}` },
    args: ['--verbose', '--output-format', 'stream-json', '--output-dir', '../out'],
  });
  const exported = fs
    .readdirSync(place.at('../out'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => place.read(path.join(entry.parentPath, entry.name)));
  const all = [...run.ends(0).requests.map(({ raw }) => raw), run.stdout, run.stderr, ...exported].join('\n');
  expect(exported.length).toBeGreaterThan(4);
  expect(run.results[0].text).toContain('copy:gone');
  expect(run.results.at(-1).text).toContain('choose text without it');
  const ends = [...Object.values(SECRETS), KEY].flatMap((secret) => [secret.slice(0, 6), secret.slice(-6)]);
  expect(ends.filter((end) => all.includes(end))).toEqual([]);
});

test('a secret that colour codes split is masked, also by a later inspect', async ({ place }) => {
  const script = turns(
    bash('env | grep --color=always Qv7; echo $MY_TOKEN | grep --color=always .; exit 1'),
    say('ok'),
  );
  const run = await place.run(script, {
    env: { MY_TOKEN: SECRETS.variable },
    args: ['--verbose', '--output-dir', '../out'],
  });
  const later = place.sh(`${BIN} inspect ${run.id} --verbose --output-dir ../later`);
  const files = place.sh('find ../out ../later -type f -exec cat {} +');
  for (const text of [run.ends(0).results[0].text, run.stderr, later, files]) {
    expect(plainText(text)).toContain('MY_TOKEN=[masked-secret]');
    expect(plainText(text)).not.toContain(SECRETS.variable.slice(-6));
  }
});

const allOf = (place, run) =>
  [...run.requests.map(({ raw }) => raw), run.stdout, run.stderr, place.sh('find ../out -type f -exec cat {} +')].join(
    '\n',
  );
const PATCHED = ['--patch', '../changes.patch', '--output-dir', '../out'];

test('a usage error is masked, for a variable and for an env file', async ({ place }) => {
  place.write('../ci.conf', `OTHER_PASS=${SECRETS.file}\n`);
  const args = [
    '--dotenv',
    '../ci.conf',
    '--max-turns',
    `${SECRETS.variable} ${SECRETS.file}`,
    '--output-dir',
    '../out',
  ];
  const run = await place.run(turns(say('ok')), { env: { GH_PAT: SECRETS.variable }, args });
  expect(run.ends(2).stderr).toContain('"[masked-secret] [masked-secret]"');
  expect(allOf(place, run)).not.toMatch(new RegExp(`${SECRETS.variable}|${SECRETS.file}`));
});

test("no process of the runner's shows the model key in /proc", async ({ place }) => {
  const script = turns(
    bash('for pid in $PPID $(pgrep -P $PPID); do cat /proc/$pid/environ; done >../seen; true'),
    say('ok'),
  );
  (await place.run(script, { env: { COPY: `Bearer ${KEY}`, PLAIN: 'still-here' } })).ends(0);
  expect(place.read('../seen')).toContain('PLAIN=still-here');
  expect(place.read('../seen')).not.toContain(KEY);
});

test('a secret that the run made is masked at once and by a later inspect, and withholds the patch', async ({
  place,
}) => {
  place.write('../made', random(1));
  const script = turns(bash('mkdir api; echo "SESSION_SECRET=$(cat ../made)" | tee api/.env; seq 9000'), say('ok'));
  const run = await place.run(script, { args: PATCHED });
  expect(run.ends(1).result().reason).toContain('SESSION_SECRET in api/.env');
  place.sh(`rm -r api; ${BIN} inspect ${run.id} --output-dir ../out/later || true`);
  expect(place.read('../out/later/tasks/task-1.log')).toContain('SESSION_SECRET=[masked-secret]');
  expect(allOf(place, run)).not.toContain(random(1));
  expect(place.exists('../changes.patch')).toBe(false);
});

test('sample keys that were committed withhold no patch, but one that the agent commits does', async ({ place }) => {
  place.write('sample.pem', privateKey());
  place.write('a.test.js', `one\n${githubToken(1)}\n`);
  place.sh('git add -A; git commit -qm one');
  const change = bash('sed -i s/^one/two/ a.test.js; mv sample.pem moved.pem');
  (await place.run(turns(change, say('ok')), { args: PATCHED })).ends(0);
  expect(place.read('../changes.patch')).toContain('+two');

  const write = call('Write', { file_path: 'b.js', content: githubToken(2) });
  const run = await place.run(turns(write, bash('git add -A; git commit -qm two'), say('ok')), { args: PATCHED });
  expect(run.ends(1).result().reason).toContain('a token (github)');
  expect(place.read('b.js')).toBe(githubToken(2));
  expect(allOf(place, run)).not.toContain(githubToken(2));
});

test.for([
  ['git-crypt', 'base64', 1],
  ['custom', 'base64', 1],
  ['custom', 'sed s/one/1/', 0],
])('a file behind the filter %s, which runs %s, gives exit %s', async ([name, clean, code], { place }) => {
  place.write('.gitattributes', `prod.yml filter=${name}\n`);
  place.write('prod.yml', `port: one\na: b\nc: d\nbilling: ${SECRETS.file}\n`);
  place.sh(`git config filter.${name}.clean '${clean}'; git add -A; git commit -qm one`);
  const run = await place.run(turns(bash('sed -i s/one/two/ prod.yml; rm .gitattributes'), say('ok')), {
    args: PATCHED,
  });
  expect(run.ends(code).result().reason.includes('encrypted: prod.yml')).toBe(code === 1);
  expect(allOf(place, run).includes(SECRETS.file)).toBe(code === 0);
});

test('a structured answer that a mask alters fails the run, and names the variable', async ({ place }) => {
  const script = turns(call('StructuredOutput', { name: SECRETS.variable }), say('ok'));
  const args = ['--json-schema', '{"type":"object"}', '--output-dir', '../out'];
  const run = await place.run(script, { env: { GH_PAT: SECRETS.variable }, args });
  expect(run.ends(1).result().reason).toContain('GH_PAT');
  expect(allOf(place, run)).not.toContain(SECRETS.variable);
});
