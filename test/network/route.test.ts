// Nothing here opens a connection: names are resolved by a table, and a route is only a decision.
import { expect, test } from 'vitest';
import { findRoute } from '../../src/network/route.ts';
import { parseHostPattern, parseHostPatterns } from '../../src/settings/hosts.ts';

const PUBLIC = '93.184.216.34';
const TABLE = {
  'a.test': [PUBLIC],
  'x.b.test': [PUBLIC],
  'mixed.test': ['10.0.0.5', PUBLIC],
  'inner.test': ['10.0.0.5'],
};

async function route(host, { allowed = [], mirrors = [], noProxy, port = 443, addresses = TABLE[host], ...more }) {
  const asked = [];
  const resolve = async (name) => {
    asked.push(name);
    if (!addresses) throw new Error('no such name');
    return addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  };
  const proxiesFor = () => (noProxy === undefined ? undefined : { httpProxy: 'http://proxy.test', noProxy });
  const policy = { allowed: parseHostPatterns(allowed), mirrors: parseHostPatterns(mirrors), proxiesFor, ...more };
  const { lookup, upstream, refused } = await findRoute({ host, port }, true, policy, resolve);
  let dialled = upstream;
  lookup?.(host, { all: true }, (_, found) => {
    dialled = found.map(({ address }) => address).join();
  });
  return `${dialled ?? `refused ${refused.host}`} after ${asked.length}`;
}

test('a name is resolved once, and only if it is allowed', async () => {
  expect(await route('a.test', { allowed: ['A.test.'] })).toBe(`${PUBLIC} after 1`);
  expect(await route('x.b.test', { allowed: ['*.b.test:443'] })).toBe(`${PUBLIC} after 1`);
  for (const host of ['b.test', 'xb.test', 'a.test']) {
    expect(await route(host, { allowed: ['*.b.test', 'a.test:80'] })).toBe(`refused ${host} after 0`);
  }
});

test('a private address is dialled only if it is named, or is a mirror', async () => {
  expect(await route('mixed.test', { allowsPublic: true })).toBe(`${PUBLIC} after 1`);
  expect(await route('inner.test', { allowed: ['inner.test', '10.0.0.5'] })).toBe('10.0.0.5 after 1');
  expect(await route('inner.test', { mirrors: ['inner.test:443'] })).toBe('10.0.0.5 after 1');
  expect(await route('inner.test', { mirrors: ['inner.test:80'], allowsPublic: true })).toMatch(/^refused/);
  const inner =
    '127.0.0.2 0.0.0.0 192.168.1.1 172.16.0.1 100.64.0.1 169.254.1.1 ::1 :: ::ffff:10.0.0.5 fd00::1 fe80::1 64:ff9b::a00:5';
  for (const address of inner.split(' ')) {
    expect(await route('a.test', { allowed: ['a.test'], addresses: [address] }), address).toMatch(/^refused/);
  }
});

test("the user's proxy serves all but what NO_PROXY names, and no private address", async () => {
  const through = (host, noProxy) => route(host, { allowsPublic: true, noProxy });
  expect(await through('unknown.test', '')).toBe('http://proxy.test after 1');
  expect(await through('x.b.test', 'x.b.tes, 10.0.0.0/8,x.b.test:80')).toBe('http://proxy.test after 1');
  for (const noProxy of ['*', 'b.test', 'c, .B.test', 'x.b.test:443']) {
    expect(await through('x.b.test', noProxy)).toBe(`${PUBLIC} after 1`);
  }
  expect(await through('mixed.test', '')).toBe('refused 10.0.0.5 after 1');
});

test('a pattern has one spelling, and nothing but a host and a port', () => {
  expect(['0x7f.1:80', '[0::1]'].map(parseHostPattern)).toEqual([{ host: '127.0.0.1', port: 80 }, { host: '[::1]' }]);
  const bad = ['', '*', '*.', 'a*.b', '*.1.2', 'a:0', 'a:70000', 'a/b', 'me@a', 'a,b', 'a b', '::1', 'http://a'];
  expect(bad.filter(parseHostPattern)).toEqual([]);
});
