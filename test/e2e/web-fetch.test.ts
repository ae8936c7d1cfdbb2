import zlib from 'node:zlib';
import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { atOnce, call, say, turns } from '../support/script.ts';
import { serve } from '../support/sites.ts';

const HTML = { 'content-type': 'text/html' };
const fetchAll = (place, inputs, args) =>
  place.run(turns(atOnce(...inputs.map((url) => call('WebFetch', url.url ? url : { url }))), say('ok')), { args });

test.concurrent('a page comes as text, within bounds', async ({ place, onTestFinished }) => {
  const pages = {
    '/a': [200, HTML, '<script>junk()</script><h1>Advisory</h1><a href="b">next</a><table><tr><td>a<td>1.2</table>'],
    '/latin': [200, HTML, Buffer.from('<meta charset="iso-8859-2">\xb3\xf3d\xbc', 'latin1')],
    '/bomb': [200, { 'content-encoding': 'gzip' }, zlib.gzipSync('line\n'.repeat(4e6))],
    '/deep': [200, HTML, `top${'<div>'.repeat(5000)}`],
    '/image': [200, { 'content-type': 'image/png' }, 'x'],
    '/gone': [404, {}, 'not here'],
    '/loop': [302, { location: '/loop' }, ''],
    '/file': [302, { location: 'file:///etc/hosts' }, ''],
  };
  const site = await serve(
    ({ url }, out) => out.writeHead(...pages[url].slice(0, 2)).end(pages[url][2]),
    onTestFinished,
  );
  const urls = [
    ...Object.keys(pages).map((name) => site.url + name),
    { url: `${site.url}/bomb`, offset: 28_002 },
    'a b',
  ];
  const { results } = (await fetchAll(place, urls, ['--allow-host', site.host])).ends(0);
  expect(results.map(({ text }) => text)).toEqual(
    [
      new RegExp(`^<page>\\s*Advisory\\s+next \\[${site.url}/b\\]\\s+a \\| 1.2`),
      /łódź/,
      /5,242,880 characters. Go on with offset 28000.*too large/s,
      /top/,
      /not text/,
      /status 404.*not here/s,
      /more than 10 times/,
      /Not followed/,
      /^<page>\nne\nline/,
      /must be an http/,
    ].map((text) => expect.stringMatching(text)),
  );
});

test.concurrent('each redirect and each address is judged afresh', async ({ place, onTestFinished }) => {
  const shut = await serve(undefined, onTestFinished);
  const open = await serve((_, out) => out.writeHead(302, { location: shut.url }).end(), onTestFinished);
  const urls = [open.url, `http://localhost:${shut.port}`, shut.url];
  const refused = await fetchAll(place, urls, ['--allowedTools', `WebFetch(domain:${open.host})`, 'WebFetch']);
  const rules = refused
    .ends(5)
    .result()
    .permission_denials.map(({ rule }) => rule);
  expect([rules.length, open.asked.length, shut.asked]).toEqual([3, 1, []]);
  const allowed = await fetchAll(place, [open.url], ['--allow-host', open.host, '--allowedTools', ...rules]);
  expect(allowed.ends(0).results[0].text).toMatch(/Redirected to.*SITE-TEXT/s);
  const denial = ['--allow-host', '127.0.0.1', '--disallowedTools', `WebFetch(domain:${shut.host})`];
  expect((await fetchAll(place, [open.url], denial)).results[0].text).toContain('forbids fetching');
});

test.concurrent('a host that is no host is a usage error', async ({ place }) => {
  for (const args of [
    ['--allow-host', 'https://example.com/'],
    ['--allowedTools', 'WebFetch(example.com)'],
  ]) {
    expect((await place.run(turns(say('ok')), { args })).ends(2).stderr).toContain('no scheme or path');
  }
});
