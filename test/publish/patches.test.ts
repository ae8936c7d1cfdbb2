import fs from 'node:fs';
import { describe } from 'vitest';
import { startGitHub } from '../forges/fake-github.ts';
import { check } from '../reports/runs.ts';
import { test as placeTest } from '../support/place.ts';
import { found, publisher, pushChange, storeRun } from './setup.ts';

const PULL = { pullRequest: true, key: 'Fix it' };
const PUSH = { push: true, number: 1 };

const test = placeTest.extend({
  hub: async ({ place, onTestFinished }, use) => {
    const hub = await startGitHub(place, onTestFinished);
    pushChange(place);
    await use(Object.assign(hub, { publish: publisher(place, hub.env).publish }));
  },
});

describe('publish', () => {
  test('a pull request is opened, updated, and not reopened with the same patch', async ({ place, hub, expect }) => {
    const first = storeRun(place, [], {
      edit: 'printf "\\0\\377" > é.bin; echo x > run; chmod +x run',
      answer: '## Summary\n**Fix** #12 for @all [skip ci]',
    });
    hub.before = (id) => {
      if (id === 'pulls/create') throw hub.refuse(403, 'Actions may not create pull requests');
    };
    expect(await hub.publish(first, PULL)).toContain('403');
    hub.before = undefined;
    const branch = hub.origin.git('branch', '--list', 'boldcreate/fix-it-*').trim();
    const pushed = hub.origin.tip(branch);
    expect([await hub.publish(first, PULL), await hub.publish(first, PULL), hub.writes]).toEqual([
      '',
      '',
      ['pulls/create'],
    ]);
    expect([hub.origin.tip(branch), hub.origin.git('rev-parse', `${branch}^`)]).toEqual([
      pushed,
      hub.origin.tip('main'),
    ]);
    expect(hub.items).toMatchObject([
      { head: branch, base: 'main', title: 'Fix #\u200b12 for @\u200ball [\u200bskip ci]' },
    ]);
    expect(hub.origin.git('ls-tree', '-z', branch)).toMatch(/100755 blob \w+\trun\0.*é\.bin/);

    const second = storeRun(place, [], { edit: 'echo y > other', answer: 'Another fix' });
    expect(await hub.publish(second, PULL)).toBe('');
    expect([hub.items.length, hub.items[0].title, hub.origin.git('diff', '--name-only', 'main', branch)]).toEqual([
      1,
      'Another fix',
      'other',
    ]);
    hub.items[0].state = 'closed';
    expect([await hub.publish(second, PULL), hub.items.length]).toEqual(['', 1]);
    expect([await hub.publish(first, PULL), hub.items.length]).toEqual(['', 2]);
  });

  test('a branch that a person has amended is left alone, until a closed request keeps their work', async ({
    place,
    hub,
    expect,
  }) => {
    await hub.publish(storeRun(place, [], { edit: 'echo 1 > c' }), PULL);
    const [{ head }] = hub.items;
    const next = storeRun(place, [], { edit: 'echo 2 > c' });
    place.sh(
      `git fetch -q; git checkout -q ${head}; echo mine > d; git add d; git commit -q --amend --no-edit; git push -qf origin ${head}`,
    );
    const theirs = hub.origin.tip(head);
    expect(await hub.publish(next, PULL)).toContain('A person has pushed');
    hub.items[0].state = 'closed';
    expect([await hub.publish(next, PULL), hub.origin.tip(head)]).toEqual([
      expect.stringContaining('A person has pushed'),
      theirs,
    ]);
    hub.origin.git('update-ref', 'refs/pull/1/head', theirs);
    expect([await hub.publish(next, PULL), hub.origin.git('show', `${head}:c`)]).toEqual(['', '2']);
  });

  test('--push adds one commit, if the head has not moved and is ours', async ({ place, hub, expect }) => {
    const pull = hub.open({ head: 'change', base: 'main' });
    const [run, stale] = ['echo 1 >> b.js', 'echo 2 > c'].map((edit) => storeRun(place, [], { edit }));
    const before = hub.origin.tip('change');
    expect([await hub.publish(run, { ...PUSH, dryRun: true }), hub.origin.tip('change')]).toEqual(['', before]);
    expect([await hub.publish(run, PUSH), await hub.publish(run, PUSH)]).toEqual(['', '']);
    expect(await hub.publish(stale, PUSH)).toContain('where the run began');
    expect(hub.origin.git('rev-parse', 'change^')).toBe(before);
    pull.isFork = true;
    expect(await hub.publish(stale, PUSH)).toContain('from a fork');
    Object.assign(pull, { isFork: false, head: 'main' });
    expect(await hub.publish(stale, PUSH)).toContain('default branch');
  });

  test('a patch that is red, altered, out of bounds or for CI is refused', async ({ place, hub, expect }) => {
    const refusal = (events, options) => hub.publish(storeRun(place, events, options), PULL);
    expect(await refusal([check('npm test', false)], { edit: 'echo 1 > c' })).toContain('Only a green run');
    expect(await refusal([], {})).toContain('--patch');
    const altered = storeRun(place, [], { edit: 'echo 1 > c' });
    fs.appendFileSync(`${altered}/changes.patch`, '\n');
    expect(await hub.publish(altered, PULL)).toContain('not the patch');
    for (const name of ['../c', '.git/hooks/pre-push']) {
      expect(await refusal([], { patch: `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+x\n` })).toContain(
        'does not apply',
      );
    }
    const renamed = storeRun(place, [], {
      edit: 'git checkout -q main; mkdir -p .GitHub/workflows; git mv a.js .GitHub/workflows/a.yml',
    });
    expect(await hub.publish(renamed, PULL)).toContain('.GitHub/workflows/a.yml. Allow that with --allow-ci-changes');
    expect([hub.writes, hub.origin.git('branch', '--list', 'boldcreate/*')]).toEqual([[], '']);
    expect([await hub.publish(renamed, { ...PULL, allowCiChanges: true }), hub.writes]).toEqual(['', ['pulls/create']]);
  });

  test('an issue follows the findings, and only a finished run closes it', async ({ place, hub, expect }) => {
    const issue = (...events) => hub.publish(storeRun(place, events), { issue: true });
    const seen = () => hub.items.map(({ state, title }) => `${state} ${title}`);
    await issue(found('known', { state: 'accepted' }));
    expect(seen()).toEqual([]);
    await issue(found('A'));
    await issue(found('A'));
    expect(hub.writes).toEqual(['issues/create']);
    await issue(found('A'), found('B'));
    expect(await issue({ type: 'fault', status: 'model_error', reason: 'No key.' })).toContain('did not finish');
    expect(seen()).toEqual(['open BoldCreate: 2 findings']);
    hub.items[0].state = 'closed';
    await issue(found('B'), found('A'));
    expect(seen()).toEqual(['closed BoldCreate: 2 findings']);
    await issue(found('C'));
    expect(seen()).toEqual(['open BoldCreate: 1 finding']);
    await issue();
    expect(seen()).toEqual(['closed BoldCreate: no findings left']);
  });
});
