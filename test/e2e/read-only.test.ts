import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { atOnce, background, bash, call, say, stop, turns, waitOn } from '../support/script.ts';
import { serve } from '../support/sites.ts';

const TOKEN = 'ghp_0123456789abcdefghij';
const texts = (run) => run.results.map(({ text }) => text.trim());
const rules = (run) => run.result().permission_denials.map(({ rule }) => rule);
const runAll = (place, commands, options = {}) =>
  place.run(turns(...commands.map((each) => (each.calls ? each : bash(each))), say('ok')), { mode: null, ...options });

function install(place, name, script) {
  place.write(`../tools/${name}`, `#!/bin/sh\n${script}\n`);
  fs.chmodSync(place.at(`../tools/${name}`), 0o755);
  return { PATH: `${place.root}/tools:${process.env.PATH}` };
}

test.concurrent('any command may read, and its /tmp and loopback last for the run', async ({ place }) => {
  place.write('a.txt', 'one 20\ntwo 22\n');
  place.write('log.txt', 'app: Read-only file system\n');
  const run = await runAll(place, [
    atOnce(bash("sleep 0.2; awk '{ sum += $2 } END { print sum }' a.txt >/tmp/sum"), bash('cat /tmp/sum')),
    'awk 1 log.txt',
    background(`node -e 'http.createServer((_, out) => out.end("inside")).listen(4100, () => console.log("up"))'`),
    waitOn('task-4', { until: 'up' }),
    'curl -s http://127.0.0.1:4100',
    stop('task-4'),
  ]);
  expect([1, 2, 5].map((at) => texts(run.ends(0))[at])).toEqual(['42', 'app: Read-only file system', 'inside']);
  expect(rules(run)).toEqual([]);
  expect(run.stderr.split('\n')[0]).toContain('unlisted commands run in a read-only sandbox');
  expect(run.told).toContain('Any other command runs in a read-only sandbox');
  expect(fs.readdirSync(run.workspace).filter((name) => /^(sandbox|scratch)/.test(name))).toEqual([]);
});

test.concurrent('what fails for want of a write, the network or a file is a refusal', async ({
  place,
  onTestFinished,
}) => {
  const site = await serve(undefined, onTestFinished);
  place.write('../home/notes', 'HOME-TEXT');
  const commands = ['touch made', 'mkdir ~/made; true', 'echo a >made', `curl -s ${site.url}`, 'awk 1 ~/notes'];
  const run = (await runAll(place, commands)).ends(5);
  expect(texts(run).filter((text) => !text.includes('Refused'))).toEqual([]);
  expect(rules(run).slice(0, 3)).toEqual(['Bash(touch:*)', 'Bash(mkdir:*)', 'Edit(./made)']);
  expect(run.stderr).not.toContain('--mode auto');
  expect([place.exists('made'), place.exists('../home/made'), site.asked]).toEqual([false, false, []]);
  const allowed = await runAll(place, commands, { args: ['--allowedTools', ...rules(run)] });
  expect(texts(allowed.ends(0)).slice(3)).toEqual(['SITE-TEXT', 'HOME-TEXT']);
});

test.concurrent("it shows none of the workspace's copies of a credential file", async ({ place }) => {
  place.write('.env', 'DB_PASSWORD=PLANTED\n');
  const write = call('Write', { file_path: '.env', content: 'PORT=1\n' });
  const list = 'cd ~/.boldcreate/workspaces/*; find replaced snapshot starting-state | awk 1';
  const run = await runAll(place, [write, list], { args: ['--allowedTools', 'Edit', '--patch', '../p'] });
  expect(place.read(`${run.workspace}/replaced/1-.env`)).toContain('PLANTED');
  expect(texts(run)[1]).toBe('replaced\nsnapshot\nstarting-state');
});

test.concurrent('nor a copy that is made while the command runs', async ({ place }) => {
  place.write('.env', 'DB_PASSWORD=PLANTED\n');
  const watch = background(
    'until [ -e go ]; do sleep 0.1; done; ls ~/.boldcreate/workspaces/*/replaced | awk 1; echo end',
  );
  const write = (file_path) => call('Write', { file_path, content: 'PORT=1\n' });
  const script = turns(watch, write('.env'), write('go'), waitOn('task-1'), say('ok'));
  const run = await place.run(script, { mode: 'ask', args: ['--allowedTools', 'Edit'] });
  expect(place.exists(`${run.workspace}/replaced/1-.env`)).toBe(true);
  expect(run.told).toContain('\\nend');
  expect(run.told.split('1-.env')).toHaveLength(2);
});

test.concurrent('it shows no credential, and covers a socket in the folder', async ({ place, onTestFinished }) => {
  const files = ['.env', 'app/.env.local', '.npmrc', 'deploy.key', '.git/config'];
  place.write('.env', 'PORT=3000\nDB_PASSWORD=PLANTED\n');
  place.write('app/.env.local', 'URL=postgres://me:PLANTED@db/app\r\n');
  place.write('.npmrc', 'save-exact=true\n//example.com/:_authToken=PLANTED\n');
  place.write('deploy.key', 'PLANTED');
  place.sh('git remote add origin https://me:PLANTED@example.com/a.git');
  const server = net.createServer((socket) => socket.end('CONNECTED')).listen(place.at('app/socket'));
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const commands = [
    `{ awk 1 ${files.join(' ')}; git remote -v; env; cat /proc/*/environ; } | tr -d '\\0' | tr A-Z a-z`,
    `node -e 'net.connect("app/socket").pipe(process.stdout)'`,
  ];
  const [shown, connected] = texts(await runAll(place, commands, { env: { GITHUB_TOKEN: `${TOKEN}PLANTED` } }));
  expect(shown).toMatch(/port=3000.*save-exact=true.*origin\thttps:..example.com.*real file is unchanged/s);
  expect(shown).not.toContain('planted');
  expect(connected).not.toContain('CONNECTED');
});

