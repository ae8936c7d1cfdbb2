import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readInputText } from '../../src/session/input-text.ts';

async function read(bytes, size = 5) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
  const [parts, warnings] = [[], []];
  for await (const part of readInputText(chunks, 'It', (text) => warnings.push(text))) parts.push(part);
  return { text: Buffer.concat(parts).toString(), warnings };
}

const SAVERS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
];

test('text is the same however it was saved, packed and cut into chunks', async () => {
  const words = fc.string({ unit: fc.constantFrom(...'a \né€語😀'), maxLength: 30 });
  const cases = [words, fc.constantFrom(...SAVERS), fc.boolean(), fc.integer({ min: 1, max: 9 })];
  const property = fc.asyncProperty(...cases, async (end, save, isPacked, size) => {
    // The start of the input is read in one piece, so the cuts that count come after it.
    const text = end.length % 5 ? end : `${'x'.repeat(8000)}${end}`;
    expect(await read(isPacked ? gzipSync(save(text)) : save(text), size)).toEqual({ text, warnings: [] });
  });
  await fc.assert(property, { seed: 15, numRuns: 100 });
});

test('lines in Windows-1252 are read with a warning, and the UTF-8 around them stays', async () => {
  const bytes = Buffer.concat([Buffer.from('语言 ✓\n'), Buffer.from('Don\x92t pay \x8012 to M\xfcller\xe9', 'latin1')]);
  expect(await read(bytes)).toEqual({
    text: '语言 ✓\nDon’t pay €12 to Mülleré',
    warnings: [expect.stringContaining('Windows-1252')],
  });
});

test('what is no text is refused with its cause', async () => {
  const packed = gzipSync(Array.from({ length: 999 }, (_, at) => at * at).join());
  await expect(read(packed.subarray(0, 500))).rejects.toThrow('damaged gzip');
  await expect(read(packed.subarray(10))).rejects.toThrow('is binary');
  await expect(read(Buffer.from('no BOM here', 'utf16le'))).rejects.toThrow('UTF-16 with no BOM');
  expect((await read(Buffer.from('./a\0./b\0'.repeat(20)))).text).toBe('./a\ufffd./b\ufffd'.repeat(20));
});
