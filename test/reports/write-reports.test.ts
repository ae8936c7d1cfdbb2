import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { unstartedRun } from '../../src/core/run.ts';
import { pin } from '../../src/disk/output-file.ts';
import { toSummary } from '../../src/reports/summary.ts';
import { checkReportPaths, writeReports } from '../../src/reports/write-reports.ts';
import { check, ended, finding, noSource, runOf, scratchFolder, started, store, task } from './runs.ts';

function setUp(...bodies) {
  const root = scratchFolder();
  const at = (name) => path.join(root, name);
  const targets = { junit: at('j.xml'), sarif: at('s.sarif'), codeQuality: at('q.json'), outputDir: at('out') };
  const { run, source } = store(at('workspace'), ...bodies);
  fs.writeFileSync(at('workspace/tasks/task-1.log'), 'the log');
  const list = (name = '') => fs.readdirSync(at(name), { recursive: Boolean(name) }).sort();
  return { at, targets, run, source, list, json: (name) => JSON.parse(fs.readFileSync(at(name), 'utf8')) };
}

test('findings reach SARIF and Code Quality, gravest first, each with a place', async () => {
  const { targets, run, source, json } = setUp(
    started({ fail_on: 'high' }),
    finding('nowhere', 'info'),
    finding('less', 'low', { rule: 'sql', file: 'b.js' }),
    finding('[a](b) {0}', 'critical', { rule: 'sql', file: 'my dir/a#1.js', line: 7 }),
    ended,
  );
  await writeReports(run, targets, source);
  const [{ tool, results }] = json('s.sarif').runs;
  const places = results.map(({ level, locations: [{ physicalLocation: place }] }) => [
    level,
    place.artifactLocation.uri,
    place.region.startLine,
  ]);
  expect(places).toEqual([
    ['error', 'my%20dir/a%231.js', 7],
    ['note', 'b.js', 1],
    ['note', '.', 1],
  ]);
  expect(results[0].message.text).toBe('\\[a\\](b) {{0}}\n\nwhy');
  expect(tool.driver.rules.map(({ properties }) => properties['security-severity'])).toEqual([undefined, '9.5']);
  expect(json('q.json')[0]).toMatchObject({
    severity: 'blocker',
    location: { path: 'my dir/a#1.js', lines: { begin: 7 } },
  });
});

test.each(['model_error', 'incomplete', 'blocked', 'interrupted'])(
  '%s leaves no SARIF, not even an old one',
  async (status) => {
    const { targets, run, source, list } = setUp(
      started(),
      check('a', false),
      { type: 'fault', status, reason: 'r' },
      ended,
    );
    const earlier = setUp(started(), finding('a', 'low'), ended);
    await writeReports(earlier.run, targets, earlier.source);
    expect(list()).toContain('s.sarif');
    await writeReports(run, targets, source);
    expect(list()).toEqual(['j.xml', 'out', 'workspace']);
  },
);

test("before a run, the last run's reports go and the user's own files stay", async () => {
  const { at, targets, run, source, list } = setUp(started(), ended);
  await writeReports(run, targets, source);
  for (const name of ['out/notes.md', 'out/tasks/mine.log']) fs.writeFileSync(at(name), '');
  checkReportPaths({ ...targets, replay: at('out') });
  expect(list('out')).toEqual(['notes.md', 'tasks', 'tasks/mine.log', 'tasks/task-1.log', 'transcript.jsonl']);
  checkReportPaths(targets);
  expect([list(), list('out')]).toEqual([
    ['out', 'workspace'],
    ['notes.md', 'tasks', 'tasks/mine.log'],
  ]);
});

