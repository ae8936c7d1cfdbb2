// A marker is an HTML comment by which a later run knows what an earlier one posted. Only those that open a text count,
// and no model's words come before them.
import { MARKER_START } from '../forges/forge.ts';

const MARKER = new RegExp(`${MARKER_START}([0-9a-f]{16})(?: ([\\w+/=]+))? -->(?:\\r?\\n|$)`, 'gy');

export function marker(id: string, data?: object): string {
  return `${MARKER_START}${id}${data ? ` ${Buffer.from(JSON.stringify(data)).toString('base64')}` : ''} -->\n`;
}

function decode(packed = ''): Record<string, unknown> {
  try {
    return Object(JSON.parse(Buffer.from(packed, 'base64').toString()));
  } catch {
    return {};
  }
}

/** The data of each marker with this ID. Anybody can copy one, so the caller must check the author too. */
export function readMarkers(body: string, id: string): Record<string, unknown>[] {
  return [...body.matchAll(MARKER)].flatMap(([, found, packed]) => (found === id ? [decode(packed)] : []));
}

export const withoutMarkers = (body: string): string => body.replace(MARKER, '');

/** Forges trim a text, and some change its line ends. */
export const isSameText = (a: string, b: string): boolean =>
  a.replaceAll('\r', '').trim() === b.replaceAll('\r', '').trim();
