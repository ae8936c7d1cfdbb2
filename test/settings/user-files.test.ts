import { expect } from 'vitest';
import { readEnvFile } from '../../src/settings/env-file.ts';
import { readStoredSettings } from '../../src/settings/stored-settings.ts';
import { test } from '../support/place.ts';

test('an env file keeps comments, quotes and values of several lines', async ({ place }) => {
  place.write('a.env', '# note\r\n\r\n  A = é \r\nexport B="one\r\ntwo" # why\r\nC=\r\n');
  expect(await readEnvFile(place.at('a.env'), 'file')).toEqual({ A: 'é', B: 'one\ntwo', C: '' });
});

test('an env file that would lose a setting names the line, and never quotes it', async ({ place }) => {
  const problemWith = (content) => {
    place.write('a.env', content);
    return readEnvFile(place.at('a.env'), 'file').catch(({ message }) => message.replace(place.cwd, ''));
  };
  expect(await problemWith('A=1\nMY_KEY hunter2\n')).toBe('file /a.env, line 2: expected NAME=value or a # comment.');
  expect(await problemWith(Buffer.from('A=1\nB=é', 'latin1'))).toContain('not UTF-8 text (line 2)');
  expect(await problemWith(Buffer.from('A=1', 'utf16le'))).toContain('not UTF-8 text (line 1)');
});

test('settings.json names what is wrong with it', async ({ place }) => {
  const read = (content) => {
    place.write('settings.json', content);
    return readStoredSettings(place.at('settings.json'), undefined, place.cwd).then(
      ({ options }) => Object.fromEntries(Object.entries(options).map(([key, { texts }]) => [key, texts])),
      ({ message }) => message,
    );
  };
  expect(await read('')).toEqual({});
  expect(await read('{"max-turns": 3, "allowedTools": ["A"]}')).toEqual({ maxTurns: ['3'], allowedTools: ['A'] });
  expect(await read('{\n"model": sonnet}')).toContain('on line 2');
  expect(await read('{"modle": "x"}')).toContain('no setting "modle"');
  expect(await read('[]')).toContain('one JSON object');
});

test('an env file is read in Windows-1252 too, and what may be misread is told', async ({ place }) => {
  const warnings = [];
  place.write('a.env', Buffer.from('A=é # note\nB=ab#cd\nC="a#b"\n', 'latin1'));
  const variables = await readEnvFile(place.at('a.env'), 'file', (text) => warnings.push(text));
  expect(variables).toEqual({ A: 'é', B: 'ab', C: 'a#b' });
  expect(warnings).toEqual([expect.stringContaining('Windows-1252'), expect.stringContaining('value of B ends')]);
});
