import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { bash, say, turns } from '../support/script.ts';

const ok = say('ok');

test('a transcript that lost more than its end is not carried on', async ({ place }) => {
  const { workspace } = (await place.run(turns(bash('echo one'), ok))).ends(0);
  const file = `${workspace}/transcript.jsonl`;
  const whole = place.read(file);
  const resume = (text, args = ['--resume', workspace]) => {
    place.write(file, text);
    return place.run(turns(ok), { args });
  };
  const reply = /^\{"type":"reply".*\n/m;
  expect((await resume('\0'.repeat(4096))).ends(2).stderr).toContain('damaged throughout');
  expect((await resume(whole.replace(reply, '{"ty\n'), ['--continue'])).ends(2).stderr).toMatch(/line \d+ is damaged/);
  expect((await resume(whole.replace(reply, ''))).ends(2).stderr).toContain('is missing');
  const cut = (await resume(whole.slice(0, whole.indexOf('"tool_result"')))).ends(0);
  expect([cut.stderr, cut.results[0].text]).toEqual([
    expect.stringContaining('is damaged'),
    expect.stringContaining('Interrupted'),
  ]);
  (await place.run(turns(ok), { args: ['--continue'] })).ends(0);
});

test("--continue passes over other folders' unreadable runs", async ({ place }) => {
  const { id, workspace } = (await place.run(turns(ok))).ends(0);
  place.write(`${workspace}/../a/transcript.jsonl`, '{"type":"run_started","format_version":99,"cwd":"/other"}\n');
  place.write(`${workspace}/../b/transcript.jsonl`, '{"type":"note"}\n');
  const run = await place.run(turns(ok), { args: ['--continue'] });
  expect([run.code, run.id, run.stderr.match(/passed over/g).length]).toEqual([0, id, 1]);
});
