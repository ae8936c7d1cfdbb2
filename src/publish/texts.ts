// What is posted. A model's words go in only through the escapes of reports/summary.ts, `plainTitle` and `suggestionFence`.
import type { Finding, Severity } from '../core/events.ts';
import { html } from '../reports/html/html.ts';
import { renderProse } from '../reports/html/prose.ts';
import { code, htmlBlock, text } from '../reports/summary.ts';
import { label, placeOf } from '../reports/wording.ts';
import { plainText } from '../text/defuse.ts';
import { MASK } from '../text/mask.ts';
import type { Delivery } from './delivery.ts';
import { withoutMarkers } from './markers.ts';

/** GitHub takes 65,536 characters, which leaves room for a marker and the link. */
export const BODY_BYTES = 64_000;
const TITLE_CHARACTERS = 72;
const ICONS: Record<Severity, string> = { critical: '🛑', high: '🔴', medium: '🟠', low: '🟡', info: '🔵' };

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

export function footer({ event }: Pick<Delivery, 'event'>): string {
  return event.runUrl ? `<sub>[The run and its evidence](${event.runUrl})</sub>` : '';
}

/** A title, and a commit's subject, have no escapes. So a space of no width breaks each mention, link and `[skip ci]`. */
export function plainTitle(raw: string): string {
  const line = label(raw.replace(/[`*]/g, ''), TITLE_CHARACTERS).replace(/^[\s#>/-]+/, '');
  return line.replace(/[@[<]|[#!](?=\d)|:(?=\/\/)|www(?=\.)|gh-(?=\d)|skip-(?=checks)/gi, '$&\u200b');
}

/** Undefined where the code could not stand in a fence exactly as it is, or would be obeyed there. */
export function suggestionFence(suggestion: string, tag: string): string | undefined {
  const isObeyed =
    /^\s*(\/\w+(\s|$)|>>>)/m.test(suggestion) || /^\/\w/m.test(suggestion) || suggestion.includes('<!-- boldcreate');
  if (isObeyed || suggestion.includes(MASK) || plainText(suggestion) !== suggestion) return undefined;
  const longest = (suggestion.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${tag}\n${suggestion}${suggestion && '\n'}${fence}`;
}

export function headline(finding: Finding, withPlace: boolean): string {
  const { severity, title, rule, file } = finding;
  const notes = [withPlace && file && code(placeOf(finding)), rule && code(rule, 60)];
  return [`${ICONS[severity]} <b>${severity}: ${text(title, 300)}</b>`, ...notes].filter(Boolean).join(' · ');
}

/** In at most `room` characters of the model's each. With a `tag`, the suggestion can be applied by a click. */
export function explanation({ title, detail, suggestion }: Finding, room: number, tag?: string): string {
  const prose = detail !== title && htmlBlock(html`<div>${renderProse(detail, room)}</div>`);
  if (suggestion === undefined || suggestion.length > room) return paragraphs(prose);
  const fence = tag && suggestionFence(suggestion, tag);
  return paragraphs(prose, fence || htmlBlock(html`<div><p>Suggested:</p><pre><code>${suggestion}</code></pre></div>`));
}

/** A thread's first comment once its finding is fixed. The suggestion goes, since it would now undo the fix. */
export function asFixed(body: string, commit: string): string {
  const [title = '', ...rest] =
    withoutMarkers(body).replaceAll('\r', '').split('\n\n```')[0]?.trim().split('\n\n') ?? [];
  const folded = rest.length > 0 && paragraphs('<details><summary>What was found</summary>', ...rest, '</details>');
  return paragraphs(
    `<p>✅ <b>Fixed</b> in ${code(commit.slice(0, 7))}</p>`,
    title.replace(/^<p>\S+ (.*)<\/p>$/, '<p><del>$1</del></p>'),
    folded,
  );
}
