import { hasFinished, isUnresolved, outcome } from '../core/outcome.ts';
import type { Run } from '../core/run.ts';
import type { Text } from '../forges/forge.ts';
import { answerSection, text as escapeLine, findingsSection, fitted } from '../reports/summary.ts';
import { plural } from '../text/units.ts';
import { type Delivery, digest, jobId, Undelivered } from './delivery.ts';
import type { FinishedRun } from './finished-run.ts';
import { isSameText, marker, readMarkers } from './markers.ts';
import { BODY_BYTES, footer, paragraphs, plainTitle } from './texts.ts';

function describe(run: Run, count: number, delivery: Delivery): Text {
  const { event, choices } = delivery;
  const name = [event.workflow ?? event.job, choices.key].filter(Boolean).join(', ') || 'BoldCreate';
  const sections = (room: number): string =>
    paragraphs(findingsSection(run, room), answerSection(run, room), `<p>${escapeLine(outcome(run).reason)}</p>`);
  return {
    title: `${plainTitle(name)}: ${count > 0 ? plural(count, 'finding') : 'no findings left'}`,
    body: paragraphs(fitted(BODY_BYTES, sections), footer(delivery)),
  };
}

/** Keeps one issue with this job's findings, and closes it once a finished run has none. */
export async function deliverIssue({ run, source }: FinishedRun, delivery: Delivery): Promise<void> {
  const { forge, write, say } = delivery;
  const id = jobId(delivery, 'issue');
  const left = [...run.findings.values()].filter(isUnresolved);
  const findings = digest(left.map(({ fingerprint }) => fingerprint).sort());
  const described = describe(run, left.length, delivery);
  const text = { ...described, body: marker(id, { findings }) + source.mask.hide(described.body) };

  const login = await forge.ownLogin();
  const own = (await forge.listIssuesBy(login)).filter(
    ({ author, body }) => author === login && readMarkers(body, id).length > 0,
  );
  const issue = own.find(({ isOpen }) => isOpen) ?? own[0];
  const isUpToDate = issue && isSameText(issue.body, text.body);
  // What an unfinished run lacks may still be there.
  if (!hasFinished(run) && !isUpToDate && (issue?.isOpen || left.length === 0)) {
    throw new Undelivered(`The issue is left as it is, since the run did not finish: ${outcome(run).reason}`);
  }
  if (left.length === 0 && !issue?.isOpen) return say('No change: there are no findings, and no issue is open.');
  if (!issue) {
    const added = await write(`open the issue "${text.title}"`, text.body, () => forge.addIssue(text));
    return added && say(added.url);
  }
  const edit = async (verb: string): Promise<void> =>
    void (await write(`${verb} the issue #${issue.number}`, text.body, () =>
      forge.editIssue(issue.number, text, left.length > 0),
    ));
  if (left.length === 0) return edit('close');
  if (issue.isOpen) return isUpToDate ? say(`No change: the issue #${issue.number} is up to date.`) : edit('update');
  const isSame = readMarkers(issue.body, id)[0]?.findings === findings;
  return isSame ? say(`No change: the issue #${issue.number} was closed with these same findings.`) : edit('reopen');
}
