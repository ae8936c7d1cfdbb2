// Findings with their code, and a review's coverage, for a terminal.
import type { Finding } from '../../core/events.ts';
import { failsTheRun, isUnresolved } from '../../core/outcome.ts';
import type { Run } from '../../core/run.ts';
import { defuse } from '../../text/defuse.ts';
import { formatCount } from '../../text/units.ts';
import { codeLines, describeCoverage, listCoverage } from '../review-wording.ts';
import { describeFinding, firstFew, gravestFirst, label } from '../wording.ts';
import type { Paint, Style } from './paint.ts';

const MOST_SHOWN = 20;

export function showFinding(run: Run, finding: Finding, paint: Paint): string[] {
  const quoted = (style: Style, mark: string, text: string): string[] =>
    defuse(text)
      .split('\n')
      .map((line) => paint(style, `  ${mark} ${line}`.trimEnd()));
  const code = codeLines(finding).flatMap(({ text, isNamed }) =>
    quoted(isNamed ? 'bold' : 'dim', isNamed ? '>' : '│', text),
  );
  return [
    paint(failsTheRun(run, finding) ? 'bad' : 'warn', defuse(label(describeFinding(finding), 400))),
    ...quoted('plain', '│', finding.detail.trim()),
    ...(code.length > 0 ? [paint('dim', '  │'), ...code] : []),
    ...(finding.suggestion === undefined
      ? []
      : [paint('dim', '  │ Suggested:'), ...quoted('good', '+', finding.suggestion)]),
  ];
}

/** The gravest findings that still count, and how many others there are. */
export function findingLines(run: Run, paint: Paint, verbose: boolean): string[] {
  const all = gravestFirst(run);
  const unresolved = all.filter(isUnresolved);
  const shown = verbose ? unresolved : unresolved.slice(0, MOST_SHOWN);
  const count = (state: string): number => all.filter((finding) => finding.state === state).length;
  const counts = Object.entries({
    more: unresolved.length - shown.length,
    accepted: count('accepted'),
    fixed: count('fixed'),
  });
  const others = counts.flatMap(([what, number]) => (number > 0 ? `${formatCount(number)} ${what}` : []));
  return [
    ...shown.flatMap((finding) => ['', ...showFinding(run, finding, paint)]),
    ...(shown.length > 0 ? [''] : []),
    ...(others.length > 0 ? [paint('dim', `Findings in the reports: ${others.join(', ')}`)] : []),
  ];
}

export function coverageLines({ change }: Run, paint: Paint, verbose: boolean): string[] {
  if (!change?.files.length) return [];
  const files = firstFew(listCoverage(change, verbose), verbose ? Infinity : 10);
  return [defuse(describeCoverage(change)), ...files.map((line) => paint('dim', `  ${defuse(line)}`))];
}
