// A comment that asks for work.
import type { Payload, Said } from '../forges/ci-event.ts';
import { type Comment, MARKER_START } from '../forges/forge.ts';
import type { Delivery } from '../publish/delivery.ts';
import { withoutMarkers } from '../publish/markers.ts';
import { escapeRegExp } from '../text/mask.ts';

/** In a quote or in code, the word is spoken of and not used. */
export function holdsTrigger(body: string, trigger: string): boolean {
  const own = body.replace(
    /^ *(```|~~~)[\s\S]*?(^ *\1|$(?![\s\S]))|^ *>.*|`[^`\n]*`|<!--[\s\S]*?(-->|$(?![\s\S]))/gm,
    ' ',
  );
  return new RegExp(`(?<![\\w@/-])${escapeRegExp(trigger)}(?![\\w/-])`, 'i').test(own);
}

/** Gives the comment to act on, or else the reason why there is none. */
export async function findMention(
  payload: Payload,
  trigger: string,
  { forge, target }: Delivery,
): Promise<Said | string> {
  const said = payload.comment ?? payload.review;
  // Somebody else may have edited a comment.
  if (!said || !target || !['created', 'submitted'].includes(payload.action ?? ''))
    return 'this event is no new comment';
  const { body, user } = said;
  if (!holdsTrigger(body ?? '', trigger)) return `the comment does not hold ${trigger}`;
  if (user?.type === 'Bot' || body?.startsWith(MARKER_START)) return 'a bot wrote the comment';
  return user?.login && (await forge.canWrite(user.login)) ? said : `${user?.login} has no write access`;
}

/** All else that was said, as it was when the mention was written: a later word is none that its author has seen. */
export async function describeThread(payload: Payload, mention: Said, { forge, target }: Delivery): Promise<string> {
  if (!target) return '';
  const writtenAt = Date.parse(mention.created_at ?? mention.submitted_at ?? '');
  const quote = (comments: Comment[]): string[] =>
    comments
      .filter(({ id, editedAt }) => id !== mention.id && editedAt <= writtenAt)
      .map(({ author, body }) => `${author} wrote:\n${withoutMarkers(body)}`);
  const parts = [describeSubject(payload), ...quote(await forge.listComments(target))];
  if (!mention.path) return parts.join('\n\n');
  const threads = (await forge.listThreads(target.number)).map(({ first, replies }) => [first, ...replies]);
  const own = threads.find((comments) => comments.some(({ id }) => id === mention.id)) ?? [];
  const place = `The request is a comment on ${mention.path}${mention.line ? `:${mention.line}` : ''}, at the end of this:`;
  return [...parts, `${place}\n${mention.diff_hunk ?? ''}`, ...quote(own)].join('\n\n');
}

/** The title and the text of the event's pull request or issue. */
export function describeSubject({ pull_request, issue }: Payload): string {
  const { title, body, user, number } = pull_request ?? issue ?? {};
  return title ? `#${number} by ${user?.login}: ${title}\n\n${body ?? ''}`.trim() : '';
}
