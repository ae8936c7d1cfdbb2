import { expect } from 'vitest';
import { RESULT_LIMIT } from '../../src/core/tool.ts';
import { test } from '../support/place.ts';
import { SECRET, toolsIn } from './tools.ts';

const read = (place, input, deps) => toolsIn(place, deps).call('Read', { file_path: 'f', ...input });

test('the five tools take little of a request', ({ place }) => {
  expect(JSON.stringify(toolsIn(place).tools.map(({ spec }) => spec)).length).toBeLessThan(2200);
});

test.for([
  ['LF', 'é\n\nb\n'],
  ['CRLF and a BOM', '\ufeffé\r\n\r\nb'],
  ['UTF-16', Buffer.from('\ufeffé\r\n\r\nb\r\n', 'utf16le').swap16()],
])('a file with %s reads the same', async ([, content], { place }) => {
  place.write('f', content);
  expect(await read(place)).toBe('1\té\n2\t\n3\tb');
  expect(await read(place, { offset: 2, limit: 1 })).toBe('2\t\n[The file goes on: use offset 3.]');
  await expect(read(place, { offset: 4 })).rejects.toThrow('has 3 lines');
});

test('following the offsets gives every line once', async ({ place }) => {
  const lines = Array.from({ length: 400 }, (_, at) => `${at}${'😀'.repeat(at * 2)}`);
  place.write('f', lines.join('\n'));
  const seen = [];
  for (let offset = 1; offset; ) {
    const page = await read(place, { offset });
    expect(page.length).toBeLessThan(RESULT_LIMIT);
    seen.push(...page.match(/(?<=^\d+\t).*/gm));
    offset = Number(/use offset (\d+)/.exec(page)?.[1]);
  }
  expect(seen).toEqual(lines);
});

test('a huge line is cut, and no part of a secret shows at the cut', async ({ place }) => {
  place.write('f', `${'x'.repeat(29_490)}${SECRET}${'y'.repeat(5_000_000)}\nlast`);
  const page = await read(place);
  expect(page).toMatch(/x\[masked-\n\[Line 1 is cut.*use offset 2/);
  expect(await read(place, { offset: 2 })).toBe('2\tlast');
});

test('what is not text is refused at once', async ({ place }) => {
  place.sh('mkfifo pipe; printf "a\\0" >binary; echo text >fake.png; touch empty');
  const causes = {
    pipe: 'pipe',
    '/dev/zero': 'device',
    binary: 'binary',
    'fake.png': 'no PNG',
    f: 'not exist',
  };
  for (const [file_path, cause] of Object.entries(causes))
    await expect(read(place, { file_path })).rejects.toThrow(cause);
  expect(await read(place, { file_path: 'empty' })).toContain('empty');
});

test('an abort ends a long read', async ({ place }) => {
  place.sh('seq 9000 >f; truncate -s 100G f');
  await expect(read(place, { offset: 10_000 }, { signal: AbortSignal.timeout(30) })).rejects.toThrow('timeout');
});

test('an image goes by its content, to a model that takes it', async ({ place }) => {
  const gif = (width) => Buffer.from([...Buffer.from('GIF89a'), width % 256, width >> 8, 1, 0, 0, 0, 0, 0x3b]);
  place.write('a.png', gif(2));
  place.write('wide.gif', gif(9000));
  const { image } = await toolsIn(place).output('Read', { file_path: 'a.png' });
  expect(image).toEqual({ media_type: 'image/gif', data: gif(2).toString('base64') });
  await expect(read(place, { file_path: 'wide.gif' })).rejects.toThrow('8000 pixels');
  await expect(read(place, { file_path: 'a.png' }, { takesImages: false })).rejects.toThrow('cannot view');
});
