import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { convert, type SelectorDefinition } from 'html-to-text';
import { ToolError } from '../core/errors.ts';
import { timeBox } from '../core/time-box.ts';
import { decodeText } from '../text/decode.ts';

const CONVERSION_MS = 5000;
const DEEPEST_ELEMENT = 300;
const SNIFFED_BYTES = 2048;

const skip = (selector: string): SelectorDefinition => ({ selector, format: 'skip' });
const heading = (selector: string): SelectorDefinition => ({ selector, options: { uppercase: false } });

function htmlToText(html: string, url: URL): string {
  const absolute = (link: string): string => (URL.canParse(link, url.href) ? new URL(link, url).href : link);
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: DEEPEST_ELEMENT },
    selectors: [
      ...['script', 'style', 'template', 'svg', 'img', 'nav'].map(skip),
      ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map(heading),
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true, pathRewrite: absolute } },
      // Columns that are padded to line up would cost many tokens.
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
    ],
  });
}

/** The text of a response's body. `type` is its Content-Type, which may be empty. */
export async function pageToText(bytes: Buffer, type: string, url: URL): Promise<string> {
  const start = bytes.toString('latin1', 0, SNIFFED_BYTES);
  const isHtml = type ? /^\s*(text\/html|application\/xhtml)/i.test(type) : /^\s*<(!doctype )?html/i.test(start);
  const label = /charset=["']?([\w-]+)/i.exec(isHtml ? `${type} ${start}` : type)?.[1];
  const encoding = label && normalizeEncoding(label);
  const text = encoding ? legacyHookDecode(bytes, encoding) : await decodeText(bytes);
  if (
    /^\s*(image\/(?!svg)|audio|video|font|application\/pdf)/i.test(type) ||
    text.slice(0, SNIFFED_BYTES).includes('\0')
  ) {
    throw new ToolError(`It is not text, but ${type.slice(0, 100) || 'binary data'}.`);
  }
  const converted = isHtml ? timeBox(CONVERSION_MS, () => htmlToText(text, url)) : text;
  if (converted === undefined) throw new ToolError(`Its HTML could not be read in ${CONVERSION_MS / 1000} s.`);
  return converted;
}
