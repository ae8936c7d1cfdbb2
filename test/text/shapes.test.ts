import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { MASK } from '../../src/text/mask.ts';
import { createShapeMask } from '../../src/text/shapes.ts';
import { TOKEN_FORMATS } from '../../src/text/token-formats.ts';
import { inSettings, keyLines, privateKey, random, tokens } from '../support/secrets.ts';

const { hide, find } = createShapeMask();
const SEEDS = Array.from({ length: 40 }, (_, seed) => seed);

test('a token of every format is masked whole, whatever stands around it', () => {
  for (const around of ['%', 'A_B=%\n', '"line\\n%"', '(%).', '\x1b[1m%\x1b[0m']) {
    const missed = SEEDS.flatMap(tokens).filter(
      (token) => hide(around.replace('%', token)) !== around.replace('%', MASK),
    );
    expect(missed).toEqual([]);
  }
  const named = tokens(1).flatMap((token) => find(token).map(({ source }) => source.name));
  expect(named).toEqual(expect.arrayContaining(TOKEN_FORMATS.map(([issuer]) => `a token (${issuer})`)));
});

test('a credential in a URL or a header is masked, and the text around it is not', () => {
  expect(SEEDS.flatMap(inSettings).filter(([text, secret]) => hide(text) !== text.replace(secret, MASK))).toEqual([]);
});

test.for([
  ['as it is', (key) => key],
  ['with CRLF', (key) => key.replaceAll('\n', '\r\n')],
  ['in JSON', (key) => JSON.stringify({ key })],
  ['on one line', (key) => key.replaceAll('\n', ' ')],
  ['with numbered lines', (key) => key.replace(/^/gm, (_, at) => `${at}\t`)],
  ['as grep shows it', (key) => key.replace(/^/gm, 'deploy/Keys/notes.txt:')],
  ['in a diff', (key) => key.replace(/^/gm, '+')],
  ['without its end', (key) => key.split('\n').slice(0, -3).join('\n')],
  ['without its start', (key) => key.split('\n').slice(2).join('\n')],
])('a private key is masked %s', ([, show]) => {
  const encrypted = privateKey('rsa', { type: 'pkcs1', cipher: 'aes-128-cbc', passphrase: 'open' });
  for (const key of [privateKey(), privateKey('ec'), encrypted]) {
    const shown = hide(show(key));
    expect(keyLines(key).filter((line) => shown.includes(line.slice(-8)))).toEqual([]);
    expect(shown.split('\n')).toHaveLength(show(key).split('\n').length);
  }
});

test('ordinary text stays as it is', () => {
  const texts = [
    generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' }),
    ...['postgres://user:password@localhost/db', 'https://user:$TOKEN@host/a', 'https://a:{{ secret }}@b.c'],
    ...['amqp://rabbitmq:rabbitmq@queue', 'ssh://git@github.com/a/b', 'https://registry.test:8443/@scope/name'],
    ...[
      'Authorization: Bearer $API_TOKEN',
      'Authorization: authHeaderValue,',
      `Authorization: Basic ${btoa('user:pass')}`,
    ],
    ...[
      'npm_config_update_notifier',
      'hf_hub_download_with_progress',
      'task-runner-for-the-2nd-build',
      'xoxb-your-bot-token',
    ],
    ...[`ghp_${'x'.repeat(36)}`, `sha512-${random(1, 86)}==`, `?page=${random(2)}`, '?access_token=YOUR_ACCESS_TOKEN'],
    `if (text.startsWith('-----BEGIN ${'PRIVATE'} KEY-----')) return parsePrivateKeyFromPemText(text);`,
  ];
  expect(texts.map((text) => hide(text))).toEqual(texts);
});
