// A server with no parser for its model's reasoning leaves that in the text, between tags. It is no part of the answer.
import type { ReplyBlock } from '../../core/reply.ts';

const OPENING = /^\s*<(think|thinking|thought)>/;
const MAY_OPEN = /^\s{0,200}(<[a-z]{0,8})?$/;
const LONGEST_CLOSING = '</thinking>'.length;
/** Where a chat template has written the opening tag itself. */
const LONE_CLOSING = /(^|\n)<\/think>\n\n/;

/** How much of the start of a whole text is reasoning. */
function thoughtLength(text: string): number {
  const tag = OPENING.exec(text)?.[1];
  if (!tag) {
    const lone = LONE_CLOSING.exec(text);
    const isQuoted = !lone || /<think>|```/.test(text.slice(0, lone.index));
    return isQuoted ? 0 : lone.index + lone[0].length;
  }
  const at = text.indexOf(`</${tag}>`);
  return at === -1 ? text.length : text.length - text.slice(at + tag.length + 3).trimStart().length;
}

/** Moves reasoning out of the first text, into a block whose `opaque` is that text as it came. */
export function withoutThought(blocks: ReplyBlock[]): ReplyBlock[] {
  const first = blocks.find((block) => block.type === 'text');
  const length = first ? thoughtLength(first.text) : 0;
  if (!first || length === 0) return blocks;
  const thought: ReplyBlock = { type: 'reasoning', opaque: first.text.slice(0, length) };
  return blocks.flatMap((block) => (block === first ? [thought, { ...first, text: first.text.slice(length) }] : block));
}

/** Takes the pieces of a text, and calls `onText` with all of it so far, less any reasoning that opens it. */
export function streamWithoutThought(onText: (text: string) => void): (piece: string) => void {
  let text = '';
  let hasBegun = false;
  /** The tag that ends the reasoning under way. */
  let closing: string | undefined;
  return (piece) => {
    text += piece;
    if (!hasBegun) {
      hasBegun = !MAY_OPEN.test(text);
      closing = OPENING.exec(text)?.[0].trim().replace('<', '</');
    }
    if (closing) {
      const at = text.indexOf(closing);
      // Only as much is kept as the closing tag may begin in.
      text = text.slice(at === -1 ? -LONGEST_CLOSING : at + closing.length);
      if (at !== -1) closing = undefined;
    }
    if (hasBegun && !closing) onText(text);
  };
}