test.each(['summary.md', 'result.json', 'junit.xml', 'report.html', 'transcript.jsonl', 'tasks/task-1.log', 'tasks'])(
  "the user's own %s is never replaced",
  async (name) => {
    const { at, targets, run, source, list } = setUp(started(), ended);
    const mine = at(`out/${name}`);
    fs.mkdirSync(path.dirname(mine), { recursive: true });
    fs.writeFileSync(mine, 'mine');
    expect(() => checkReportPaths(targets)).toThrow(`would replace ${mine}`);
    const unstarted = unstartedRun({ status: 'usage_error', reason: 'r' });
    await expect(writeReports(unstarted, targets, noSource)).rejects.toThrow('would replace');
    expect(fs.readFileSync(mine, 'utf8')).toBe('mine');

    // As if the agent had written it.
    const warn = vi.fn();
    await writeReports(run, targets, { ...source, warn });
    expect(warn.mock.lastCall).toEqual([expect.stringContaining(`${mine} was in the way`)]);
    checkReportPaths(targets);
    const left = list('out').filter((each) => each !== 'tasks');
    expect(left).toEqual([name.replace(/(\.\w+)?$/, '.kept-1$1')]);
    expect(fs.readFileSync(at(`out/${left[0]}`), 'utf8')).toBe('mine');
  },
);

test('of the old reports, only those that the run will read stay', async () => {
  const { at, targets, run, source, list } = setUp(started(), ended);
  await writeReports(run, targets, source);
  checkReportPaths({ ...targets, resume: 'the-id', inputFile: [at('j.xml'), at('out/result.json')] });
  expect([list(), list('out')]).toEqual([
    ['j.xml', 'out', 'workspace'],
    ['result.json', 'tasks'],
  ]);
});

test('a run that never started replaces an old export with its own reports', async () => {
  const { targets, run, source, list, json } = setUp(started(), ended);
  await writeReports(run, targets, source);
  await writeReports(unstartedRun({ status: 'usage_error', reason: 'r' }), targets, noSource);
  expect(list('out')).toEqual(['junit.xml', 'report.html', 'result.json', 'summary.md', 'tasks']);
  expect(json('out/result.json')).toMatchObject({ exit_code: 2, session_id: null });
});

test('bad targets are refused before the run', () => {
  const { at } = setUp(started());
  expect(() => checkReportPaths({ junit: at('a'), sarif: at('a') })).toThrow('--junit and --sarif both name');
  expect(() => checkReportPaths({ outputDir: at('workspace/transcript.jsonl') })).toThrow('is a file, not a folder');
  const workspace = at(`workspaces/${crypto.randomUUID()}`);
  store(workspace, started());
  expect(() => checkReportPaths({ outputDir: workspace })).toThrow('is the workspace of a run');
});

test('a target that fails, such as a pipe that nobody reads, keeps no other from being written', async () => {
  const { targets, run, source, list } = setUp(started(), ended);
  execFileSync('mkfifo', [targets.junit]);
  await expect(writeReports(run, targets, source)).rejects.toThrow(`Cannot write ${targets.junit}`);
  expect(list()).toEqual(['j.xml', 'out', 'q.json', 's.sarif', 'workspace']);
});

test("the user's link is followed, and one made during the run is not", async () => {
  const { at, targets, run, source, json } = setUp(started(), ended);
  fs.symlinkSync('chosen.json', targets.codeQuality);
  targets.codeQuality = pin(targets.codeQuality);
  fs.writeFileSync(at('precious'), '"untouched"');
  checkReportPaths(targets);
  for (const name of ['j.xml', 'out/result.json', 'workspace/tasks/task-2.log'])
    fs.symlinkSync(at('precious'), at(name));
  await expect(writeReports(run, targets, source)).rejects.toThrow('it became a link');
  expect([json('precious'), json('chosen.json'), json('out/result.json').status]).toEqual(['untouched', [], 'success']);
  expect(fs.readdirSync(at('out/tasks'))).toEqual(['task-1.log']);
});

test.each([65_000, undefined])('a summary keeps its verdict and its limit of %s bytes, whatever is in it', (limit) => {
  const long = '"['.repeat(4000);
  const many = (make) => Array.from({ length: 100 }, (_, at) => make(`${at}${long}`, at));
  const run = runOf(
    started(),
    many((text) => finding(text, 'low', { detail: text, file: text })),
    many((text) => check(text, false, text)),
    many((text) => ({ type: 'note', level: 'warning', text })),
    ...many((text, at) => task(at, text)),
    { type: 'answer', text: '"'.repeat(500_000) },
    ended,
  );
  const summary = toSummary(run, [], limit);
  expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(limit ?? 2 ** 20);
  expect(summary).toMatch(/^## ❌ BoldCreate: Failed\n.*### Findings.*### Answer/s);
});
