import { expect } from 'vitest';
import { readMcpConfig } from '../../src/mcp/config.ts';
import { variablesOf } from '../../src/mcp/config-secrets.ts';
import { findSecrets } from '../../src/safety/secrets.ts';
import { KEY, test } from '../support/place.ts';

const env = { SET: 'value', EMPTY: '', ANTHROPIC_API_KEY: KEY, COPY: KEY };
const inline = (servers) => JSON.stringify({ mcpServers: servers });
const read = (...mcpConfig) => readMcpConfig({ mcpConfig, env, cwd: '/project' });

test('variables are filled in, and a later entry wins', async () => {
  const server = { command: '${SET}', args: ['${EMPTY:-other}', '${UNSET:-}', '$SET', 8], env: { A: 'x${SET}' } };
  const servers = await read(
    inline({ 'my.db': { command: 'old' } }),
    inline({ 'my.db': server, off: { disabled: true } }),
  );
  expect(servers).toEqual([
    { type: 'stdio', name: 'my_db', argv: ['value', 'other', '', '$SET', '8'], env: { A: 'xvalue' }, cwd: '/project' },
  ]);
});

test('a file may have a BOM, CRLF, comments and trailing commas', async ({ place }) => {
  place.write('mcp.json', '\ufeff{\r\n// ours\r\n"mcpServers": {"a": {"command": "x",},}\r\n}\r\n');
  expect(await read(place.at('mcp.json'))).toEqual(await read(inline({ a: { command: 'x' } })));
});

test.for([
  ['{"servers": {}}', 'no "mcpServers" object'],
  ['{"mcpServers": ', 'not valid JSON'],
  ['missing.json', 'there is no such file'],
  [inline({ a: [] }), 'must be an object'],
  [inline({ a: {} }), 'needs a "command" or a "url"'],
  [inline({ a: { command: 'x', args: '-y z' } }), '"args" must be a list'],
  [inline({ a: { command: 'x', Args: [] } }), 'Did you mean "args"'],
  [inline({ a: { command: '${EMPTY}' } }), 'EMPTY is not set'],
  [inline({ a: { command: 'x', env: { B: '${COPY}' } } }), 'model key in ANTHROPIC_API_KEY'],
  [inline({ a: { type: 'ws' } }), 'stdio, http or sse'],
  [inline({ a: { url: 'localhost:80' } }), 'http://'],
  [inline({ a: { url: 'http://localhost', headers: { A: 'b\nc' } } }), 'line break'],
  [inline({ 'a.b': { command: 'x' }, a_b: { command: 'x' } }), 'Rename one'],
])('%s is refused', async ([given, message]) => {
  await expect(read(given)).rejects.toMatchObject({
    ending: { status: 'usage_error', reason: expect.stringContaining(message) },
  });
});

test('secrets are found wherever a config holds them', async ({ place }) => {
  const secrets = Array.from({ length: 8 }, (_, at) => `confidential-${at}`);
  const [a, b, c, d, e, f, g, h] = secrets;
  const servers = await read(
    inline({
      local: { command: 'x', args: [`--api-key=${a}`, '--token', b, `db://me:${c}@host`], env: { MY_TOKEN: d } },
      remote: {
        url: `http://localhost/?key=${e}`,
        headers: { Authorization: `Bearer ${f}`, 'X-Api-Key': g, Cookie: `id=${h}`, Accept: 'application/json' },
      },
    }),
  );
  const { mask } = await findSecrets(
    { env: {}, envFiles: [], cwd: place.cwd, userHome: place.home },
    servers.flatMap(variablesOf),
  );
  expect(mask.words.filter((word) => word.includes('-')).toSorted()).toEqual(secrets);
});
