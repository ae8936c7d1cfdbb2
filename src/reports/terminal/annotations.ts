import type { Finding } from '../../core/events.ts';
import { failsTheRun, isUnresolved, outcome } from '../../core/outcome.ts';
import type { Run } from '../../core/run.ts';
import { clip } from '../../text/cut.ts';
import { defuse } from '../../text/defuse.ts';
import { gravestFirst, HEADLINES, label } from '../wording.ts';

type Level = 'error' | 'warning' | 'notice';

/** GitHub shows no more in one step. */
export const MOST_OF_A_LEVEL = 10;

const encode = (text: string, special: RegExp): string => defuse(text).replace(special, encodeURIComponent);

export function annotation(
  level: Level,
  properties: Record<string, string | number | undefined>,
  text: string,
): string {
  const given = Object.entries(properties).filter(([, value]) => value !== undefined);
  const list = given.map(([name, value]) => `${name}=${encode(String(value), /[%\n:,]/g)}`).join(',');
  return `::${level} ${list}::${encode(clip(text, 4000), /[%\n]/g)}`;
}

function levelOf(run: Run, finding: Finding): Level {
  if (failsTheRun(run, finding)) return 'error';
  return finding.severity === 'info' || finding.severity === 'low' ? 'notice' : 'warning';
}

/** GitHub's workflow commands for a bad ending and for the gravest findings. Only what fails the run is an error. */
export function toAnnotations(run: Run): string[] {
  const { status, reason } = outcome(run);
  const lines: Record<Level, string[]> = { error: [], warning: [], notice: [] };
  if (status !== 'success') {
    lines.error.push(annotation('error', { title: `BoldCreate: ${HEADLINES[status]}` }, reason));
  }
  for (const finding of gravestFirst(run).filter(isUnresolved)) {
    const { file, line, end_line: endLine, severity, title, detail } = finding;
    const level = levelOf(run, finding);
    if (lines[level].length === MOST_OF_A_LEVEL) continue;
    lines[level].push(
      annotation(level, { file, line, endLine, title: label(`${severity}: ${title}`, 200) }, detail || title),
    );
  }
  return Object.values(lines).flat();
}
