import { describe, expect } from 'vitest';
import { test } from '../support/place.ts';
import { bash, call, report, say, sequence, turns } from '../support/script.ts';

const json = ['--output-format', 'json'];

describe.concurrent('a deleted', () => {
  test('working folder is named to the agent, and fails --verify', async ({ place }) => {
    const script = turns(bash('rm -rf "$PWD"'), bash('true'), say('done'));
    const run = (await place.run(script, { args: ['--verify', 'true', '--verify-attempts', '1'] })).ends(1);
    expect(run.results[1].text).toContain(`${place.cwd} no longer exists`);
  });

  test('working folder is a usage error at the start', async ({ place }) => {
    const run = await place.run(turns(say('no')), { args: [...json, '--junit', 'j'], via: 'rm -rf "$PWD"; "$@"' });
    expect(JSON.parse(run.ends(2).stdout).reason).toContain('working folder');
  });

  test('workspace ends the run', async ({ place }) => {
    const run = await place.run(turns(bash('rm -rf ~/.boldcreate'), say('done')), { args: json });
    expect([run.code, JSON.parse(run.stdout).reason]).toEqual([70, expect.stringContaining('was deleted')]);
  });

  test.for(['rm -rf ~/.boldcreate', 'cp -a ~/.boldcreate ~/copy && rm -rf ~/.boldcreate && mv ~/copy ~/.boldcreate'])(
    'workspace ends the run where no command of its own did it: %s',
    async (line, { place }) => {
      const script = () => {
        place.sh(line);
        return call('ReportOutcome', { done: true, reason: 'fine', answer: 'fine' });
      };
      const run = await place.run(script, { args: json });
      expect([run.code, JSON.parse(run.stdout).reason]).toEqual([70, expect.stringContaining('was deleted')]);
    },
  );

  test('folder of logs starts no command, and a resume makes it anew', async ({ place }) => {
    const lose = () => {
      place.sh('rmdir ~/.boldcreate/workspaces/*/tasks');
      return bash('touch ran');
    };
    const run = await place.run(turns(lose, { ...report(false), delayMs: 200 }, say('no')));
    expect([run.results[0].text, place.exists('ran')]).toEqual([expect.stringContaining('task-1.log'), false]);
    (await place.run(sequence(bash('touch ran'), say('done')), { args: ['--resume', run.id] })).ends(0);
    expect(place.exists('ran')).toBe(true);
  });
});
