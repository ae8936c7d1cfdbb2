// Compares a run's findings with what is posted, and says what is news. It does no input or output.
import type { Finding } from '../core/events.ts';
import { isUnresolved } from '../core/outcome.ts';
import { digest } from './delivery.ts';
import type { Posted, Stamp } from './posted.ts';

export interface ReviewPlan {
  /** The gravest first, as they were given. */
  news: Finding[];
  fixed: Posted[];
}

const wording = ({ file, title }: Finding): string => JSON.stringify([file, title.toLowerCase().trim()]);

/** Pairs each finding with what was posted of it: by its fingerprint or, once its line has changed, by its title. */
function pair(findings: Finding[], posted: Map<string, Posted>): Map<Finding, Posted> {
  const pairs = new Map<Finding, Posted>();
  for (const finding of findings) {
    const known = posted.get(finding.fingerprint);
    // With no line, a new finding's fingerprint tells only the order of reporting.
    const isTelling = finding.line !== undefined || (finding.state ?? 'new') !== 'new';
    if (known && (isTelling || wording(known.finding) === wording(finding))) pairs.set(finding, known);
  }
  const taken = new Set(pairs.values());
  const spare = [...posted.values()].filter((each) => !taken.has(each));
  for (const finding of findings.filter((each) => !pairs.has(each))) {
    const at = spare.findLastIndex((each) => wording(each.finding) === wording(finding));
    for (const known of at === -1 ? [] : spare.splice(at, 1)) pairs.set(finding, known);
  }
  return pairs;
}

export function planReview(findings: Finding[], posted: Map<string, Posted>, stamp: Stamp): ReviewPlan {
  const pairs = pair(findings, posted);
  const plan: ReviewPlan = { news: [], fixed: [] };
  for (const finding of findings) {
    const known = pairs.get(finding);
    // An old run that is published again must not undo a later one.
    if (known && (known.state === 'accepted' || known.at > stamp.at)) continue;
    if (known && finding.state === 'fixed') plan.fixed.push(known);
    if (!isUnresolved(finding) || known?.state === 'open') continue;
    const isTaken = !known && posted.has(finding.fingerprint);
    plan.news.push(isTaken ? { ...finding, fingerprint: digest([finding.fingerprint, finding.title]) } : finding);
  }
  return plan;
}
