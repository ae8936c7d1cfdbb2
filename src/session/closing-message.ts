import { describeRecord, listSome } from '../checks/record-facts.ts';
import { type LooseEnd, looseEnds } from '../core/loose-ends.ts';
import type { Run } from '../core/run.ts';
import { headline, nameTask } from '../tasks/notices.ts';
import { oneLine } from '../text/cut.ts';

const MOST_LISTED = 30;
/** An answer that asks for leave, or announces work. */
const LOOKS_UNFINISHED = /:\s*$|\b(shall I|should I|(want|like) me to|I will|I'll|let me (?!know))/i;
const WORK_ON = 'If there is work left that you can do, do it first, and then give your whole answer again. Otherwise:';

function describe(run: Run, { text, call, task, needsReport }: LooseEnd): string {
  const record = task && run.tasks.get(task);
  const detail = record
    ? headline(record)
    : call && oneLine(typeof call === 'string' ? call : JSON.stringify(call), 400);
  return (
    [text, detail].filter(Boolean).join(': ') +
    (needsReport ? ' Make it again, with the same title if it has one.' : '')
  );
}

/** Asks for the outcome, and gives what the runner knows. It has the words "loose end" only where it lists one. */
export function closingMessage(run: Run): string {
  const open = looseEnds(run).filter(({ isConfirmed }) => !isConfirmed);
  const servers = [...run.tasks.values()].filter((task) => !task.end && task.started_as === 'background');
  const facts = [
    ...describeRecord(run),
    ...(servers.length ? [`To be stopped now: ${listSome(servers.map(nameTask), MOST_LISTED).join(', ')}.`] : []),
  ];
  const ends = listSome(
    open.map((end) => describe(run, end)),
    MOST_LISTED,
  );
  return [
    '[The run is about to end.]',
    ...facts,
    ...(ends.length ? ['These loose ends are left:', ...ends.map((line) => `- ${line}`)] : []),
    // A weak model takes any mention of more work as an order, and goes round in circles.
    ...(ends.length > 0 || LOOKS_UNFINISHED.test(run.answer) ? [WORK_ON] : []),
    'Call ReportOutcome now. done is true if the job succeeded, and false if it failed or was not done.',
  ].join('\n');
}
