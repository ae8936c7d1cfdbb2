import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { BIN, test } from '../support/place.ts';
import { bash, say, turns } from '../support/script.ts';

const SOURCE = '--source acme/agent@v1.2';
const COMMIT = 'git add -A; git -c user.name=t -c user.email=t@example.com commit -qm';
/** With all that a shell, YAML or cron could misread. */
const VERIFY = `grep -q "100% it's: #ok" $(echo state)`;
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const init = (place, words) => place.sh(`${BIN} init ${words} 2>&1 || echo "exit $?"`);
const mend = turns(bash(`echo "100% it's: #ok" >state`), say('Mended.'));

function makeProject(place) {
  place.sh(`rm -rf .git; git init -qb trunk; mkdir tests spec; touch tests/a spec/a; echo bad >state; ${COMMIT} first`);
}

/** What cron gives to its shell. */
function cronCommand(lines) {
  const command = /^(?:\S+ ){5}(.*)/.exec(lines.trimEnd().split('\n').at(-1))[1];
  expect(command).not.toMatch(/(?<!\\)%/);
  return `env ${/^PATH=.*/m.exec(lines)[0]} sh -c ${quoted(command.replaceAll('\\%', '%'))}`;
}

describe.concurrent('init', () => {
  test('writes each CI job at the root, with no placeholder left', ({ place }) => {
    makeProject(place);
    place.write('package.json', '{}');
    for (const job of ['audit', 'review', 'fix']) {
      place.sh(`cd tests; ${BIN} init github ${job} ${SOURCE}; ${BIN} init ${job} gitlab ${SOURCE}`);
      const texts = ['.github/workflows', '.gitlab'].map((folder) => place.read(`${folder}/boldcreate-${job}.yml`));
      expect(parse(texts[0]).jobs[job].uses).toBe(`acme/agent/.github/workflows/${job}.yml@v1.2`);
      expect(Object.values(parse(texts[1]))[0].before_script.join()).toMatch(/com\/acme\/agent\.git.*quiet v1\.2/);
      expect(texts.join()).not.toMatch(/OWNER|REF|placeholder/);
    }
    expect(parse(place.read('.gitlab-ci.yml'))).toEqual({ include: [{ local: '.gitlab/boldcreate-audit.yml' }] });
  });

  test("a fix workflow has the project's own branch, commands and test folders", ({ place }) => {
    makeProject(place);
    init(place, `github fix ${SOURCE} --verify ${quoted(VERIFY)}`);
    const { on, jobs } = parse(place.read('.github/workflows/boldcreate-fix.yml'));
    expect(on.push.branches).toEqual(['trunk']);
    expect(jobs.test.steps.slice(1)).toEqual([{ run: 'true' }, { run: VERIFY }]);
    expect(jobs.fix.with).toEqual({ setup: 'true', verify: VERIFY, protect: 'tests/**\nspec/**' });
  });

  test('overwrites nothing, and says what is wrong', ({ place }) => {
    place.sh('rm -rf .git');
    expect(init(place, `github audit ${SOURCE}`)).toMatch(/not in a git repository[\s\S]*exit 2/);
    place.sh('git init -q; mkdir -p .github/workflows; ln -s ../../target .github/workflows/boldcreate-audit.yml');
    place.write('.gitlab-ci.yml', 'mine');
    expect(init(place, `github audit ${SOURCE}`)).toMatch(/already exists[\s\S]*exit 2/);
    expect(init(place, `gitlab audit ${SOURCE}`)).toContain('- local: .gitlab/boldcreate-audit.yml');
    expect([place.exists('target'), place.read('.gitlab-ci.yml')]).toEqual([false, 'mine']);
    expect(init(place, 'github review')).toMatch(/needs --source[\s\S]*exit 2/);
    expect(init(place, 'cron fix')).toMatch(/no package.json[\s\S]*exit 2/);
    expect(init(place, 'jenkins fix')).toMatch(/Name a place[\s\S]*exit 2/);
  });

  test('the crontab lines for an audit and a review run', async ({ place }) => {
    makeProject(place);
    place.sh('mkdir "a 5% \'b"');
    const lines = place.sh(`cd a*; ${BIN} init cron audit`);
    expect(lines).not.toContain('clean');
    const audit = await place.run(turns(bash('pwd'), say('Sound.')), { via: cronCommand(lines) });
    expect([audit.ends(0).stdout, audit.results[0].text]).toEqual(['', expect.stringContaining("a 5% 'b")]);
    place.sh(`echo changed >state; ${COMMIT} second`);
    const review = await place.run(turns(say('Fine.')), { via: cronCommand(init(place, 'cron review')) });
    expect(review.ends(0).requests[0].raw).toContain('+changed');
  });

  test('the crontab line for a fix mends a clone, and leaves a patch', async ({ place }) => {
    makeProject(place);
    const via = cronCommand(init(place, `cron fix --verify ${quoted(VERIFY)}`));
    expect((await place.run(mend, { via })).ends(0).stdout).toBe('Mended.\n');
    expect(place.read('state')).toBe('bad\n');
    place.sh(`git apply ~/last-fix-*/changes.patch; ${COMMIT} mended`);
    expect(await place.run(mend, { via })).toMatchObject({ code: 0, stdout: '', requests: [] });
  });

  test("the script of GitLab's fix job leaves a patch to propose", async ({ place }) => {
    makeProject(place);
    init(place, `gitlab fix ${SOURCE} --verify ${quoted(VERIFY)}`);
    const script = parse(place.read('.gitlab/boldcreate-fix.yml'))['boldcreate-fix'].script.join('\n');
    const local = script
      .replaceAll(' /tmp/', ' ../')
      .replace('>/tmp/', '>../')
      .replace(/^\/tmp\/\S+/m, BIN);
    (await place.run(mend, { via: `sh -ec ${quoted(local)}` })).ends(0);
    expect(place.read('evidence/changes.patch')).toContain('+100%');
  });
});
