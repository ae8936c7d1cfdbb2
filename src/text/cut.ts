// Limits count code points, and a cut never splits one.

const isLowSurrogate = (text: string, at: number): boolean => (text.charCodeAt(at) & 0xfc00) === 0xdc00;

/** The index at which the first `count` characters end. */
export function headEnd(text: string, count: number): number {
  if (text.length <= count) return text.length;
  let at = 0;
  for (let left = count; left > 0 && at < text.length; left--) at += isLowSurrogate(text, at + 1) ? 2 : 1;
  return at;
}

/** The index at which the last `count` characters start. */
export function tailStart(text: string, count: number): number {
  if (text.length <= count) return 0;
  let at = text.length;
  for (let left = count; left > 0 && at > 0; left--) at -= at > 1 && isLowSurrogate(text, at - 1) ? 2 : 1;
  return at;
}

export function fits(text: string, count: number): boolean {
  return headEnd(text, count) === text.length;
}

export function head(text: string, count: number): string {
  return text.slice(0, headEnd(text, count));
}

export function tail(text: string, count: number): string {
  return text.slice(tailStart(text, count));
}

export const GAP = '\n[… cut …]\n';

/** The whole text if it fits, else its start and its end, `count` characters together. */
export function clip(text: string, count: number): string {
  if (fits(text, count)) return text;
  const half = Math.floor(count / 2);
  return head(text, half) + GAP + tail(text, count - half);
}

/** The text on one line of at most `count` characters. */
export function oneLine(text: string, count: number): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return fits(line, count) ? line : `${head(line, count - 1)}…`;
}

/** The longest that any of several texts may be, so that all fit in `room` together. Infinity where all fit whole. */
export function fairShare(sizes: number[], room: number): number {
  let left = Math.max(0, room);
  for (const [at, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - at));
    if (size > share) return share;
    left -= size;
  }
  return Infinity;
}
