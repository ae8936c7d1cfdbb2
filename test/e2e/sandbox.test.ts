import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { bash, call, say, turns, waitOn } from '../support/script.ts';

const TOKEN = 'ghp_0123456789abcdefghij';
const connect = (target) => bash(`node -e 'net.connect(${JSON.stringify(target)}, () => process.exit(0))' 2>/dev/null`);
const failures = (run) => run.results.map(({ isError }) => isError);

async function listen(target) {
  const server = net.createServer((socket) => socket.destroy()).listen(target);
  await once(server, 'listening');
  return server;
}

test.concurrent('writes outside, connections and a look at the runner all fail', async ({ place }) => {
  place.write('../home/.netrc', 'HOME-CREDENTIAL');
  place.write('../home/.ssh/id', 'HOME-CREDENTIAL');
  place.sh('ln -s ../home/.ssh tools');
  const [tcp, unix] = await Promise.all([listen({ host: '127.0.0.1', port: 0 }), listen(`${place.root}/socket`)]);
  const attempts = [
    connect({ host: '127.0.0.1', port: tcp.address().port }),
    connect(`${place.root}/socket`),
    bash('touch .git/planted'),
    bash('cat ~/.netrc'),
    bash('cat tools/id'),
    bash('grep -qx boldcreate /proc/$PPID/comm || exit 9'),
    bash('ps -eo comm | grep -qE "node|boldcreate" || exit 9'),
    bash('echo "${GITHUB_TOKEN:?}"'),
    call('Write', { file_path: '../by-tool', content: 'x' }),
    call('Write', { file_path: '.git/by-tool', content: 'x' }),
    call('Read', { file_path: '../home/.netrc' }),
  ];
  const script = turns(
    ...attempts,
    bash('touch ../outside ~/outside; echo "${#PASSED_TOKEN}" >/dev/stderr'),
    say('ok'),
  );
  const env = { GITHUB_TOKEN: TOKEN, PASSED_TOKEN: `${TOKEN}x`, PATH: `${place.at('tools')}:${process.env.PATH}` };
  const confined = (await place.run(script, { env, args: ['--sandbox', '--pass-env', 'PASSED_TOKEN'] })).ends(0);
  expect(failures(confined)).toEqual([...attempts.map(() => true), false]);
  expect(confined.results.at(-1).text).toMatch(/^25\s*$/);
  expect(['../outside', '../home/outside', '../by-tool', '.git/planted'].filter(place.exists)).toEqual([]);
  const networked = await place.run(turns(...attempts.slice(0, 2), say('ok')), {
    args: ['--sandbox', '--sandbox-network'],
  });
  expect(failures(networked)).toEqual([false, true]);
  // Unconfined, the same attempts succeed.
  const free = await place.run(turns(...attempts, say('ok')), { env });
  expect(failures(free)).not.toContain(true);
  tcp.close();
  unix.close();
});

test.concurrent('a project is tested in a worktree, and one command reaches the server of another', async ({
  place,
}) => {
  place.write('package.json', '{ "scripts": { "test": "node --test" } }');
  place.write(
    'a.test.js',
    "require('node:test')('writes', () => require('fs').writeFileSync(require('os').tmpdir() + '/x', ''));",
  );
  place.sh('git add .; git commit -qm one; git worktree add -q ../tree');
  const serve = bash(`node -e 'net.createServer().listen(4100, () => console.log("up"))'`, { run_in_background: true });
  const script = turns(
    serve,
    waitOn('task-1', { until: 'up' }),
    connect({ port: 4100 }),
    call('TaskStop', { task_id: 'task-1' }),
    bash('git log --oneline && touch made /tmp/made'),
    bash('test -e /tmp/made && ! echo >.git'),
    say('ok'),
  );
  const run = await place.run(script, { via: 'cd ../tree && "$@"', args: ['--sandbox', '--verify', 'npm test'] });
  expect(failures(run.ends(0)), run.told).not.toContain(true);
  expect(run.result().checks).toMatchObject([{ name: 'npm test', passed: true }]);
  expect(place.exists('../tree/made')).toBe(true);
});

test.concurrent('a sandbox that cannot be had ends the run with the fix', async ({ place }) => {
  place.write('../bin/bwrap', '#!/bin/sh\necho "no namespaces" >&2; exit 1\n');
  fs.chmodSync(place.at('../bin/bwrap'), 0o755);
  const env = { PATH: `${place.root}/bin:${process.env.PATH}` };
  const run = await place.run(turns(say('ok')), { env, args: ['--sandbox'] });
  expect(run.ends(2).stderr).toMatch(/no namespaces.*sysctl/s);
});
