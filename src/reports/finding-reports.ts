import type { Finding, Severity } from '../core/events.ts';
import type { Run } from '../core/run.ts';
import { clip } from '../text/cut.ts';
import { plainText } from '../text/defuse.ts';
import { gravestFirst, label } from './wording.ts';

/** Each score lies in GitHub's band of the same name. It has none for `info`. */
const SCALES: Record<Severity, { level: string; score?: string; gitlab: string }> = {
  info: { level: 'note', gitlab: 'info' },
  low: { level: 'note', score: '2.0', gitlab: 'minor' },
  medium: { level: 'warning', score: '5.5', gitlab: 'major' },
  high: { level: 'error', score: '8.0', gitlab: 'critical' },
  critical: { level: 'error', score: '9.5', gitlab: 'blocker' },
};

/** GitHub refuses a run with more. */
const MOST_RESULTS = 25_000;
/** Both formats need a place, so a finding about no file is about the repository. */
const WHOLE_REPOSITORY = '.';

/** An alert is known by its rule, so a rule's ID never comes from a title, which the model words anew in each run. */
const ruleOf = ({ rule, fingerprint }: Finding): string => label(rule ?? '', 200) || `finding-${fingerprint}`;
const titleOf = ({ title }: Finding): string => label(title, 500) || 'Finding';
const detailOf = (finding: Finding): string => plainText(clip(finding.detail, 8000)).trim() || titleOf(finding);

/** In a SARIF message, brackets make a link and braces a placeholder. */
const asMessage = (text: string): string => text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');

function toRule(finding: Finding): object {
  const { level, score } = SCALES[finding.severity];
  return {
    id: ruleOf(finding),
    shortDescription: { text: titleOf(finding) },
    fullDescription: { text: label(detailOf(finding), 500) || titleOf(finding) },
    help: { text: detailOf(finding) },
    defaultConfiguration: { level },
    properties: { 'security-severity': score, tags: score ? ['security'] : [] },
  };
}

function toSarifResult(finding: Finding): object {
  const { file = WHOLE_REPOSITORY, line = 1, end_line = line, severity, fingerprint, state = 'new' } = finding;
  const uri = file.toWellFormed().split('/').map(encodeURIComponent).join('/');
  return {
    ruleId: ruleOf(finding),
    level: SCALES[severity].level,
    message: { text: asMessage([...new Set([titleOf(finding), detailOf(finding)])].join('\n\n')) },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line, endLine: end_line } } }],
    // GitHub computes primaryLocationLineHash itself, and warns of any other value.
    partialFingerprints: { 'boldcreate/v1': fingerprint },
    ...(state === 'accepted' && { suppressions: [{ kind: 'external', status: 'accepted' }] }),
    properties: { severity, state },
  };
}

/** Both formats close an alert by leaving it out. */
const unfixed = (run: Run): Finding[] => gravestFirst(run).filter(({ state }) => state !== 'fixed');

export function toSarif(run: Run): object {
  const findings = unfixed(run).slice(0, MOST_RESULTS);
  // A rule takes its words and its score from its gravest finding.
  const byRule = new Map(findings.toReversed().map((finding) => [ruleOf(finding), finding]));
  const driver = { name: 'BoldCreate', version: run.start?.version, rules: [...byRule.values()].map(toRule) };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, results: findings.map(toSarifResult) }],
  };
}

export function toCodeQuality(run: Run): object[] {
  return unfixed(run).map((finding) => ({
    type: 'issue',
    description: titleOf(finding),
    content: { body: detailOf(finding) },
    check_name: ruleOf(finding),
    fingerprint: finding.fingerprint,
    severity: SCALES[finding.severity].gitlab,
    location: { path: finding.file ?? WHOLE_REPOSITORY, lines: { begin: finding.line ?? 1, end: finding.end_line } },
  }));
}
