import { expect } from 'vitest';
import { KEY, test } from '../support/place.ts';
import { bash, say, turns } from '../support/script.ts';

const AS_PROCESS_ONE = 'unshare -r --pid --fork --mount-proc';

test('as process 1, a killed server is gone, and a signal still ends the run in order', async ({ place, skip }) => {
  skip(place.sh(`${AS_PROCESS_ONE} true 2>&1 || echo refused`) !== '', 'this machine allows no process namespace');
  const script = turns(
    bash('sleep 99 >/dev/null 2>&1 & echo $! >pid; cat /proc/[0-9]*/environ >../seen'),
    bash('kill $(cat pid); while kill -0 $(cat pid) 2>/dev/null; do :; done; echo gone', { timeout_seconds: 5 }),
    bash('kill -TERM 1; sleep 99'),
    say('ok'),
  );
  const run = await place.run(script, { via: `echo piped | ${AS_PROCESS_ONE} "$@" --input-file <(echo named)` });
  expect(run.ends(143).results[1].text).toContain('gone');
  expect(run.told).toMatch(/named.*piped/s);
  expect(place.read('../seen')).not.toContain(KEY);
});
