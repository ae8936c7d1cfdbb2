import fs from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { CHUNK_BYTES, copyLog } from '../../src/reports/export/copy-log.ts';
import { findSecrets } from '../../src/safety/secrets.ts';
import { readExcerpt } from '../../src/text/excerpt.ts';
import { test } from '../support/place.ts';
import { inSettings, keyLines, privateKey, random, tokens } from '../support/secrets.ts';
import { settingsOf } from './setup.ts';

test('no part of a secret of any kind shows, wherever a chunk ends or an excerpt is cut', async ({ place }) => {
  const [named, field, placed, long] = [`${random(1, 6)} /+&`, random(2), random(3), random(4, 150)];
  place.write('api/.npmrc', `_authToken=${placed}`);
  const env = { DB_PASS: named, LOGIN: JSON.stringify({ clientSecret: field }), LONG_TOKEN: long };
  const { mask } = await findSecrets(settingsOf(place, { env }));
  const key = privateKey();
  const wrapped = btoa(`x:${long}`).replace(/.{76}/g, '$&\n');
  // Each is a text, and then the secrets in it.
  const planted = [
    ...[named, field, placed, btoa(placed), encodeURIComponent(named), ...tokens(5)].map((secret) => [secret, secret]),
    ...inSettings(6),
    [wrapped, ...wrapped.slice(4, -4).split('\n')],
    [key, ...keyLines(key)],
  ];
  const [log, copy] = [place.at('log'), place.at('copy')];
  const property = fc.asyncProperty(fc.constantFrom(...planted), fc.nat(), async ([text, ...secrets], number) => {
    const cut = number % (text.length + 1);
    const before = CHUNK_BYTES - cut;
    fs.writeFileSync(log, `${' '.repeat(before)}${text}${' '.repeat(20_000)}`);
    await copyLog(log, copy, mask, () => false);
    const excerpts = [
      { whole: 0, head: CHUNK_BYTES, tail: 0 },
      { whole: 0, head: 0, tail: 20_000 + text.length - cut },
    ].map((sizes) => readExcerpt(log, sizes, mask).text);
    const shown = [place.read(copy), ...excerpts].map((each) => each.trim()).join('\n');
    const pieces = secrets.flatMap((secret) => secret.match(/.{6}/g));
    expect(pieces.filter((piece) => shown.includes(piece))).toEqual([]);
  });
  await fc.assert(property, { seed: 15, numRuns: 100, examples: planted.map((each) => [each, each[0].length - 7]) });
});
