// The example workflows and the reusable ones, under the `act` on the PATH, with no containers.
// GitHub, the model, and the actions that check out and carry artefacts are stand-ins.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import YAML from 'yaml';
import { ROOT } from '../action/run-action.ts';
import { startGitHub } from '../forges/fake-github.ts';
import { TOKEN } from '../forges/serve.ts';
import { pushChange } from '../publish/setup.ts';
import { KEY, test as placeTest } from '../support/place.ts';
import { bash, call, say, turns } from '../support/script.ts';
import { startScriptedModel } from '../support/scripted-model.ts';

const STAND_INS = {
  checkout: `find . -mindepth 1 -delete; git init -q; git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
    git fetch -q --depth=1 "file://$PLACE/team/project.git" "$CHECKED_OUT"; git checkout -q FETCH_HEAD`,
  'upload-artifact': 'rm -rf "$PLACE/${{ inputs.name }}"; cp -r "${{ inputs.path }}" "$PLACE/${{ inputs.name }}"',
  'download-artifact': 'cp -r "$PLACE/${{ inputs.name }}" "${{ inputs.path }}"',
};
const finding = call('ReportFinding', {
  title: 'eval of input',
  severity: 'high',
  detail: 'why',
  file: 'a.js',
  line: 10,
});
const repository = { full_name: 'team/project', default_branch: 'main' };

/** act does not know `uses: $/`, so this names the Action in full, as on GitHub Enterprise Server. */
function layOut(place, example) {
  const copy = (from, to, change) => place.write(to, change(fs.readFileSync(path.join(ROOT, from), 'utf8')));
  const local = (text) => text.replace(/uses: (actions\/[\w-]+)@\w+/g, 'uses: $1@stand-in');
  for (const name of ['audit', 'review', 'fix', 'mention']) {
    const file = `.github/workflows/${name}.yml`;
    copy(file, file, (text) => local(text).replaceAll('uses: $/', 'uses: OWNER/boldcreate@REF'));
  }
  copy(`examples/workflows/${example}.yml`, '../caller.yml', (text) =>
    local(text).replace(/OWNER\/boldcreate(\/\S+)@REF/, '.$1'),
  );
  // Its libraries are linked, since act copies an action's folder for each use.
  for (const name of ['action.yml', 'package.json', 'bin', 'dist', 'scripts'])
    fs.cpSync(path.join(ROOT, name), place.at(`../action/${name}`), { recursive: true });
  fs.cpSync(path.join(ROOT, 'node_modules/@vscode'), place.at('../action/node_modules/@vscode'), { recursive: true });
  return Object.entries(STAND_INS).map(([name, run]) => {
    const inputs = Object.fromEntries(
      ['name', 'path', 'ref', 'overwrite', 'persist-credentials'].map((each) => [each, {}]),
    );
    place.write(
      `../${name}/action.yml`,
      YAML.stringify({ name, inputs, runs: { using: 'composite', steps: [{ shell: 'bash', run }] } }),
    );
    return `--local-repository=actions/${name}@stand-in=${place.at(`../${name}`)}`;
  });
}

const test = placeTest.extend({
  hub: async ({ place, onTestFinished }, use) => {
    const hub = await startGitHub(place, onTestFinished);
    place.write('package.json', '{ "scripts": { "test": "node test/check.js" } }');
    place.write('package-lock.json', '{ "lockfileVersion": 3, "packages": { "": {} } }');
    place.write('test/check.js', 'require("../mended.js");');
    pushChange(place);
    const pull = hub.open({ head: 'change', base: 'main', login: 'author' });

    async function act(example, name, event, script, branch = 'main') {
      const model = await startScriptedModel(script);
      onTestFinished(model.close);
      place.write('../event.json', JSON.stringify({ repository, ...event }));
      const env = {
        ...hub.env,
        ANTHROPIC_BASE_URL: model.url,
        PLACE: place.root,
        CHECKED_OUT: branch,
        SHA_REF: hub.origin.tip(branch),
      };
      const args = [
        ...[
          name,
          '-W',
          '../caller.yml',
          '-e',
          '../event.json',
          '-P',
          'ubuntu-latest=-self-hosted',
          '--no-cache-server',
          '--no-skip-checkout',
        ],
        ...['--artifact-server-addr=127.0.0.1', '--cache-server-addr=127.0.0.1', '--container-daemon-socket=-'],
        ...[
          '-s',
          `GITHUB_TOKEN=${TOKEN}`,
          '-s',
          `ANTHROPIC_API_KEY=${KEY}`,
          ...Object.entries(env).map((pair) => `--env=${pair.join('=')}`),
        ],
        ...[...layOut(place, example), `--local-repository=OWNER/boldcreate@REF=${place.at('../action')}`],
      ];
      const options = {
        cwd: place.cwd,
        env: { ...place.cleanEnv, ACT_DISABLE_VERSION_CHECK: '1' },
        maxBuffer: 2 ** 26,
      };
      const log = await new Promise((ended) =>
        execFile('act', args, options, (_, stdout, stderr) => ended(stdout + stderr)),
      );
      const jobs = [...log.matchAll(/^\[(?:.*\/)?(\w+) *\] .*Job (succeeded|failed)/gm)].map(
        ([, job, ending]) => `${job} ${ending}`,
      );
      return { log, jobs, requests: model.requests };
    }
    const about = (repo) => ({
      pull_request: {
        number: 1,
        title: 'A change',
        user: { login: 'author' },
        base: { ref: 'main', sha: hub.origin.tip('main') },
        head: { sha: hub.headOf(pull), repo },
      },
    });
    await use(Object.assign(hub, { pull, act, about }));
  },
});

