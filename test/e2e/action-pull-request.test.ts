import { describe } from 'vitest';
import { runAction } from '../action/run-action.ts';
import { startGitHub } from '../forges/fake-github.ts';
import { listen, serveGit, TOKEN } from '../forges/serve.ts';
import { test } from '../support/place.ts';
import { say, turns } from '../support/script.ts';

/** A shallow checkout of a pull request that rewrites AGENTS.md. Returns the event. */
function checkOutPullRequest(place) {
  const base = place.sh(`git init -q ../origin && cd ../origin
    echo BASE-RULES > AGENTS.md && git add . && git commit -qm base && git rev-parse HEAD
    echo HEAD-RULES > AGENTS.md && git commit -qam head && cd ../repo
    git remote add origin "file://$PWD/../origin" && git fetch -q --depth=1 origin HEAD && git checkout -q FETCH_HEAD`);
  return { pull_request: { number: 7, base: { sha: base.trim() } } };
}

describe.concurrent('the Action on a pull request', () => {
  test('reads the instructions of the base, which it fetches with the token', async ({
    place,
    expect,
    onTestFinished,
  }) => {
    const event = checkOutPullRequest(place);
    const server = await listen(onTestFinished, serveGit(place));
    place.sh(`git remote set-url origin ${server}/origin`);
    const run = await runAction(place, turns(say('done')), {}, { event, env: { GITHUB_SERVER_URL: server } });
    expect(run.ends(0).told.match(/[A-Z]+-RULES/g)).toEqual(['BASE-RULES']);
    expect(place.read('.git/config')).not.toContain('extraheader');
  });

  test('reads no instructions where the base cannot be had', async ({ place, expect }) => {
    const event = checkOutPullRequest(place);
    place.sh('rm -rf ../origin');
    const run = await runAction(place, turns(say('done')), {}, { event });
    expect(run.ends(0).told).not.toContain('-RULES');
    expect(run.stderr).toMatch(/^::warning .*could not be fetched/m);
  });

  test('keeps one comment up to date, and edits no other', async ({ place, expect, onTestFinished }) => {
    const event = { issue: { number: 7 } };
    const { comments, env, say: written } = await startGitHub(place, onTestFinished);
    const other = (id, body) => ({ ...written(body, id % 2 ? 'someone' : 'other-app[bot]'), number: 7 });
    comments.push(...Array.from({ length: 230 }, (_, at) => other(at + 1, 'hello')));
    const comment = (answer, more) =>
      runAction(place, turns(say(answer)), { comment: 'true', ...more }, { event, env });

    await comment('FIRST');
    const first = comments[230].body;
    expect(first).toContain('FIRST');
    comments.push(other(232, first), other(233, first));
    await comment(`SECOND @everyone <img src=x> ![a](http://localhost/a) ${TOKEN}\n${'long line\n'.repeat(9000)}`);
    expect(comments.slice(231).map(({ body }) => body)).toEqual([first, first]);
    expect(comments[230].body).toContain('SECOND <code>@everyone</code> &lt;img');
    expect(comments[230].body).not.toMatch(/FIRST|!\[|ghs_/);
    await comment('THIRD', { 'comment-key': 'another' });
    expect(comments).toHaveLength(234);

    const refused = await comment('FOURTH', { 'github-token': 'read-only' });
    expect(refused.ends(0).stderr).toMatch(/^::warning .*403.*pull-requests: write/m);
  });
});
