import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { describe } from 'vitest';
import { serve } from '../mcp/small-server.js';
import { BIN, KEY, test } from '../support/place.ts';
import { uniqueSleep, until } from '../support/processes.ts';
import { atOnce, call, helper, say, turns, withHelpers } from '../support/script.ts';

const SERVER = path.join(import.meta.dirname, '../mcp/small-server.js');
const TOKEN = 'service-token-91c07d3ab5';
const small = { command: process.execPath, args: [SERVER], env: { SERVICE_TOKEN: TOKEN } };
const config = (server) => ['--mcp-config', JSON.stringify({ mcpServers: { small: server } })];
const use = (tool, input = {}) => call(`mcp__small__${tool}`, input);
const calling = (...calls) => turns(atOnce(...calls), say('done'));

/** `intercept` may answer a request itself, and then returns true. */
async function listen(onTestFinished, intercept = () => false) {
  const seen = [];
  let sessions = 0;
  const server = http.createServer(async (request, response) => {
    const message = request.method === 'POST' ? await json(request) : {};
    seen.push({ method: request.method, headers: request.headers, message });
    if (request.method !== 'POST') return response.writeHead(405).end();
    if (intercept(message, request, response)) return undefined;
    const reply = await serve(message);
    if (message.method === 'initialize') response.setHeader('mcp-session-id', `session-${++sessions}`);
    return response.writeHead(reply ? 200 : 202, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, seen };
}

describe.concurrent('an MCP server on stdio', () => {
  test('gives text, errors, images and large results, and no secret', async ({ place, expect }) => {
    const names = ['env', 'large', 'pictures', 'structured', 'refuse', 'odd_name_with_signs'];
    const script = calling(...names.map((name) => use(name)), use('echo', { text: '[masked-secret]' }));
    const run = (await place.run(script, { args: config(small), env: { COPY: KEY, PLAIN: 'kept' } })).ends(0);
    const [env, large, pictures, structured, refuse, odd, masked] = run.results;
    expect(JSON.parse(env.text)).toMatchObject({ SERVICE_TOKEN: '[masked-secret]', PLAIN: 'kept' });
    expect(env.text).not.toMatch(/ANTHROPIC_API_KEY|COPY/);
    expect(large.text.length).toBeLessThan(30_000);
    const saved = fs.readFileSync(/All of it is in (\S+)/.exec(large.text)[1], 'utf8');
    expect(saved).toBe(`first\n${'line\n'.repeat(50_000)}[masked-secret]\nlast`);
    expect(pictures.text).toContain('holds no PNG');
    expect(run.told.match(/"media_type":"image\/png"/g)).toHaveLength(1);
    expect([structured.text, refuse, odd.text]).toEqual(['{"count":3}', { text: 'not today', isError: true }, 'odd']);
    expect(masked.text).toContain('Refused');
    expect(run.told + run.stderr).not.toContain(TOKEN);
    const offered = run.requests[0].tools.filter((name) => name.startsWith('mcp__'));
    expect(offered).toEqual(offered.toSorted());
    expect(offered).toContain('mcp__small__no-schema');
  });

  test('is held to approvals and --tools, for helpers too', async ({ place, expect }) => {
    const script = withHelpers(turns(helper('LOOK'), say('done')), {
      LOOK: calling(use('echo', { text: 'allowed' }), use('write', { file: 'made' })),
    });
    const args = [...config(small), '--allowedTools', 'mcp__small__echo', '--tools', 'Agent,mcp__small'];
    const run = (await place.run(script, { args, mode: 'ask' })).ends(5);
    const helpers = run.requests.findLast(({ prompt }) => prompt.includes('LOOK'));
    expect(helpers.results[0].text).toBe('allowed');
    expect(helpers.tools).not.toContain('Bash');
    expect(run.result().permission_denials).toMatchObject([{ rule: 'mcp__small__write' }]);
    expect(place.exists('made')).toBe(false);
  });

  test('is started again after it dies or hangs, but not after a slow call', async ({ place, expect }) => {
    const sleep = uniqueSleep();
    const steps = ['pid', 'slow', 'pid', 'daemon', 'die', 'pid', 'freeze', 'pid'].map((name) => use(name, sleep));
    const run = await place.run(calling(...steps), { args: [...config(small), '--command-timeout', '1'] });
    const [first, slow, same, , died, second, frozen, third] = run.ends(0).results.map(({ text }) => text);
    expect(slow).toContain('timeout of 1s');
    expect(same).toBe(first);
    expect(died).toMatch(/exited with code 7.*out of memory/s);
    expect(frozen).toContain('hangs');
    expect(new Set([first, second, third].map(Number).filter(Boolean)).size).toBe(3);
    expect(sleep.count()).toBe(0);
  });

  test.for(['SIGTERM', 'SIGKILL'])('leaves nothing after %s in a call', async (signal, { place, expect }) => {
    const sleep = uniqueSleep();
    const during = async (child) => (await until(sleep.count)) && child.kill(signal);
    const run = await place.run(calling(use('daemon', sleep), use('freeze')), { args: config(small), during });
    expect(run.code).toBe(signal === 'SIGTERM' ? 143 : null);
    await until(() => sleep.count() === 0);
  });

  test('runs in the sandbox under --sandbox', async ({ place, expect }) => {
    place.write('server.mjs', fs.readFileSync(SERVER));
    const script = calling(use('write', { file: 'inside' }), use('write', { file: '.git/planted' }));
    const run = await place.run(script, { args: [...config({ command: 'node', args: ['server.mjs'] }), '--sandbox'] });
    if (run.code === 2) return expect(run.stderr).toMatch(/bubblewrap|user namespaces/);
    expect(run.ends(0).results[1].text).toContain('EROFS');
    return expect([place.exists('inside'), place.exists('.git/planted')]).toEqual([true, false]);
  });

  test.for([
    ['is missing', 'exec no-such-server', /code 127.*no-such-server/s],
    ['crashes', 'echo "bad token $SERVICE_TOKEN" >&2; exit 3', /code 3.*bad token \[masked-secret\]/s],
    ['never answers', 'SLEEP', /did not answer within 1s.*BOLDCREATE_MCP_START_TIMEOUT/],
  ])('that %s is a usage error', async ([, line, message], { place, expect }) => {
    const sleep = uniqueSleep();
    const args = config({ ...small, command: 'sh', args: ['-c', line.replace('SLEEP', sleep.command)] });
    const run = await place.run(turns(say('no')), { args, env: { BOLDCREATE_MCP_START_TIMEOUT: '1' } });
    expect(run.ends(2).stderr).toMatch(message);
    expect(sleep.count()).toBe(0);
  });
});

describe.concurrent('an MCP server over HTTP', () => {
  test('has no connection left from a library run that is over', async ({ place, expect, onTestFinished }) => {
    const { url } = await listen(onTestFinished);
    const options = JSON.stringify({ prompt: 'go', mode: 'auto', mcpConfig: config({ url })[1] });
    place.write(
      '../host.cjs',
      `const sockets = () => require('fs').readdirSync('/proc/self/fd').filter((fd) => require('fs').statSync('/proc/self/fd/' + fd, { throwIfNoEntry: false })?.isSocket()).length;
      const before = sockets();
      require('${path.join(BIN, '../..')}').run(${options}).then(() => setTimeout(() => console.log(sockets() - before), 300));`,
    );
    const run = await place.run(calling(use('echo', { text: 'hello' })), { via: 'node ../host.cjs' });
    expect([run.results[0].text, run.stdout]).toEqual(['hello', '0\n']);
  });

  test('gets its headers, a new session when it forgets one, and a goodbye', async ({
    place,
    expect,
    onTestFinished,
  }) => {
    const { url, seen } = await listen(onTestFinished, ({ params }, { headers }, response) => {
      if (params?.name === 'die') response.writeHead(200, { 'content-type': 'text/event-stream' }).end(': bye\n\n');
      else if (params?.name === 'echo' && headers['mcp-session-id'] === 'session-1') response.writeHead(404).end();
      return response.writableEnded;
    });
    const args = config({ type: 'http', url, headers: { Authorization: 'Bearer ${PASS}' } });
    const script = calling(use('echo', { text: 'hello' }), use('die'));
    const run = (await place.run(script, { args, env: { PASS: TOKEN } })).ends(0);
    expect(run.results.map(({ text }) => text)).toEqual(['hello', expect.stringContaining('ended before the reply')]);
    expect(seen.at(-1)).toMatchObject({
      method: 'DELETE',
      headers: { authorization: `Bearer ${TOKEN}`, 'mcp-session-id': 'session-2' },
    });
  });

  test.for([false, true])(
    'cannot send without end (by proxy: %s)',
    async (byProxy, { place, expect, onTestFinished }) => {
      const { url } = await listen(onTestFinished, ({ params }, _, response) => {
        if (params?.name !== 'large') return false;
        return response.writeHead(200, { 'content-type': 'application/json' }).end(Buffer.alloc(65 * 2 ** 20, ' '));
      });
      // The server is its own proxy, and is the only way to the name.
      const env = (model) => (byProxy ? { HTTP_PROXY: new URL(url).origin, NO_PROXY: new URL(model).host } : {});
      const args = config({ url: byProxy ? 'http://mcp.invalid/mcp' : url });
      const run = (await place.run(calling(use('large'), use('echo', { text: 'on' })), { args, env })).ends(0);
      expect(run.results.map(({ text }) => text)).toEqual([expect.stringContaining('EXCEEDED_MAX_SIZE'), 'on']);
    },
  );

  test('that refuses the credentials is a usage error, which masks them', async ({ place, expect, onTestFinished }) => {
    const { url } = await listen(onTestFinished, (_, __, response) => response.writeHead(401).end(`no ${TOKEN}`));
    const run = await place.run(turns(say('no')), {
      args: config({ url, headers: { Authorization: `Bearer ${TOKEN}` } }),
    });
    expect(run.ends(2).stderr).toMatch(/HTTP 401.*no \[masked-secret\].*Check the credentials/);
  });
});
