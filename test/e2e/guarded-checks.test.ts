import { expect } from 'vitest';
import { open } from '../checks/open.ts';
import { test } from '../support/place.ts';
import { bash, say, turns } from '../support/script.ts';

const ok = say('ok');
const FILES = {
  'ci.sh': '#!/bin/sh\ncd "$(dirname "$0")/sub"\n../app.sh\nnpm run lint\n',
  'app.sh': 'echo app\n',
  'package.json':
    '{"version":"v1","workspaces":["sub"],"jest":{"bail":1},"scripts":{"test":"npm run unit","unit":"sh app.sh","all":"run-s un*","other":"free"}}',
  'sub/package.json': '{"name":"@x/sub","scripts":{"lint":"strict"}}',
  Makefile:
    'RUN = $(TOOL) -q\nTOOL := strict\nFREE = 1\n.PHONY: test\ntest: lint later\n\t$(RUN)\nlint:\n\t@npm run unit\ndocs:\n\tfree\n',
  'pyproject.toml': '[project]\nversion = "v1"\n[tool.pytest.ini_options]\naddopts = "strict"\n',
  'test/a': '1\n',
};
const LINT = 'the script "lint" in sub/package.json';
const loosen = (file) => `sed -i s/strict/true/ ${file}`;

// biome-ignore format: one case a row
test.for([
  ['./ci.sh', 'echo >>ci.sh', 'ci.sh'],
  ['./ci.sh', 'echo >>app.sh; chmod +x ci.sh', ''],
  ['./ci.sh', loosen('sub/package.json'), LINT],
  ['true && (cd sub; A=1 timeout 5 bash -eo pipefail ../app.sh) | cat', 'rm app.sh', 'app.sh'],
  ['bash -c "sh <app.sh"', 'rm app.sh', 'app.sh'],
  ['bash -n app.sh; ./new.sh; npm run new; make new', 'echo >>app.sh; touch new.sh; echo new: >>Makefile; sed -i s/other/new/ package.json', ''],
  ['npm test', 'sed -i "s/v1/v2/; s/free/x/; s/bail/x/" package.json; touch conftest.py', ''],
  ['yarn test', 'sed -i s/other/pretest/ package.json; echo >>app.sh', 'app.sh\nthe script "pretest" in package.json'],
  ['npm t', 'echo script-shell=true >.npmrc', 'the script settings in .npmrc'],
  ['bun run all', 'sed -i s/sh.app.sh/true/ package.json', 'the script "unit" in package.json'],
  ...['npm --prefix sub run lint', 'npm run lint -w @x/sub', 'pnpm -r lint', 'yarn workspace @x/sub lint'].map((command) => [command, loosen('sub/package.json'), LINT]),
  ['make -j 2 test', loosen('Makefile'), 'the variable TOOL in Makefile'],
  ['make test', 'sed -i "s/free/x/; s/FREE/X/; s/PHONY:/PHONY: docs/" Makefile; echo later: >>Makefile', ''],
  ['cd sub && make -C ..', 'sed -i s/@npm/-npm/ Makefile; touch GNUmakefile', 'the target "lint" in Makefile\nGNUmakefile'],
  ['make test', 'echo .IGNORE: >>Makefile', 'the shell, flags or exports of Makefile'],
  ['npm test', 'echo >>app.sh; touch conftest.py', '', ['!app.sh']],
  ['true', 'echo conftest.py >.gitignore; touch sub/conftest.py', 'sub/conftest.py', ['test']],
  ['true', 'echo out >.gitignore; mkdir out; touch out/conftest.py', '', ['test']],
  ['true', 'sed -i s/v1/v2/ package.json pyproject.toml; mkdir node_modules; touch node_modules/.mocharc.js tox.ini', '', ['test', '!tox.ini']],
  ['true', `${loosen('pyproject.toml')}; sed -i s/bail/x/ package.json`, 'the test settings in package.json\nthe test settings in pyproject.toml', ['test']],
])('guards of %s, after %s', async ([command, change, changed, protect], { place }) => {
  for (const [file, text] of Object.entries(FILES)) place.write(file, text);
  const checks = await open(place, { verify: [command], protect, env: {} });
  place.sh(change);
  await checks.finish(false);
  expect(checks.run.checks.get('guarded checks')?.output ?? '').toBe(changed);
});

