import { describe } from 'vitest';
import { runAction } from '../action/run-action.ts';
import { startGitHub } from '../forges/fake-github.ts';
import { TOKEN } from '../forges/serve.ts';
import { pushChange } from '../publish/setup.ts';
import { test as placeTest } from '../support/place.ts';
import { bash, call, say, turns } from '../support/script.ts';

const done = turns(say('Done.'));
const finding = call('ReportFinding', {
  title: 'eval of input',
  severity: 'high',
  detail: 'why',
  file: 'a.js',
  line: 10,
});

const test = placeTest.extend({
  hub: async ({ place, onTestFinished }, use) => {
    const hub = await startGitHub(place, onTestFinished);
    pushChange(place);
    const pull = hub.open({ head: 'change', base: 'main', login: 'author' });
    const [base, head] = ['main', 'change'].map((branch) => ({ sha: hub.origin.tip(branch) }));
    const act = (script, inputs, event) => runAction(place, script, { prompt: '', ...inputs }, { event, env: hub.env });
    await use(
      Object.assign(hub, { pull, act, event: { pull_request: { number: 1, title: 'THE-TITLE', base, head } } }),
    );
  },
});

/** As actions/checkout leaves it: shallow, and with no credentials. */
const checkOut = (place, hub, branch) =>
  place.sh(
    `rm -rf .git * && git clone -q --depth=1 -b ${branch} "file://$PWD/../team/project.git" . && git remote set-url origin ${hub.url}/team/project.git`,
  );

describe.concurrent('publishing', () => {
  test('an export holds a patch that went elsewhere, and publish needs nothing else', async ({
    place,
    hub,
    expect,
  }) => {
    const command = (...argv) => place.run(done, { argv, env: { ...hub.env, GITHUB_TOKEN: TOKEN } });
    place.write('../out/changes.patch', 'my notes');
    const args = ['--patch', '../elsewhere.patch', '--output-dir', '../out'];
    (await place.run(turns(bash('echo more >> b.js'), say('Add more')), { args })).ends(0);
    expect([place.read('../out/changes.patch'), place.read('../out/changes.kept-1.patch')]).toEqual([
      place.read('../elsewhere.patch'),
      'my notes',
    ]);

    expect(await command('publish', '../out', '--push')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--number'),
    });
    expect(await command('publish', '../out', '--push', '--comment', '--number', '1')).toMatchObject({
      code: 0,
      requests: [],
    });
    expect([hub.origin.git('log', '-1', '--format=%s', 'change'), hub.comments.length]).toEqual(['Add more', 1]);
    (await place.run(done, { args: args.slice(2) })).ends(0);
    expect(place.exists('../out/changes.patch')).toBe(false);
    expect((await command('publish', '../out', '--push', '--number', '1')).code).toBe(1);
    expect(JSON.parse((await command('threads', '--number', '1')).stdout)).toEqual({ findings: [] });
  });

  test('the Action reviews a fork as data, publishes from another job, and heeds what is open', async ({
    place,
    hub,
    expect,
  }) => {
    checkOut(place, hub, 'main');
    const inputs = { review: 'true', mode: '', 'fail-on': 'high' };
    const first = (await hub.act(turns(finding, say('One flaw.')), inputs, hub.event)).ends(1);
    expect([first.told.includes('THE-TITLE'), place.exists('b.js'), Number(first.outputs['cost-usd']) > 0]).toEqual([
      true,
      false,
      true,
    ]);
    const published = await hub.act(done, { from: first.outputs['output-dir'], publish: 'review, comment' }, hub.event);
    expect(published).toMatchObject({ code: 0, requests: [], outputs: { status: 'success', result: 'One flaw.' } });
    expect(hub.threads).toMatchObject([{ path: 'a.js', line: 10 }]);

    hub.threads[0].comments.push(hub.say('THE-REPLY', 'author'));
    const second = (await hub.act(done, { ...inputs, publish: 'review' }, hub.event)).ends(1);
    expect([second.told.includes('THE-REPLY'), hub.reviews.length]).toEqual([true, 1]);
    hub.threads[0].resolvedBy = 'maintainer';
    (await hub.act(done, inputs, hub.event)).ends(0);
  });

  test('the Action acts on a mention from a maintainer alone', async ({ place, hub, expect }) => {
    checkOut(place, hub, 'main');
    hub.add(hub.comments, { number: 1, body: 'SAID-BEFORE', login: 'stranger' });
    hub.add(hub.comments, { number: 1, body: 'EDITED-AFTER', login: 'stranger', updated_at: '2100-01-01T00:00:00Z' });
    const mention = (login, body, script = done) =>
      hub.act(
        script,
        { trigger: '@boldcreate', publish: 'push comment' },
        {
          action: 'created',
          issue: { number: 1, pull_request: {} },
          comment: { id: 99, body, user: { login }, created_at: new Date().toISOString() },
        },
      );
    expect(await mention('stranger', '@boldcreate go')).toMatchObject({
      code: 0,
      requests: [],
      outputs: { status: 'skipped' },
    });
    const run = (
      await mention('maintainer', '@boldcreate ADD-MORE', turns(bash('env; echo more >> b.js'), say('Add more')))
    ).ends(0);
    expect(run.told.match(/ADD-MORE|SAID-BEFORE|EDITED-AFTER|\+eval\(input\)/g).sort()).toEqual([
      '+eval(input)',
      'ADD-MORE',
      'SAID-BEFORE',
    ]);
    expect(run.told).not.toContain(TOKEN);
    expect([hub.origin.git('show', 'change:b.js'), hub.comments.length]).toEqual([
      expect.stringMatching(/line 50\nmore$/),
      3,
    ]);
  });

  test('the Action gives the failed logs, and fails where it cannot deliver', async ({ hub, expect }) => {
    hub.jobs.push(
      { name: 'lint', conclusion: 'success', log: 'GOOD-LOG' },
      { name: 'test', conclusion: 'failure', log: '2026-01-02T03:04:05.678Z BAD-LOG\n' },
    );
    const inputs = { prompt: 'fix it', 'failed-logs': '5', publish: 'pull-request' };
    const run = await hub.act(turns(bash('echo x > .gitlab-ci.yml'), say('Done.')), inputs, {});
    expect(run.told.match(/[A-Z]+-LOG|2026-01-02T/g)).toEqual(['BAD-LOG']);
    expect(run).toMatchObject({
      code: 1,
      outputs: { status: 'failed' },
      stderr: expect.stringMatching(/^::error .*--allow-ci-changes/m),
    });
    (await hub.act(done, { ...inputs, publish: 'pull-requests' }, {})).ends(2);
  });
});
