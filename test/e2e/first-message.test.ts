import fs from 'node:fs';
import { expect } from 'vitest';
import { readGroup } from '../../src/processes/tags.ts';
import { test } from '../support/place.ts';
import { until } from '../support/processes.ts';
import { helper, say, turns, withHelpers } from '../support/script.ts';

const ok = turns(say('ok'));
const firstMessage = ({ body }) => body.messages[0].content.map(({ text }) => text).join('\n');

test('the agent and its helpers are told the state of a shallow clone', async ({ place }) => {
  place.sh(`touch lock.yaml private.txt; git add .; git commit -qm older; git commit -q --allow-empty -m 'the newest'
    git checkout -qb topic; git clone -q --depth 1 file://$PWD ../clone; cd ../clone; echo 1 | tee lock.yaml private.txt >new`);
  const script = withHelpers(turns(helper('PART'), say('ok')), { PART: ok });
  const run = await place.run(script, { via: 'cd ../clone; "$@"', args: ['--disallowedTools', 'Read(private.txt)'] });
  for (const text of run.ends(0).requests.map(firstMessage)) {
    expect(text).toMatch(
      /topic; uncommitted: M lock.yaml, \?\? new\n.*shallow.*the newest\nFiles: lock.yaml, new\n.*git/s,
    );
  }
});

test('the facts are bounded, and an agent with no tool to look gets none', async ({ place }) => {
  place.sh('git commit -q --allow-empty -m "$(seq -s, 3000)"; seq -f "a-file-with-a-long-name-%g" 300 | xargs touch');
  const text = firstMessage((await place.run(ok)).ends(0).requests[0]);
  expect([text.length < 1500, text]).toEqual([true, expect.stringMatching(/Files: .*and 2\d\d more/)]);
  expect(firstMessage((await place.run(ok, { args: ['--tools', ''] })).ends(0).requests[0])).toBe('do the job');
});

test.for(['waits for it briefly', 'is killed'])(
  'a git that hangs is ended where the runner %s',
  async (how, { place }) => {
    place.write('../bin/git', `#!/bin/sh\necho $$ >>${place.root}/pids; exec sleep 60`);
    fs.chmodSync(place.at('../bin/git'), 0o755);
    const pids = () => (place.exists('../pids') ? place.read('../pids').trim().split('\n').map(Number) : []);
    const during = (child) => how === 'is killed' && until(() => pids().length === 2).then(() => child.kill('SIGKILL'));
    const run = await place.run(ok, { env: { PATH: `${place.root}/bin:${process.env.PATH}` }, during });
    if (how !== 'is killed') expect(firstMessage(run.ends(0).requests[0])).toContain('state of the tree unknown');
    await until(() => pids().length === 2 && !pids().some(readGroup));
  },
);
