import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { toPage } from '../../../src/reports/html/page.ts';
import { readTimeline } from '../../../src/reports/stored/timeline.ts';
import { check, ended, scratchFolder, started, store, task } from '../runs.ts';

const HOSTILE = '<script>document.title="ran"</script> <img src=x.png> ![a](y.png) [b](z.html) </pre></main>';

/** The report has no script, so one is added to look at it. The policy that would stop that is taken out. */
const PROBE = `<script>onload = () => { document.body.textContent = encodeURIComponent(JSON.stringify({
  title: document.title,
  first: document.body.innerText.split('\\n')[0],
  fetchers: document.querySelectorAll('main :is(script, img, iframe, link, a)').length,
  answer: document.querySelector('.prose').innerText,
  shown: [...document.querySelectorAll('pre')].filter((pre) => pre.checkVisibility()).map((pre) => pre.innerText),
  rowsShown: [...document.querySelectorAll('summary')].filter((row) => row.checkVisibility()).length,
  isTooWide: document.documentElement.scrollWidth > innerWidth,
  background: getComputedStyle(document.body).backgroundColor,
})) }</script>`;

function lookAt(page, folder, ...flags) {
  const file = path.join(folder, 'probe.html');
  fs.writeFileSync(file, page.replace(/<meta http-equiv[^>]*>/, PROBE));
  const quiet = ['--headless', '--no-sandbox', '--disable-gpu', '--disable-background-networking', '--no-first-run'];
  const args = [...quiet, `--user-data-dir=${folder}/profile`, ...flags, '--dump-dom', pathToFileURL(file).href];
  const dom = execFileSync('chromium', args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: 50_000,
  });
  return JSON.parse(decodeURIComponent(/<body>([^<]*)/.exec(dom)[1]));
}

// scripts/test.sh sets this on Ubuntu, which has no Chromium package.
const browserTest = test.skipIf(process.env.SKIP_CHROMIUM);

browserTest('in Chromium, a report of 5,000 tasks shows the verdict and the failure, and folds the rest', () => {
  const folder = scratchFolder();
  const output = `${HOSTILE}\n${'a line of output\n'.repeat(100)}`;
  const tasks = Array.from({ length: 5000 }, (_, at) => task(at + 1, `echo ${'x'.repeat(200)}`, { output }));
  const answer = { type: 'answer', text: HOSTILE };
  const { run, source } = store(folder, started(), ...tasks, answer, check('npm test', false, 'one failed'), ended);
  for (const each of run.tasks.values()) each.log = null;
  const page = toPage(run, readTimeline(run, source));
  expect(page).toContain(`content="default-src 'none';`);
  expect(page.length).toBeLessThan(12_000_000);
  expect(lookAt(page, folder, '--blink-settings=preferredColorScheme=0')).toEqual({
    title: 'Failed · BoldCreate',
    first: '✗ Failed exit 1',
    fetchers: 0,
    answer: HOSTILE,
    shown: ['one failed'],
    rowsShown: 28,
    isTooWide: false,
    background: 'rgb(15, 18, 24)',
  });
});
