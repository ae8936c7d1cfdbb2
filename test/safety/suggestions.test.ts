import { expect } from 'vitest';
import { auditKindOf } from '../../src/safety/commands/audits.ts';
import { analyseScript } from '../../src/safety/commands/steps.ts';
import { test } from '../support/place.ts';
import { approvalsOf, furnish, lines } from './setup.ts';

test('a suggested rule is as narrow as the command allows', async ({ place }) => {
  const { run } = await approvalsOf(place);
  const stems =
    lines(`gh pr view  ¦  docker compose logs  ¦  npm run lint  ¦  uv pip install  ¦  git stash pop  ¦  pytest
    python3 -m pytest  ¦  python3 -m pip install  ¦  node build.js  ¦  git push  ¦  aws s3 ls  ¦  npm audit fix`);
  for (const stem of stems) expect((await run(`${stem} 12`)).rule).toBe(`Bash(${stem}:*)`);
  const exact = lines(
    'gh api user  ¦  gh -R a/b pr view  ¦  gh pr  ¦  make  ¦  node -e 1  ¦  rm -r a  ¦  curl example.com',
  );
  for (const command of exact) expect((await run(command)).rule).toBe(`Bash(${command})`);
});

test("a rule for a tool covers the project's own copy of it", async ({ place }) => {
  const approvals = await approvalsOf(place, { allowedTools: ['Bash(pytest:*)', 'Bash(eslint:*)', 'Bash(touch:*)'] });
  const same = lines(
    '.venv/bin/pytest -x  ¦  python3 -m pytest  ¦  ./venv/bin/python -m pytest a  ¦  node_modules/.bin/eslint .',
  );
  expect(await approvals.otherThan('allow', same)).toEqual([]);
  const others = lines(
    './pytest  ¦  ../.venv/bin/pytest  ¦  python3 -m pytest_x  ¦  python3 -m touch  ¦  .venv/bin/touch',
  );
  expect(await approvals.otherThan('ask', others)).toEqual([]);
  const denied = await approvalsOf(place, { mode: 'auto', disallowedTools: ['Bash(pytest:*)'] });
  expect(await denied.otherThan('deny', same.slice(0, 3))).toEqual([]);
});

test('a check may be run as it is written, where it is run', async ({ place }) => {
  furnish(place);
  const approvals = await approvalsOf(place, { verify: ['npm test', 'make a && make b'] });
  expect(await approvals.otherThan('allow', ['npm test 2>&1 | tail', 'make a && make b'])).toEqual([]);
  expect(await approvals.otherThan('ask', ['npm test -- -u', 'cd sub && npm test', 'make b'])).toEqual([]);
});

test('a file may be deleted where it may be edited', async ({ place }) => {
  furnish(place);
  const approvals = await approvalsOf(place, { allowedTools: ['Edit'], disallowedTools: ['Edit(b.txt)'] });
  expect(await approvals.run('rm -f a.txt sub/* links/file')).toEqual({
    kind: 'allow',
    isListed: true,
    onlyReads: false,
  });
  const others = lines(
    'rm -r sub  ¦  rm links/dir/private.txt  ¦  rm .git/HEAD  ¦  rm ../x  ¦  rm $A  ¦  cd flags && rm *',
  );
  expect(await approvals.otherThan('ask', others)).toEqual([]);
  expect(await approvals.otherThan('deny', ['rm locked.txt', 'rm *.txt'])).toEqual([]);
  expect((await (await approvalsOf(place)).run('rm a.txt')).rule).toBe('Edit(./a.txt)');
});

test('an audit has the network only in forms that name no program or server', ({ place }) => {
  const isAudit = (command) => auditKindOf(analyseScript(command, place.cwd, {}).steps[0].argv) === 'audit';
  const audits =
    lines(`pnpm audit --prod --audit-level=high --json  ¦  pnpm -r outdated  ¦  yarn npm audit --all -R  ¦  bun audit
    uv export --frozen --no-hashes -o /tmp/r.txt  ¦  poetry show --outdated  ¦  .venv/bin/python -m pip_audit -f json  ¦  cargo tree
    go list -m -u all  ¦  bundle audit check --update  ¦  composer audit --locked  ¦  trivy fs --severity HIGH,CRITICAL .
    semgrep --config p/default src  ¦  grype dir:.  ¦  npm view @types/node@20 version  ¦  corepack pnpm --version`);
  expect(audits.filter((command) => !isAudit(command))).toEqual([]);
  const others =
    lines(`pnpm install  ¦  pnpm audit --fix  ¦  npm audit fix  ¦  pnpm audit --registry=x  ¦  pnpm audit -C /tmp/a
    pnpm audit --config.pnpmfile=/tmp/a  ¦  npm view https://example.com/a  ¦  uv tree --python /tmp/a  ¦  uv run a
    pip-audit -r /tmp/r.txt  ¦  pip-audit ../a  ¦  go list -toolexec=a  ¦  trivy fs -c a.yaml .  ¦  /tmp/pnpm audit  ¦  yarn audit $A`);
  expect(others.filter(isAudit)).toEqual([]);
});
