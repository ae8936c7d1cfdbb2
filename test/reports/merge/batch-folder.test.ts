import fc from 'fast-check';
import { expect } from 'vitest';
import { discardJob, nameFolders, readManifest } from '../../../src/workspace/batch-folder.ts';
import { test } from '../../support/place.ts';

test('every name gets a safe folder of its own', () => {
  const odd = fc.constantFrom('..', '.git', 'a/b', 'a:b', 'A-B', 'result.json', 'tasks', 'nul', '𠀀'.repeat(300));
  const property = fc.property(fc.uniqueArray(fc.oneof(odd, fc.string({ unit: 'binary' }))), (names) => {
    const folders = [...nameFolders(names).values()];
    expect(new Set(folders.map((folder) => folder.toLowerCase())).size).toBe(names.length);
    for (const folder of folders) {
      expect(folder).not.toMatch(/^[.-]|[/\\:\0]|^(result\.json|tasks|nul|)$/);
      expect(Buffer.byteLength(folder)).toBeLessThan(256);
    }
  });
  fc.assert(property, { seed: 9 });
  expect(nameFolders(['types:packages/a']).get('types:packages/a')).toBe('types-packages-a');
});

test('a manifest cannot lead out of its folder', ({ place }) => {
  place.write(
    'batch.json',
    JSON.stringify({ format_version: 1, plan: '', problems: [], jobs: [{ name: 'a', folder: '../a' }] }),
  );
  expect(() => readManifest(place.at('batch.json'))).toThrow('as the record of a batch');
});

test("discarding a job leaves the user's files", ({ place }) => {
  for (const file of ['job.json', 'changes.patch', 'tasks/task-1.log', 'notes.txt']) place.write(`a/${file}`, '');
  discardJob(place.at('a'));
  expect(place.sh('ls a')).toBe('notes.txt\n');
});

test("a batch.json of the user's own is neither taken for a manifest nor written over", async ({ place }) => {
  place.write('batch.json', '{}');
  place.write('jobs.yml', 'jobs: [{ name: a, prompt: p }]');
  const ran = await place.run(() => ({}), { argv: ['batch', 'jobs.yml', '--output-dir', '.'] });
  expect([ran.code, place.read('batch.json')]).toEqual([2, '{}']);
});
