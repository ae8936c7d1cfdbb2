import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CHUNK_BYTES, copyLog } from '../../../src/reports/export/copy-log.ts';
import { recordSecretHashes, withSecretHashes } from '../../../src/reports/stored/secret-hashes.ts';
import { createMask, MASK } from '../../../src/text/mask.ts';
import { scratchFolder } from '../runs.ts';

const SECRETS = ['token-0123456789', 'pässwörd-密码-😀-long'];

async function copied(folder, bytes, mask, isLate = () => false) {
  fs.writeFileSync(path.join(folder, 'from'), bytes);
  await copyLog(path.join(folder, 'from'), path.join(folder, 'to'), mask, isLate);
  return fs.readFileSync(path.join(folder, 'to'));
}

test.each(['known', 'printed'])(
  'a %s secret is masked wherever a chunk ends, and no other byte changes',
  async (how) => {
    const folder = scratchFolder();
    recordSecretHashes(folder, createMask(SECRETS));
    const mask = how === 'known' ? createMask(SECRETS) : withSecretHashes(folder, createMask([]));
    const noise = fc.oneof(fc.uint8Array({ maxLength: 8 }), fc.constant(Buffer.from('😀é')));
    const parts = fc.array(fc.tuple(noise, fc.constantFrom(...SECRETS), noise), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(fc.nat(60), parts, async (short, list) => {
      const join = (spell) =>
        Buffer.concat([
          Buffer.alloc(CHUNK_BYTES - short, '.'),
          ...list.flatMap(([a, secret, b]) => [a, Buffer.from(spell(secret)), b]),
        ]);
      const copy = await copied(folder, join(String), mask);
      expect(copy.toString('latin1').slice(CHUNK_BYTES - 70)).toBe(
        join(() => MASK)
          .toString('latin1')
          .slice(CHUNK_BYTES - 70),
      );
    });
    await fc.assert(property, { seed: 3, numRuns: 80 });
  },
);

test('prints hold no part of a secret', () => {
  const folder = scratchFolder();
  recordSecretHashes(folder, createMask([SECRETS[0]]));
  expect(fs.readFileSync(path.join(folder, 'secret-prints.txt'), 'utf8')).toMatch(/^(\d\d -?\d{1,10} \d{1,4}\n)+$/);
});

test('a late copy keeps the start and the end, says so, and shows no part of a secret at the cuts', async () => {
  const log = `start${SECRETS[0].repeat(CHUNK_BYTES / 2)}end`;
  const copy = String(await copied(scratchFolder(), log, createMask(SECRETS), () => true));
  expect(copy.replaceAll(MASK, '')).toMatch(/^start\n\[… 589,832 bytes left out: .*\]\nend$/);
});
