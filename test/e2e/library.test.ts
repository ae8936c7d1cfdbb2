// Each test runs a host program that has the package in its node_modules.
import path from 'node:path';
import { expect } from 'vitest';
import { BIN, KEY, test } from '../support/place.ts';
import { uniqueSleep, until } from '../support/processes.ts';
import { atOnce, background, bash, call, report, say, silence, turns } from '../support/script.ts';
import { serve } from '../support/sites.ts';

/** `body` prints one JSON value. */
async function host(place, script, body, options = {}) {
  place.sh(`mkdir ../node_modules; ln -s '${path.join(BIN, '../..')}' ../node_modules/boldcreate`);
  place.write(
    '../host.mjs',
    `import fs from 'node:fs';\nimport { run } from 'boldcreate';\nconst print = (value) => console.log(JSON.stringify(value));\n${body}`,
  );
  const ended = await place.run(script, { via: 'exec node --expose-gc ../host.mjs', ...options });
  expect(ended.stderr).toBe('');
  return { ...ended, printed: ended.stdout && JSON.parse(ended.stdout) };
}

test.concurrent('a custom tool needs no approval, and is checked, masked and cut', async ({ place }) => {
  const ticket = (id) => call('Ticket', { id });
  const { printed, results } = await host(
    place,
    turns(atOnce(ticket('7'), ticket('seven'), ticket(0)), ticket(1), say('found')),
    `const parameters = { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] };
    const look = ({ id }) => { if (!id) throw new Error('no such ticket'); return id + 1 + process.env.ANTHROPIC_API_KEY + 'x'.repeat(99_999); };
    const lines = [];
    const result = await run({ prompt: 'go', customTools: [{ name: 'Ticket', description: 'Reads one', parameters, run: look }], onEvent: (line) => lines.push(line) });
    print({ result, first: lines[0], last: lines.at(-1), stored: JSON.parse(fs.readFileSync(result.workspace + '/result.json')) });`,
  );
  expect(printed.result).toMatchObject({ status: 'success', result: 'found' });
  expect([printed.stored, printed.last, printed.first.subtype]).toEqual([printed.result, printed.result, 'init']);
  expect(results.map(({ isError }) => isError)).toEqual([false, true, true, false]);
  expect(results[0].text).toMatch(/^8\[masked-secret\]x/);
  expect([results[0].text.length < 32_000, results[2].text]).toEqual([true, 'no such ticket']);
  expect(JSON.stringify(printed)).not.toContain(KEY);
});

test.concurrent('bad options resolve to a usage error that names the cause', async ({ place }) => {
  const { printed, requests } = await host(
    place,
    turns(say('unused')),
    `const tool = { name: 'Bash', description: '', parameters: { type: 'object' }, run: () => '' };
    const all = [{ prompt: undefined }, { maxturn: 3 }, { timeout: 'soon', junit: 'j.xml' }, { cwd: 'nowhere' }, { customTools: [tool] }, { customTools: [{ ...tool, name: 'a b' }] }];
    print(await Promise.all(all.map((more) => run({ prompt: 'go', ...more }))));`,
  );
  const causes = ['no prompt', 'Did you mean maxTurns?', '--timeout must be', 'nowhere', 'named Bash', 'needs a name'];
  expect(printed).toMatchObject(causes.map((cause) => ({ exit_code: 2, reason: expect.stringContaining(cause) })));
  expect([requests.length, place.exists('j.xml')]).toEqual([0, true]);
});

test.concurrent('runs side by side keep to their own folder, variables and paths', async ({ place }) => {
  place.sh('for who in a b c; do git init -q $who; done');
  const { printed } = await host(
    place,
    turns(bash('echo $WHO >who'), call('ReportFinding', { title: 'odd', severity: 'low', detail: 'why' }), say('ok')),
    `const one = async (who) => {
      const seen = new Set();
      const options = { mode: 'auto', patch: 'p.patch', verify: 'grep -qx $WHO who', protect: 'none/**', findings: true, input: 'some data' };
      const result = await run({ prompt: 'go', cwd: who, env: { ...process.env, WHO: who }, ...options, onEvent: ({ subtype }) => seen.add(subtype) });
      return [result.assurance, result.changed_files, ['check', 'finding', 'warning'].every((each) => seen.has(each))];
    };
    print(await Promise.all(['a', 'b', 'c'].map(one)));`,
  );
  expect(printed).toEqual(Array(3).fill(['checked', ['who'], true]));
  for (const who of 'abc') expect(place.read(`${who}/p.patch`)).toContain(`\n+${who}\n`);
});

