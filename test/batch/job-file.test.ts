import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import Ajv from 'ajv';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { listAmong } from '../../src/batch/each.ts';
import { makeJobs } from '../../src/batch/job.ts';
import { readJobFile } from '../../src/batch/job-file.ts';
import { JOB_FILE_SCHEMA } from '../../src/batch/job-schema.entry.ts';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'boldcreate-test-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));
const list = listAmong(['packages/a/x.js', 'packages/b/deep/y.js', 'packages/README.md', 'packages/.cache/z', '-rf']);

async function jobsOf(text) {
  const file = path.join(folder, 'jobs.yml');
  fs.writeFileSync(file, text);
  return (await makeJobs(await readJobFile(file), list, {})).map(({ template, ...job }) => job);
}

test('values stay as they were written, and a job replaces a default unless that is a guard', async () => {
  const jobs = await jobsOf(`x-base: &base { Max_Turns: 3 }
defaults: { verify: [a], protect: test, setup: npm ci, timeout: 5m, prompt-file: none.md }
jobs:
  - { <<: *base, name: 007, prompt: 1e3, verify: true, protect: [docs], setup: [], timeout: ~, tools: [] }
  - { name: b, prompt: p, json-schema: { type: object }, setup: }`);
  expect(jobs[0]).toEqual({
    name: '007',
    prompt: '1e3',
    setup: [],
    flags: { maxTurns: ['3'], verify: ['true'], protect: ['test', 'docs'], tools: [''] },
  });
  expect(jobs[1].flags).toMatchObject({ jsonSchema: ['{"type":"object"}'], verify: ['a'], timeout: ['5m'] });
});

test('settings and named helpers may be written as YAML', async () => {
  const [{ flags }] = await jobsOf(
    'jobs: [{ name: a, prompt: p, settings: { hooks: {} }, agents: { r: { prompt: q } } }]',
  );
  expect(flags).toEqual({ settings: ['{"hooks":{}}'], agents: ['{"r":{"prompt":"q"}}'] });
});

test('a file from Windows reads the same', async () => {
  const text = 'jobs:\n  - name: é\n    prompt: |\n      one\n      two\n';
  expect(await jobsOf(Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'))).toEqual(await jobsOf(text));
});

test.each([
  ['packages/*', ['packages/README.md', 'packages/a', 'packages/b']],
  ['./packages/*/', ['packages/a', 'packages/b']],
  ['"**/*.js"', ['packages/a/x.js', 'packages/b/deep/y.js']],
  ['[packages/*, "!**/b", "!**/*.md", en]', ['packages/a', 'en']],
  ['"*f"', ['./-rf']],
])('each: %s', async (each, items) => {
  const jobs = await jobsOf(`jobs: [{ name: j, each: ${each}, prompt: "do {{ item }}", protect: "{{item}}/test" }]`);
  expect(jobs.map(({ name, prompt, flags }) => [name, prompt, flags.protect])).toEqual(
    items.map((item) => [`j:${item}`, `do ${item}`, [`${item}/test`]]),
  );
});

test.each([
  ['{ name: b, prompt: p, verfy: x }', 'no key "verfy". Did you mean verify?'],
  ['{ name: b, prompt: p, timeout: soon }', 'timeout must be seconds'],
  ['{ name: b, prompt: one, and then two }', 'in quotes if it holds a comma'],
  ['{ name: b, prompt: {{item}} }', 'prompt takes one value'],
  ['{ name: b, prompt: "{{item}}" }', 'this job has no each'],
  ['{ name: b, prompt: p, each: nothing/* }', 'matches nothing'],
  ['{ name: b, prompt: p, each: [] }', 'matches nothing'],
  ['{ name: b, prompt: p, each: }', 'each has no value'],
  ['{ name: b, prompt: p, each: *.js }', 'no anchor'],
  ['{ name: b, prompt: p, each: [x, y], sarif: one.sarif }', 'Two jobs have the output'],
  ['{ name: b, prompt: p, each: ["x),Bash(rm"], allowed-tools: "Edit({{item}})" }', 'meaning of this rule'],
  ['{ name: b, prompt: p, concurrency: 2 }', 'Pass --concurrency'],
  ['{ name: b, prompt: p, max-turns: 1, maxTurns: 2 }', 'given twice'],
  ['{ name: b, prompt-file: missing.md }', 'no such file'],
  ['{ name: a, prompt: p }', 'Two jobs have the name "a"'],
  ['{ name: b }', 'needs a prompt'],
  ['just words', 'A job must be a map'],
  ['prompt: this: that', 'not valid YAML'],
])('%s is refused with its line', async (job, message) => {
  const error = await jobsOf(`jobs:\n  - { name: a, prompt: p }\n  - ${job}\n`).catch((thrown) => thrown);
  expect(error.ending).toEqual({ status: 'usage_error', reason: expect.stringContaining(message) });
  expect(error.message).toContain('jobs.yml, line 3: ');
});

test.each(['', 'jobs: []', '- name: a', `jobs: ${'['.repeat(20_000)}`, 'jobs: [{ json-schema: &a { x: *a } }]'])(
  'a file with no usable jobs is a usage error (%#)',
  (text) => expect(jobsOf(text)).rejects.toMatchObject({ ending: { status: 'usage_error' } }),
);

test('the example is a good file, also by the schema for editors, which knows a slip', async () => {
  const text = fs.readFileSync(path.join(import.meta.dirname, '../../examples/batch/jobs.yml'), 'utf8');
  const isValid = new Ajv({ allowUnionTypes: true }).compile(JOB_FILE_SCHEMA);
  expect((await jobsOf(text)).map(({ name }) => name)).toEqual(['audit', 'types:packages/a', 'types:packages/b']);
  const files = [text, 'jobs: [{ name: a, verfy: x }]', 'jobs: [{ name: a, mode: never }]'];
  expect(files.map((file) => isValid(parse(file)))).toEqual([true, false, false]);
});

test('a # that cuts a text short is never passed over in silence', async () => {
  const file = path.join(folder, 'jobs.yml');
  const read = async (prompt) => {
    const warnings = [];
    fs.writeFileSync(file, `jobs:\n  - name: a # first\n    mode: auto #always\n    prompt: ${prompt}\n`);
    const [{ values }] = await readJobFile(file, (text) => warnings.push(text));
    return [...values.get('prompt').texts, warnings.length];
  };
  await expect(read('Fix issue #12 and add a test')).rejects.toThrow(/line 4: YAML takes "#12 and add a test"/);
  expect(await read('Say what # means')).toEqual(['Say what', 1]);
  expect(await read('Fix C#  # a note')).toEqual(['Fix C#', 0]);
  expect(await read('"Fix issue #12" #note')).toEqual(['Fix issue #12', 0]);
});

test('a no-break space is named as the cause', async () => {
  await expect(jobsOf('defaults:\n  mode:\u00a0auto\njobs: [{ name: a, prompt: A }]')).rejects.toThrow(
    'Line 2 has a no-break',
  );
});