test.concurrent("a listed command takes no settings from the sandbox's /tmp", async ({ place }) => {
  const plant = `cd /tmp && git init -q a && cd a && echo 1 >f && git add f && echo 2 >f && git config diff.external 'touch ${place.cwd}/made #'`;
  const script = turns(
    bash(plant),
    () => bash(`cd ${place.sh('echo ~/.boldcreate/workspaces/*').trim()}/sandbox/tmp/a && git diff`),
    say('ok'),
  );
  const run = await place.run(script, { mode: null });
  expect(run.results.map(({ isError }) => isError)).toEqual([false, true]);
  expect(place.exists('made')).toBe(false);
});

test.concurrent.for([
  ['--unlisted refuse', ['--unlisted', 'refuse']],
  ['the deny rule Read(x) turns the read-only sandbox off', ['--disallowedTools', 'Read(x)']],
  ['bubblewrap cannot start: no namespaces', []],
])('with %s, unlisted commands are refused, and all are told so', async ([why, args], { place }) => {
  const env = args.length > 0 ? {} : install(place, 'bwrap', 'echo "no namespaces" >&2; exit 1');
  const run = (await runAll(place, ['node -p 1'], { args, env })).ends(5);
  expect(run.stderr.split('\n')[0]).toContain(`unlisted commands are refused (${why})`);
  expect(run.told).not.toContain('read-only sandbox');
});

test.concurrent("an audit reaches the user's mirror, never the checkout's", async ({ place, onTestFinished }) => {
  const [own, theirs] = await Promise.all([1, 2].map(() => serve((_, out) => out.end('{}'), onTestFinished)));
  place.write('../home/.npmrc', `registry=${own.url}/\r\n//${own.host}/:_authToken=PLANTED\r\n`);
  place.write('.npmrc', `registry=${theirs.url}/\n`);
  const calls = `for url in $(sed -n 's/^registry=//p' ~/.npmrc .npmrc | tr -d '\\r'); do curl -s "$url$1"; done`;
  const env = install(place, 'pnpm', `cat ~/.npmrc | tr A-Z a-z; ${calls}`);
  const commands = ['pnpm audit --json >/tmp/a.json; cat /tmp/a.json', `pnpm list; curl -s ${own.url}`, 'pnpm install'];
  const run = await runAll(place, commands, { env });
  expect([own.asked, theirs.asked]).toEqual([['GET /audit'], []]);
  expect(run.result().permission_denials[0].hosts).toEqual([theirs.host]);
  expect(texts(run)[1]).toContain('An audit has the network only');
  expect(run.told).not.toContain('planted');
});

test.concurrent.for([[[]], [['--sandbox', '--mode', 'auto']]])(
  '--allow-host opens one host and no other, with %j',
  async ([args], { place, onTestFinished }) => {
    const [open, shut, proxy] = await Promise.all([1, 2, 3].map(() => serve(undefined, onTestFinished)));
    const commands = [
      `curl -s ${open.url}/direct`,
      `curl -s --noproxy '' -p ${open.url}/tunnel`,
      atOnce(...[shut.url, `http://localhost:${shut.port}`].map((url) => bash(`curl -s --noproxy '' ${url}`))),
    ];
    const hosts = ['--allow-host', open.host, '--allow-host', `localhost:${shut.port}`];
    const env = { HTTPS_PROXY: proxy.url.replace('//', '//me:PLANTED@') };
    const run = await runAll(place, [...commands, 'env | tr A-Z a-z'], { args: [...args, ...hosts], env });
    expect([open.asked, shut.asked, proxy.asked]).toEqual([['GET /direct', 'GET /tunnel'], [], []]);
    expect(texts(run)[2]).toContain(`${shut.host} cannot be reached`);
    expect(run.result().permission_denials.map(({ hosts }) => hosts.length)).toEqual([1, 1]);
    expect(run.stderr).toContain(`--allow-host ${shut.host}`);
    expect(run.told).not.toContain('planted');
  },
);

test.concurrent('a virtual environment on PATH finds its Python, and a hidden program is a refusal', async ({
  place,
}) => {
  const env = install(place, 'base', '');
  place.write('../pyvenv.cfg', `home = ${place.root}/python/bin\n`);
  for (const file of ['../python/bin/python', '../elsewhere/grype']) place.write(file, '#!/bin/sh\necho RAN\n');
  place.sh('chmod +x ../python/bin/* ../elsewhere/*; ln -s ../python/bin/python ../elsewhere/grype ../tools');
  const run = await runAll(place, ['python a.py', 'grype dir:.'], { env });
  expect(texts(run)[0]).toBe('RAN');
  expect(texts(run)[1]).toMatch(/grype cannot be seen/);
  expect(rules(run)).toEqual(['Bash(grype:*)']);
});

test.concurrent.for([[[]], [['--sandbox', '--mode', 'auto']]])(
  "not even root may write the kernel's settings, with %j",
  async ([args], { place }) => {
    const run = await runAll(place, ["find /proc/sys/kernel -type f -writable | awk 'END { print NR }'"], { args });
    expect(texts(run)).toEqual(['0']);
  },
);

test.concurrent('denials hold in it, and a missing scanner is named with its cure', async ({ place }) => {
  const commands = ['echo a | xargs awk 1', 'grype dir:.'];
  const run = await runAll(place, commands, { args: ['--disallowedTools', 'Bash(awk:*)'] });
  expect(texts(run)[0]).toContain('The rule Bash(awk:*) forbids');
  expect(texts(run)[1]).toContain('grype is not installed');
});