test.concurrent('outside git, a changed check goes back to the agent, who can undo it', async ({ place }) => {
  place.sh('rm -rf .git; echo "test -e fixed" >ci.sh; cp ci.sh ../saved');
  const script = turns(bash('echo true >ci.sh'), ok, bash('cp ../saved ci.sh; touch fixed'), ok);
  const run = (await place.run(script, { args: ['--verify', 'sh ci.sh'] })).ends(0);
  expect(run.told).toContain("--protect '!ci.sh'");
});

test.concurrent('a changed check that puts itself back has not passed', async ({ place }) => {
  place.sh('echo false >ci.sh; git add -A; git commit -qm start');
  const args = ['--verify', 'sh ci.sh', '--verify-attempts', '1'];
  const run = (await place.run(turns(bash('echo "git checkout ci.sh" >ci.sh'), ok), { args })).ends(1);
  expect(place.read('ci.sh')).toBe('false\n');
  expect(run.stderr).toContain('a check: ci.sh');
});

test('files and commands that cannot be parsed leave the other guards standing', async ({ place }) => {
  for (const [file, text] of Object.entries(FILES)) place.write(file, text);
  place.write('pnpm-workspace.yaml', 'packages:\n  - */lib\n');
  place.write('Makefile', 'A = $(A)$(A)\ninclude Makefile $(A)\nelse\nall: all\n\t$(MAKE) $(A) "\n');
  const verify = ['pnpm -r lint', 'make', 'if (( "', 'run-s', 'yarn', 'env', 'sh', 'npm run lint -w "["'];
  const checks = await open(place, { verify, env: {} });
  place.sh(loosen('sub/package.json'));
  await checks.finish(false);
  expect(checks.run.checks.get('guarded checks').output).toBe(LINT);
});

test.concurrent('resumed runs keep the first start, also from an export', async ({ place }) => {
  place.sh('mkdir test; echo 1 | tee test/a test/b.log; echo "*.log" >.gitignore; echo false >ci.sh');
  const args = ['--protect', 'test/**', '--verify', 'sh ci.sh', '--verify-attempts', '1'];
  const change = bash('echo 2 | tee test/a test/b.log; echo true >ci.sh; git add -A; git commit -qm x');
  (await place.run(turns(change, ok), { args: [...args, '--patch', 'first.patch', '--output-dir', '../out'] })).ends(1);
  for (const resume of [['--continue'], ['--continue'], ['--resume', '../out']]) {
    const run = (await place.run(() => ok, { args: [...args, ...resume, '--patch', '../patch'] })).ends(1);
    expect(run.stderr).toContain('test/a, test/b.log');
    expect(run.stderr).toContain('a check: ci.sh');
    expect(
      place
        .read('../patch')
        .match(/^[-+]\w+|^diff/gm)
        .join(' '),
    ).toBe('diff -false +true diff -1 +2');
  }
});

test.concurrent('a resume after a kill keeps the start', async ({ place }) => {
  place.write('test/a', '1\n');
  const args = ['--protect', 'test/**'];
  const during = async (child) => {
    await expect.poll(() => place.read('test/a'), { timeout: 20_000 }).toBe('2\n');
    child.kill('SIGKILL');
  };
  await place.run(turns(bash('echo 2 >test/a; sleep 20')), { args, during });
  expect((await place.run(() => ok, { args: [...args, '--continue'] })).ends(1).stderr).toContain('test/a');
});

test.concurrent('a resume says so if the first start is not known', async ({ place }) => {
  place.write('test/a', '1\n');
  (await place.run(turns(ok))).ends(0);
  const resume = () => place.run(() => ok, { args: ['--protect', 'test/**', '--continue'] });
  for (const run of [await resume(), await resume()]) expect(run.stderr).toContain('starting state is not known');
});

test('a near miss is refused, and another glob that matches nothing is warned of at once', async ({ place }) => {
  place.sh('mkdir tests .venv; touch tests/a.py');
  for (const glob of ['test/**', 'Tests', 'tsets/*.py']) {
    await expect(open(place, { protect: [glob] })).rejects.toThrow('but tests exists');
  }
  const { run } = await open(place, { protect: ['test/**', 'tests/**', '.env', '*.snap', '*.py'] });
  expect(run.warnings.map((text) => text.split(' ')[1])).toEqual(['test/**', '.env', '*.snap']);
});
