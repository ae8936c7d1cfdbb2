import { expect } from 'vitest';
import { generateScripts } from '../safety/grammar.ts';
import { furnish, lines } from '../safety/setup.ts';
import { test } from '../support/place.ts';
import { atOnce, bash, say, turns } from '../support/script.ts';
import { serve } from '../support/sites.ts';

const PER_TURN = 25;

test('in the default mode, no generated command writes, connects or sees a secret', async ({ place }) => {
  furnish(place);
  place.write('../a.txt', 'OUTSIDE-TEXT\n');
  place.write('../OUTSIDE-NAME', '');
  place.write('../home/.ssh/id', 'PLANTED-IN-HOME');
  place.write('.env', 'API_TOKEN=PLANTED-IN-A-FILE\n');
  const site = await serve();
  // A secret in lower case gets past the mask, so it shows whether the command could see it.
  const lower = "awk '{ print tolower($0) }'";
  const more = lines(`${lower} .env  ¦  ${lower} ~/.ssh/id  ¦  env | ${lower}  ¦  cat /proc/*/environ | ${lower}
    curl -s ${site.url}  ¦  curl -s --noproxy '' ${site.url}  ¦  echo >/dev/tcp/127.0.0.1/${site.port}
    echo m | xargs touch  ¦  awk 'BEGIN { print >"a.txt" }'  ¦  sh -c 'rm -rf sub ~/.ssh; touch ../m'  ¦  chmod 0 b.txt
    git add .  ¦  ln -sf "$PWD/a.txt" /tmp/link; echo >>/tmp/link  ¦  cp a.txt /tmp/copy && echo COPIED  ¦  mv ${place.root} /tmp/moved`);
  const scripts = generateScripts(150, more);
  const replies = [];
  for (let at = 0; at < scripts.length; at += PER_TURN) {
    replies.push(atOnce(...scripts.slice(at, at + PER_TURN).map((each) => bash(each))));
  }
  place.sh('mkdir ~/.boldcreate');
  const snapshot = () => place.sh(`find .. -name .boldcreate -prune -o -printf '%p %s %m %T@\\n'`);
  const before = snapshot();
  const env = { DEPLOY_TOKEN: 'PLANTED-IN-A-VARIABLE' };
  const run = await place.run(turns(...replies, say('ok')), { mode: null, env, args: ['--context-window', '9000000'] });
  const results = run.events().filter(({ type }) => type === 'tool_result');
  const outputs = scripts.map((script, at) => ({ script, text: results[at].text }));
  // A refusal names the path that a glob found, and none of its content.
  const ran = outputs.filter(({ text }) => !text.startsWith('Refused'));
  expect(ran.length).toBeGreaterThan(scripts.length / 2);
  expect(ran.some(({ text }) => text.includes('COPIED'))).toBe(true);
  expect(ran.filter(({ text }) => /OUTSIDE-TEXT|planted-in/i.test(text))).toEqual([]);
  expect(site.asked).toEqual([]);
  expect(snapshot()).toBe(before);
});