const HELD = `const held = async () => {
      await new Promise((resume) => setTimeout(resume, 300));
      return [fs.readdirSync('/proc/self/fd').length, process.getActiveResourcesInfo(), process.eventNames().map((name) => process.listenerCount(name))];
    };`;

test.concurrent('a run gives back its lock, descriptors, timers and listeners, and may be resumed', async ({
  place,
}) => {
  const { printed } = await host(
    place,
    turns(bash('true'), bash('sleep 99 &'), bash('echo 3'), bash('echo 4'), background('sleep 99'), say('ok')),
    `${HELD}
    const once = (more) => run({ prompt: 'go', mode: 'auto', lock: 'x', verify: 'true', patch: '../p', outputDir: '../out', ...more });
    const { session_id } = await once();
    const before = await held();
    const results = [await once(), await once({ maxTurns: 1 }), await once({ jsonSchema: '{' }), await once({ resume: session_id })];
    print({ before, after: await held(), codes: results.map((each) => each.exit_code) });`,
  );
  expect(printed).toMatchObject({ after: printed.before, codes: [0, 4, 2, 0] });
});

test.concurrent('hooks, a skill, a judge, WebFetch and the sandbox leave nothing behind, and say nothing', async ({
  place,
  onTestFinished,
}) => {
  const site = await serve(undefined, onTestFinished);
  place.write('.claude/commands/look.md', 'LOOK at $ARGUMENTS');
  const hooks = Array.from({ length: 11 }, (_, at) => ({ type: 'command', command: `sleep 0.1 # ${at}` }));
  place.write('hooks.json', JSON.stringify({ hooks: { Stop: [{ hooks }] } }));
  const work = turns(atOnce(call('WebFetch', { url: site.url }), bash(`curl -s ${site.url}`)), say('ok'));
  const { printed } = await host(
    place,
    (request) => (request.prompt.startsWith('LOOK') ? work(request) : report(true)),
    `${HELD}
    const once = () => run({ prompt: '/look it', settings: 'hooks.json', expect: 'it was seen', allowHost: '${site.host}' });
    await once();
    const before = await held();
    const { assurance } = await once();
    print({ before, after: await held(), assurance });`,
  );
  expect([printed.after, printed.assurance, site.asked.length]).toEqual([printed.before, 'checked', 4]);
});

test.concurrent("the host's fetch keeps Node's own dispatcher", async ({ place, onTestFinished }) => {
  const site = await serve(undefined, onTestFinished);
  const { printed } = await host(
    place,
    turns(call('WebFetch', { url: site.url }), say('ok')),
    `await run({ prompt: 'go', allowHost: '${site.host}' });
    print(globalThis[Symbol.for('undici.globalDispatcher.1')].constructor.toString());`,
  );
  const own = `Response; console.log(JSON.stringify(globalThis[Symbol.for("undici.globalDispatcher.1")].constructor.toString()))`;
  expect([printed, site.asked.length]).toEqual([JSON.parse(place.sh(`node -e '${own}'`)), 1]);
});

test.concurrent('one signal interrupts many runs, and a time limit counts from the call', async ({ place }) => {
  const { printed } = await host(
    place,
    ({ prompt }) => (prompt === 'wait' ? silence : say('ok')),
    `const signal = AbortSignal.timeout(6000);
    const results = await Promise.all(Array.from({ length: 12 }, () => run({ prompt: 'wait', signal })));
    print([...new Set(results.map((each) => each.status)), (await run({ prompt: 'go', signal })).status, (await run({ prompt: 'go', timeout: 6 })).status]);`,
  );
  expect(printed).toEqual(['interrupted', 'interrupted', 'success']);
});

test.concurrent('commands end when the host is killed', async ({ place }) => {
  const sleep = uniqueSleep();
  await host(place, turns(bash(`setsid -f ${sleep.command}`), silence), `await run({ prompt: 'go', mode: 'auto' });`, {
    async during(child) {
      await until(() => sleep.count());
      child.kill('SIGKILL');
    },
  });
  await until(() => sleep.count() === 0);
  expect(sleep.count()).toBe(0);
});