const mention = (login, author_association, issue = { number: 1, pull_request: {} }) => ({
  action: 'created',
  issue,
  comment: {
    id: 99,
    body: '@boldcreate add a file',
    user: { login },
    author_association,
    created_at: new Date().toISOString(),
  },
});
const addFile = turns(call('Write', { file_path: 'new.txt', content: 'new\n' }), say('Add a file'));

test('a review of the merge commit fails its job, and another job posts it on the right line', async ({
  place,
  hub,
}) => {
  place.sh(`git checkout -q main && sed -i '1i one more\\ntwo more' a.js && git commit -qam more && git push -q origin main
    git merge -q --no-ff change && git push -q origin HEAD:refs/pull/1/merge`);
  const script = turns(call('ReportFinding', { ...finding.calls[0].input, line: 12 }), say('One flaw.'));
  const review = () => hub.act('review', 'pull_request', hub.about(repository), script, 'refs/pull/1/merge');
  const { jobs, log } = await review();
  expect(jobs, log).toEqual(['Review failed', 'Publish succeeded']);
  expect(hub.threads).toMatchObject([{ path: 'a.js', line: 10 }]);
  hub.threads[0].resolvedBy = 'maintainer';
  const again = await review();
  expect([again.jobs, hub.writes], again.log).toEqual([
    ['Review succeeded', 'Publish succeeded'],
    ['pulls/create-review'],
  ]);
});

test("a fork's pull request is skipped under pull_request, and is data under pull_request_target", async ({ hub }) => {
  hub.origin.git('update-ref', 'refs/pull/1/head', 'change');
  hub.origin.git('branch', '-D', 'change');
  hub.pull.isFork = true;
  const event = hub.about({ full_name: 'stranger/project', fork: true });
  expect(await hub.act('review', 'pull_request', event, addFile)).toMatchObject({ jobs: [], requests: [] });
  const { jobs, log, requests } = await hub.act(
    'review-forks',
    'pull_request_target',
    event,
    turns(bash('ls'), finding, say('One flaw.')),
  );
  expect(jobs, log).toEqual(['Review failed', 'Publish succeeded']);
  expect([
    requests[0].raw.includes('eval(input)'),
    requests[1].results[0].text.match(/\b[ab]\.js/g),
    hub.threads.length,
  ]).toEqual([true, ['a.js'], 1]);
});

test('a failed build is fixed from its log, and another job opens the pull request', async ({ place, hub }) => {
  place.sh('git checkout -q main');
  hub.jobs.push({ name: 'test', conclusion: 'failure', log: 'Cannot find module mended.js' });
  const { jobs, log, requests } = await hub.act(
    'fix-build',
    'push',
    { ref: 'refs/heads/main' },
    turns(bash('touch mended.js'), say('Add the missing module')),
  );
  expect(jobs, log).toEqual(['test failed', 'Fix succeeded', 'Publish succeeded']);
  expect([requests[0].raw.includes('Cannot find module'), hub.items[1].title]).toEqual([
    true,
    'Add the missing module',
  ]);
  expect(hub.origin.git('diff', '--name-only', 'main', hub.items[1].head)).toBe('mended.js');
});

test("a maintainer's mention is pushed to the pull request, or proposed for the issue", async ({ hub }) => {
  const { jobs, log } = await hub.act('mention', 'issue_comment', mention('maintainer', 'MEMBER'), addFile);
  expect(jobs, log).toEqual(['Work succeeded', 'Publish succeeded']);
  expect([hub.origin.git('show', 'change:new.txt'), hub.comments.length]).toEqual(['new', 1]);
  const { number } = hub.open({ login: 'author' });
  const onIssue = await hub.act('mention', 'issue_comment', mention('maintainer', 'MEMBER', { number }), addFile);
  expect(hub.items[2], onIssue.log).toMatchObject({
    base: 'main',
    title: 'Add a file',
    body: expect.stringContaining('For #2.'),
  });
});

test("a stranger's mention runs nothing", async ({ hub }) => {
  expect(await hub.act('mention', 'issue_comment', mention('stranger', 'NONE'), addFile)).toMatchObject({
    jobs: [],
    requests: [],
  });
  const known = await hub.act('mention', 'issue_comment', mention('stranger', 'CONTRIBUTOR'), addFile);
  expect(known, known.log).toMatchObject({
    jobs: ['Work succeeded'],
    requests: [],
    log: expect.stringContaining('no write access'),
  });
  expect(hub.writes).toEqual([]);
});

test('an audit opens an issue', async ({ hub }) => {
  const { jobs, log } = await hub.act('audit', 'workflow_dispatch', {}, turns(finding, say('One flaw.')));
  expect([jobs, hub.items[1]?.title], log).toEqual([
    ['Audit failed', 'Publish succeeded'],
    expect.stringContaining('1 finding'),
  ]);
});
