import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { toText } from '../../src/commands/inspect-text.ts';
import { readTimeline } from '../../src/reports/stored/timeline.ts';
import { toAnnotations } from '../../src/reports/terminal/annotations.ts';
import { writeReports } from '../../src/reports/write-reports.ts';
import {
  anyText,
  check,
  confirmed,
  ended,
  finding,
  LIVE,
  refused,
  reply,
  scratchFolder,
  started,
  store,
  task,
} from './runs.ts';

const PROSE_TAGS = 'p br hr strong em s code pre ul ol li blockquote table thead tbody tr th td';
const PAGE_TAGS = `${PROSE_TAGS} main header footer section h1 h2 small div dl dt dd details summary b i span time a`;
const SUMMARY_TAGS = `${PROSE_TAGS} h2 h3 sub div details summary b span`;

/** Every `<` opens a tag of ours, with no attribute that could fetch or run anything, and every tag is closed in order. */
function expectOnlyTags(markup, allowed) {
  const open = [];
  for (const piece of markup.split('<').slice(1)) {
    const tag = /^(\/?)(\w+)(?: (?:class|style|start)="[^"<>]*"| href="\.\/tasks\/task-\d+\.log"| open)*>/.exec(piece);
    expect(allowed.split(' '), piece).toContain(tag?.[2]);
    if (tag[1]) expect(open.pop()).toBe(tag[2]);
    else if (!['br', 'hr'].includes(tag[2])) open.push(tag[2]);
  }
  expect(open).toEqual([]);
}

const everywhere = (answer, command, output) => [
  started({ fail_on: 'low' }),
  { type: 'message', agent: 'main', kind: 'prompt', text: command },
  reply([{ type: 'text', text: output }]),
  task(1, command, { output }),
  task(2, command, { started_as: 'foreground', output }),
  task(3, answer, { kind: 'helper', output }),
  refused(command),
  confirmed,
  check(command, false, output),
  finding(command, 'high', { detail: answer, file: output, rule: command }),
  { type: 'patch', file: '/a.patch', changed: [command], excerpt: output },
  { type: 'note', level: 'warning', text: output },
  { type: 'fault', status: 'failed', reason: answer },
  { type: 'fault', status: 'failed', reason: output },
  { type: 'answer', text: answer },
  ended,
];

test('any bytes in an answer, a command or its output give valid XML, JSON, HTML and Markdown', async () => {
  const root = scratchFolder();
  const github = new MarkdownIt({ html: true });
  const xmlFiles = [];
  const property = fc.asyncProperty(anyText, anyText, anyText, async (answer, command, output) => {
    const { run, source } = store(path.join(root, 'run'), ...everywhere(answer, command, output));
    const outputDir = path.join(root, `out-${xmlFiles.length}`);
    const read = (name) => fs.readFileSync(path.join(outputDir, name), 'utf8');
    xmlFiles.push(path.join(outputDir, 'junit.xml'));
    await writeReports(run, { outputDir, sarif: path.join(outputDir, 'sarif') }, source);

    expect(JSON.parse(read('result.json')).result).toBe(answer);
    expect(read('sarif')).not.toMatch(/"(text|id|ruleId)": ""/);
    expectOnlyTags(/<body>(.*)<\/body>/s.exec(read('report.html'))[1], PAGE_TAGS);
    const summary = github.render(read('summary.md'));
    expectOnlyTags(summary, SUMMARY_TAGS);
    expect(summary.match(/<h\d>/g)).toHaveLength(answer.trim() ? 5 : 4);
    expect(summary.replace(/<(code|pre)>.*?<\/\1>/gs, '')).not.toMatch(/(?<![a-z0-9])@octo/i);
    const text = toText(run, readTimeline(run, source), { paint: (_, words) => words, verbose: true, isLive: false });
    expect(text).not.toMatch(LIVE);
    for (const line of toAnnotations(run)) expect(line).toMatch(/^::error [^:\n]+::[^\n\r]*$/);
  });
  await fc.assert(property, { seed: 2, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) });
  expect(execFileSync('xmllint', ['--noout', ...xmlFiles], { encoding: 'utf8' })).toBe('');
});
