import { expect } from 'vitest';
import { findMirrors } from '../../src/safety/mirrors.ts';
import { redactFile } from '../../src/safety/redact-file.ts';
import { createMask } from '../../src/text/mask.ts';
import { test } from '../support/place.ts';
import { settingsOf } from './setup.ts';

const AS_SAVED = {
  plain: (text) => text,
  'CRLF and a BOM': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'CR alone': (text) => text.replaceAll('\n', '\r'),
};
const IN_HOME = {
  '.npmrc':
    '//a.test/:_authToken = PLANTED\nregistry=https://a.test/\n; registry=https://old.test/\nhttps-proxy=http://me:PLANTED@proxy.test:3128\ncafile=~/ca.crt\n',
  '.yarnrc.yml': 'npmScopes:\n  a:\n    npmRegistryServer: "https://b.test"\n    npmAuthToken: PLANTED\n',
  '.bunfig.toml': '[install]\nregistry = { url = "https://c.test", token = "PLANTED" }\n',
  '.config/pip/pip.conf': '[global]\nindex-url = https://me:PLANTED@d.test:8443/simple\n',
  '.config/go/env': 'GOPROXY=https://e.test,direct\n',
  '.bundle/config': '---\nBUNDLE_X__TEST: "me:PLANTED"\nBUNDLE_MIRROR__ALL: "https://f.test"\n',
  '.composer/config.json':
    '{"config":{"bearer":{"x":"PLANTED"}},"repositories":{"a":{"type":"composer","url":"https://g.test"}}}',
};

test.for(Object.keys(AS_SAVED))("mirrors are the user's, less their credentials: %s", (kind, { place }) => {
  for (const [file, text] of Object.entries(IN_HOME)) place.write(`../home/${file}`, AS_SAVED[kind](text));
  place.write('../home/ca.crt', 'CERTIFICATE');
  place.write('own.npmrc', 'registry=https://checkout.test/');
  const env = { UV_INDEX_URL: 'http://PLANTED@h.test/', NPM_CONFIG_USERCONFIG: place.at('own.npmrc') };
  const mirrors = findMirrors(settingsOf(place, { env }), createMask([]));
  const hosts = new Set(mirrors.hosts.map(({ host }) => host).filter((host) => host.endsWith('.test')));
  expect([...hosts].sort()).toEqual([...'abcdefgh'].map((name) => `${name}.test`));
  expect(JSON.stringify([[...mirrors.files], mirrors.env])).not.toContain('PLANTED');
  expect(mirrors.files.get(`${place.home}/ca.crt`)).toBe('CERTIFICATE');
  expect(mirrors.proxyEnv.HTTPS_PROXY).toContain('proxy.test:3128');
});

test('an env file loses its secrets however it was saved', () => {
  const text = 'API_KEY=PLANTED\nPORT=1\nexport DB_PASSWORD = "PLANTED"\n# OLD_TOKEN=PLANTED\n';
  for (const saved of [...Object.values(AS_SAVED).map((save) => save(text)), Buffer.from(text, 'utf16le').toString()]) {
    expect(redactFile('.env', saved, createMask([])).replaceAll('\0', '')).not.toContain('PLANTED');
  }
});
