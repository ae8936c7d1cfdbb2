// What earlier reviews posted on a pull request, and what people have made of it. The forge is the only store.
import * as v from 'valibot';
import { messageOf } from '../core/errors.ts';
import type { Finding, FindingState } from '../core/events.ts';
import { ForgeError } from '../forges/api.ts';
import { type Comment, MARKER_START, type Thread } from '../forges/forge.ts';
import { clip, head } from '../text/cut.ts';
import { type Delivery, digest, reviewId } from './delivery.ts';
import { FINDING } from './finished-run.ts';
import { marker, readMarkers } from './markers.ts';

const LONGEST_REPLY = 2000;
const ACCEPT = /^boldcreate accept ([0-9a-f]{8})\b/gim;

/** `run` and `at` are the ID and the start of the run that last spoke of it. */
const RECORD = v.object({ ...FINDING.entries, run: v.string(), at: v.number() });
export type Stamp = Pick<v.InferOutput<typeof RECORD>, 'run' | 'at'>;

export interface Posted extends Stamp {
  finding: Finding;
  state: Exclude<FindingState, 'new'>;
  /** Missing for one in a review's summary. */
  thread?: Thread;
}

/** What a person writes to accept a finding that has no thread to resolve. */
export const acceptPhrase = ({ fingerprint }: Finding): string =>
  `boldcreate accept ${digest([fingerprint]).slice(0, 8)}`;

/** Holds what the next run needs to know the finding again: of its code, only its own line. */
export function findingMarker(delivery: Delivery, finding: Finding, stamp: Stamp, room: number): string {
  const { fingerprint, severity, line, end_line, code, state } = finding;
  const own = line && code?.lines[line - code.line];
  const cut = (text: string | undefined): string | undefined => text && head(text, 300);
  return marker(reviewId(delivery), {
    ...{
      fingerprint,
      severity,
      title: cut(finding.title),
      detail: clip(finding.detail, room),
      rule: cut(finding.rule),
    },
    ...{ file: cut(finding.file), line, end_line, code: own ? { line, lines: [cut(own)] } : undefined },
    state: state === 'fixed' ? state : 'open',
    ...stamp,
  });
}

/** Where the forge will not tell, the answer is no. */
async function canWrite({ forge, warn }: Delivery, login: string): Promise<boolean> {
  if (!login) return false;
  return forge.canWrite(login).catch((error) => {
    if (!(error instanceof ForgeError) || error.status !== 403) throw error;
    warn(`${login} is taken to have no write access. ${messageOf(error)}`);
    return false;
  });
}

/** Anybody can copy a marker. Another token of the team's may have written it, though, where two jobs share the work. */
async function readRecords(delivery: Delivery, { author, body }: Comment, thread?: Thread): Promise<Posted[]> {
  const records = readMarkers(body, reviewId(delivery))
    .filter((data) => v.is(RECORD, data))
    .map((data) => v.parse(RECORD, data));
  if (records.length === 0) return [];
  if (author !== (await delivery.forge.ownLogin()) && !(await canWrite(delivery, author))) return [];
  return records.map(({ run, at, ...finding }) => ({
    finding,
    run,
    at,
    thread,
    state: finding.state === 'fixed' ? 'fixed' : 'open',
  }));
}

async function readAccepted(delivery: Delivery, number: number): Promise<Set<string>> {
  const phrases = new Set<string>();
  for (const { author, body } of await delivery.forge.listComments({ number, isPull: true })) {
    const found = body.startsWith(MARKER_START) ? [] : (body.match(ACCEPT) ?? []);
    if (found.length > 0 && (await canWrite(delivery, author)))
      for (const each of found) phrases.add(each.toLowerCase());
  }
  return phrases;
}

/** The latest word on each finding, by its fingerprint. */
export async function readPosted(delivery: Delivery, number: number): Promise<Map<string, Posted>> {
  const { forge } = delivery;
  const all: Posted[] = [];
  for (const thread of await forge.listThreads(number))
    all.push(...(await readRecords(delivery, thread.first, thread)));
  for (const summary of await forge.listSummaries(number)) all.push(...(await readRecords(delivery, summary)));
  const latest = new Map(all.sort((a, b) => a.at - b.at).map((each) => [each.finding.fingerprint, each]));
  const open = [...latest.values()].filter(({ state }) => state === 'open');
  const accepted = open.some(({ thread }) => !thread) ? await readAccepted(delivery, number) : new Set();
  for (const each of open) {
    const { thread, finding } = each;
    // A pull request's author may resolve its threads without having write access.
    const isAccepted = thread ? await canWrite(delivery, thread.resolvedBy ?? '') : accepted.has(acceptPhrase(finding));
    if (isAccepted) each.state = 'accepted';
  }
  return latest;
}

/** The open and accepted findings of a pull request, as `--baseline` takes them. */
export async function readBaseline(delivery: Delivery, number: number): Promise<{ findings: object[] }> {
  const posted = [...(await readPosted(delivery, number)).values()].filter(({ state }) => state !== 'fixed');
  const findings = posted.map(({ finding, state, thread }) => {
    const shift = thread?.line && finding.line ? thread.line - finding.line : 0;
    const moved = (line: number | undefined): number | undefined => line && line + shift;
    const replies = thread?.replies.filter(({ body }) => !body.startsWith(MARKER_START));
    return {
      ...finding,
      line: moved(finding.line),
      end_line: moved(finding.end_line),
      code: finding.code && { ...finding.code, line: moved(finding.code.line) },
      state,
      carry: true,
      replies: replies?.map(({ author, body }) => `${author}: ${clip(body, LONGEST_REPLY)}`),
    };
  });
  return { findings };
}
