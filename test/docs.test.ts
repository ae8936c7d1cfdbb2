import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';

const ROOT = path.join(import.meta.dirname, '..');
const markdown = new MarkdownIt({ html: true });

const pagesIn = (folder) =>
  fs
    .readdirSync(path.join(ROOT, folder), { recursive: folder !== '.' })
    .filter((name) => name.endsWith('.md') && !name.includes('node_modules'))
    .map((name) => path.join(folder, name));
const PAGES = ['.', 'docs', 'examples'].flatMap(pagesIn);

const tokensOf = (page) => markdown.parse(fs.readFileSync(path.join(ROOT, page), 'utf8'), {});

/** The anchor that GitHub gives each heading. */
const anchorsOf = (page) =>
  tokensOf(page)
    .filter((_, at, tokens) => tokens[at - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

/** Relative links and images, as a path from the root and an anchor. */
const linksOf = (page) =>
  tokensOf(page)
    .flatMap((token) => token.children ?? [token])
    .map((token) => token.attrGet('href') ?? token.attrGet('src') ?? token.content.match(/^<img src="(.+?)"/)?.[1])
    .filter((link) => link && !/^\w+:/.test(link))
    .map((link) => link.split('#'))
    .map(([file, anchor]) => ({ file: file ? path.join(path.dirname(page), file) : page, anchor }));

const isBroken = ({ file, anchor }) =>
  !fs.existsSync(path.join(ROOT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));

test.for(PAGES)('every link in %s resolves', (page) => {
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test('every page of the manual is linked from the README', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(pagesIn('docs').filter((page) => !linked.includes(page))).toEqual([]);
});

test('every page that the code names exists', () => {
  const named = execFileSync('grep', ['-rhoE', String.raw`docs/[a-z/-]+\.md(#[a-z-]+)?`, 'src'], { cwd: ROOT });
  const links = String(named)
    .trim()
    .split('\n')
    .map((link) => link.split('#'));
  expect(links.map(([file, anchor]) => ({ file, anchor })).filter(isBroken)).toEqual([]);
});
