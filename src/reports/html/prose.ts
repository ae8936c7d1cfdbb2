import MarkdownIt from 'markdown-it';
import { clip } from '../../text/cut.ts';
import { plainText } from '../../text/defuse.ts';
import { escapeHtml, Markup } from './html.ts';

/** What a forge turns into a mention or a link, even inside HTML: names, addresses, and numbers of issues. */
const REFERENCE = /@.|:\/\/|www\.|[#!]\d|gh-\d/i;

/** Escapes text, and puts each word that a forge would act on in `<code>`, where it does not. */
export function escapeReferences(raw: string, escapeText: (text: string) => string = escapeHtml): string {
  return raw.replace(/\S+/g, (word) => (REFERENCE.test(word) ? `<code>${escapeText(word)}</code>` : escapeText(word)));
}

// Without raw HTML, images and links, text can fetch nothing and hide nothing.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable(['image', 'link', 'autolink', 'reference']);
const codeBlock = (tokens: { content: string }[], at: number): string =>
  `<pre><code>${escapeHtml(tokens[at]?.content ?? '')}</code></pre>\n`;
/** Models write bold with asterisks. Underscores are part of a name, such as `__proto__` or `__init__.py`. */
const bold =
  (tag: string) =>
  (tokens: { markup: string }[], at: number): string =>
    tokens[at]?.markup === '__' ? '__' : tag;
Object.assign(markdown.renderer.rules, {
  // A heading must not pass for one of the report's own.
  heading_open: () => '<p><strong>',
  heading_close: () => '</strong></p>\n',
  // A fence's language would pick one of GitHub's renderers.
  fence: codeBlock,
  strong_open: bold('<strong>'),
  strong_close: bold('</strong>'),
  text: (tokens: { content: string }[], at: number) => escapeReferences(plainText(tokens[at]?.content ?? '')),
});

/** A model's Markdown as paragraphs, lists, tables and code, from at most `count` characters of it. */
export function renderProse(text: string, count: number): Markup {
  return new Markup(markdown.render(plainText(clip(text, count))).trimEnd());
}
