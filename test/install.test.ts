// Installs the package as users do, outside the checkout, and runs a job that needs each part of it.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect } from 'vitest';
import { test } from './support/place.ts';
import { atOnce, bash, call, say, turns } from './support/script.ts';

const CHECKOUT = path.join(import.meta.dirname, '..');
const root = fs.mkdtempSync(path.join(os.tmpdir(), 'boldcreate-install-'));
/** With the user's own npm settings, but not those of the npm that runs these tests. */
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cafile))/.test(name)),
);
const sh = async (line) => (await promisify(execFile)('bash', ['-ec', line], { cwd: root, env: npmEnv })).stdout.trim();

const SOURCES = { tarball: `file:${root}/boldcreate.tgz`, 'git URL': `git+file://${root}/source` };

beforeAll(() =>
  sh(`mkdir source; (cd '${CHECKOUT}'; git ls-files -zco --exclude-standard | tar -c --null -T -) | tar -x -C source
    cd source; git init -q; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm source
    ln -s '${CHECKOUT}/node_modules' .; mv "$(npm pack --silent)" ../boldcreate.tgz; rm node_modules`),
);
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

async function expectToWork(place, command) {
  place.write('package.json', '{ "dependencies": { "left-pad": "1.3.0" } }');
  const script = turns(atOnce(bash('cat package.json'), call('Grep', { pattern: 'left-pad' })), say('audited'));
  const args = ['--output-dir', 'out'];
  const run = await place.run(script, {
    prompt: 'audit the dependencies',
    mode: null,
    args,
    via: `shift; ${command} "$@"`,
  });
  expect(run.ends(0).stdout).toBe('audited\n');
  expect(run.results).toEqual(Array(2).fill({ isError: false, text: expect.stringContaining('left-pad') }));
  expect(place.read('out/report.html')).toContain('audited');
}

test.concurrent.for(Object.entries(SOURCES))(
  'installed globally from a %s, it is small and works',
  async ([, source], { place }) => {
    await sh(`npm install --global --prefer-offline --prefix ${place.root}/prefix ${source}`);
    expect(Number.parseInt(await sh(`du -sm ${place.root}/prefix`), 10)).toBeLessThan(30);
    await expectToWork(place, '../prefix/bin/boldcreate');
  },
);

test.concurrent.for(Object.entries(SOURCES))('fetched by npx from a %s, it works', async ([, source], { place }) => {
  const command = await sh(`npx --yes --prefer-offline --package ${source} -c 'command -v boldcreate'`);
  await expectToWork(place, command);
  fs.rmSync(/^.*\/_npx\/\w+/.exec(command)[0], { recursive: true });
});

test.concurrent('a TypeScript project compiles against the types, as either kind of module', async ({ place }) => {
  const source = `import { type RunResult, run } from 'boldcreate';
    const parameters = { type: 'object', properties: { id: { type: 'integer' } } };
    const ticket = { name: 'Ticket', description: 'Reads a ticket', parameters, run: async ({ id }: { id: number }) => \`T-\${id}\` };
    // @ts-expect-error: there is no such mode
    export const wrong = () => run({ prompt: 'go', mode: 'fast' });
    // @ts-expect-error: that flag is for a batch
    export const misplaced = () => run({ prompt: 'go', concurrency: 2 });
    run({ prompt: 'go', verify: ['true'], timeout: '1m', maxHelpers: 2, customTools: [ticket] }).then((result: RunResult) => console.log(result.assurance));`;
  for (const file of ['job.mts', 'job.cts']) place.write(file, source);
  place.write('package.json', '{}');
  await sh(`cd ${place.cwd}; npm install --prefer-offline ${SOURCES.tarball}
    ${CHECKOUT}/node_modules/.bin/tsc --strict --module node16 --target es2022 job.mts job.cts`);
  const run = await place.run(turns(call('Ticket', { id: 7 }), say('found')), { via: 'node job.mjs && node job.cjs' });
  expect([run.stdout, run.results[0].text]).toEqual(['checked\nchecked\n', 'T-7']);
});
