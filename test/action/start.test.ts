// The Action's start, on a copy whose build only records that it ran and writes a stub. CI does a real one.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { KEY, test } from '../support/place.ts';
import { until } from '../support/processes.ts';
import { ROOT, readOutputs } from './run-action.ts';

const RECORD = `const fs = require('fs');
fs.appendFileSync(process.env.HOME + '/builds', JSON.stringify(process.env) + '\\n');
fs.mkdirSync('dist');
fs.writeFileSync('dist/action.cjs', 'console.log(__filename, process.env.NODE_OPTIONS, process.env.node)');`;

function copyAction(place, build = RECORD) {
  const manifest = { name: 'a', devDependencies: { typescript: '*' } };
  place.write('package.json', JSON.stringify(manifest));
  place.write('package-lock.json', JSON.stringify({ name: 'a', lockfileVersion: 3, packages: { '': manifest } }));
  for (const file of ['tsconfig.json', 'bin/a', 'src/a']) place.write(file, '');
  place.write('scripts/build.js', build);
  place.write('scripts/action/package.json', '{"type": "module"}');
  fs.cpSync(path.join(ROOT, 'scripts/action'), place.at('scripts/action'), { recursive: true });
  place.write('../old/node', '#!/bin/sh\necho v20.19.9\n');
  for (const version of ['21.7.3', '22.11.0']) {
    place.write(`../tools/node/0.${version}/x64/bin/node`, `#!/bin/sh\necho v${version}\n`);
    place.sh(`chmod +x ../tools/node/0.${version}/x64/bin/node`);
  }
  place.sh(
    `chmod +x ../old/node; mkdir -p ../tools/node/1/x64/bin; ln -s '${process.execPath}' ../tools/node/1/x64/bin/node`,
  );
}

function environmentOf(place) {
  return {
    ...place.cleanEnv,
    PATH: `${place.at('../old')}:${process.env.PATH}`,
    RUNNER_TOOL_CACHE: place.at('../tools'),
    RUNNER_TEMP: place.root,
    GITHUB_OUTPUT: place.at('../output'),
  };
}

function start(place, more = {}) {
  const env = { ...environmentOf(place), ...more };
  const ended = spawnSync('bash', [place.at('scripts/action/start.sh')], { cwd: place.cwd, env, encoding: 'utf8' });
  return { ...ended, outputs: readOutputs(env.GITHUB_OUTPUT) };
}

test("it passes over an old Node, builds without the job's secrets and settings, and builds once", ({ place }) => {
  copyAction(place);
  const job = { ANTHROPIC_API_KEY: KEY, NODE_ENV: 'production', NODE_OPTIONS: '--no-warnings', node: 'kept' };
  const [first, second] = [start(place, job), start(place, job)];
  expect([first.status, second.status], first.stderr).toEqual([0, 0]);
  expect(second.stdout).toMatch(/boldcreate-build-\w+\/dist\/action\.cjs --no-warnings kept\n$/);
  const builds = place.read('../home/builds').trim().split('\n');
  expect(builds).toHaveLength(1);
  expect(builds[0]).not.toMatch(/ANTHROPIC|NODE_ENV|NODE_OPTIONS|GITHUB_OUTPUT/);
});

test('a folder that is built already is used as it is, if its ripgrep is for this platform', ({ place }) => {
  copyAction(place, 'process.exit(1)');
  place.write('dist/action.cjs', 'console.log("as it is")');
  place.write('node_modules/@vscode/ripgrep/index.js', '');
  expect(start(place)).toMatchObject({ status: 0, stdout: 'as it is\n' });
  place.write('node_modules/@vscode/ripgrep/index.js', 'throw new Error("none for this platform")');
  expect(start(place).stdout).toContain('could not be built');
});

test('a build that fails gives a status, and is not taken for a finished one', ({ place }) => {
  copyAction(place, 'process.exit(1)');
  for (const { status, outputs } of [start(place), start(place)]) {
    expect([status, outputs]).toEqual([70, { status: 'internal_error', 'exit-code': '70' }]);
  }
});

test('a cancel stops the build, and gives a status', async ({ place }) => {
  copyAction(place, `require('fs').writeFileSync(process.env.HOME + '/building', ''); setTimeout(() => {}, 60_000)`);
  const env = environmentOf(place);
  const step = spawn('bash', [place.at('scripts/action/start.sh')], { cwd: place.cwd, env });
  await until(() => place.exists('../home/building'));
  step.kill('SIGINT');
  // The build holds the step's stderr, so that closes only once the build is gone.
  step.stderr.resume();
  expect(await once(step, 'close')).toEqual([130, null]);
  expect(readOutputs(env.GITHUB_OUTPUT)).toEqual({ status: 'interrupted', 'exit-code': '130' });
});
