import type {
  Checked,
  Event,
  FindingReported,
  Message,
  OutcomeReported,
  Replied,
  ToolResult,
  Unlisted,
} from '../../core/events.ts';
import type { HookRan } from '../../core/hook-ran.ts';
import type { AgentId, TaskId } from '../../core/ids.ts';
import { isUnresolved } from '../../core/outcome.ts';
import { callsOf, textOf } from '../../core/reply.ts';
import { type Run, type TaskRecord, taskDuration } from '../../core/run.ts';
import { formatDuration, plural } from '../../text/units.ts';
import { describeChange } from '../review-wording.ts';
import {
  describeCall,
  describeFinding,
  describeRefusal,
  hookTone,
  inputOf,
  label,
  taskEnding,
  taskTone,
} from '../wording.ts';
import { MARKS, type Style } from './paint.ts';

/** One thing that happened, for a person who follows the run. */
export interface ProgressLine {
  style: Style;
  text: string;
  /** What it printed. A failure's is shown in part even without --verbose. */
  output?: string;
}

/** Their tasks, findings and outcomes have events of their own. */
const TOLD_ELSEWHERE = ['Bash', 'Agent', 'ReportFinding', 'ReportFixed', 'ReportOutcome'];

const by = (agent: AgentId): string => (agent === 'main' ? '' : `[${agent}] `);

function replyLines({ agent, blocks, usage, duration_ms }: Replied, verbose: boolean): ProgressLine[] {
  const calls = callsOf(blocks);
  // A reply without calls is an answer, and belongs on stdout.
  const said = calls.length ? label(textOf(blocks), verbose ? 2000 : 200) : '';
  const texts = calls
    .filter(({ name }) => !TOLD_ELSEWHERE.includes(name))
    .map((call) => describeCall(call.name, inputOf(call)));
  const cost = `The model wrote ${plural(usage.output_tokens, 'token')} in ${formatDuration(duration_ms)}`;
  return [
    ...(verbose ? [{ style: 'dim', text: by(agent) + cost } as const] : []),
    ...(said ? [{ style: 'dim', text: by(agent) + said } as const] : []),
    ...texts.map((text): ProgressLine => ({ style: 'plain', text: by(agent) + text })),
  ];
}

function startLine({ task, kind, title, owner, started_as, state }: TaskRecord): ProgressLine {
  const what = kind === 'helper' ? `helper: ${label(title, 200)}` : `$ ${label(title, 200)}`;
  const facts = [
    task,
    state === 'queued' && 'queued',
    kind === 'command' && started_as === 'background' && 'background',
  ];
  return { style: 'bold', text: `${by(owner)}${what} (${facts.filter(Boolean).join(', ')})` };
}

export function endLine(run: Run, task: TaskRecord, output: string | undefined): ProgressLine {
  const style = taskTone(task);
  const took = `${task.state === 'done' ? 'in' : 'after'} ${formatDuration(taskDuration(run, task))}`;
  const text = `${by(task.owner)}${MARKS[style]} ${task.task} ${taskEnding(task)} ${took}: ${label(task.title, 60)}`;
  return { style, text, output };
}

function taskLines(event: Extract<Event, { task: TaskId }>, run: Run): ProgressLine[] {
  const task = run.tasks.get(event.task);
  if (!task) return [];
  if (event.type === 'task_started') return [startLine(task)];
  if (event.type === 'task_ended') return [endLine(run, task, event.output)];
  if (event.started_as !== 'timed_out') return [];
  return [{ style: 'warn', text: `${MARKS.warn} ${task.task} reached its timeout and moved to the background` }];
}

function line(style: Style, text: string, output?: string): ProgressLine[] {
  return [{ style, text, output }];
}

function outcomeLines({ agent, done, reason }: OutcomeReported): ProgressLine[] {
  return line(done ? 'plain' : 'warn', `${by(agent)}Reported as ${done ? 'done' : 'not done'}: ${label(reason, 500)}`);
}

function checkLines({ name, passed, duration_ms, output }: Checked): ProgressLine[] {
  const style = passed ? 'good' : 'bad';
  const verdict = `${passed ? 'passed in' : 'failed after'} ${formatDuration(duration_ms)}`;
  return line(style, `${MARKS[style]} check ${verdict}: ${label(name, 200)}`, output);
}

function findingLines({ agent, finding, from_baseline }: FindingReported): ProgressLine[] {
  if (from_baseline && finding.state !== 'open') return [];
  return line(isUnresolved(finding) ? 'warn' : 'plain', `${by(agent)}Finding, ${label(describeFinding(finding), 300)}`);
}

/** A Stop hook is told as a check. */
function hookLines(hook: HookRan, verbose: boolean): ProgressLine[] {
  const { agent, event, command, outcome, output, duration_ms } = hook;
  if (event === 'Stop' || (outcome === 'passed' && !verbose)) return [];
  const style = hookTone(hook);
  return line(
    style,
    `${by(agent)}${MARKS[style]} ${event} hook ${outcome} in ${formatDuration(duration_ms)}: ${command}`,
    output,
  );
}

function resultLines({ agent, is_error, text }: ToolResult): ProgressLine[] {
  return line('dim', `${by(agent)}${is_error ? 'Error' : 'Result'}:`, text);
}

function messageLines({ agent, kind, text }: Message, verbose: boolean): ProgressLine[] {
  if (kind === 'closing') return line('dim', 'Asking the agent whether the job is done', text);
  return verbose && kind === 'guidance' ? line('dim', `${by(agent)}Told the agent:`, text) : [];
}

function describeUnlisted(unlisted: Unlisted | undefined): string {
  if (!unlisted) return '';
  return ` · unlisted commands ${unlisted.are === 'refused' ? `are refused (${unlisted.why})` : 'run in a read-only sandbox'}`;
}

export function linesFor(event: Event, run: Run, verbose: boolean): ProgressLine[] {
  if ('task' in event) return taskLines(event, run);
  switch (event.type) {
    case 'run_started':
      return line(
        'dim',
        `BoldCreate ${event.version} · ${event.model} · ${event.mode} mode${describeUnlisted(event.unlisted)}`,
      );
    case 'reply':
      return replyLines(event, verbose);
    case 'call_refused':
      return line('warn', `${by(event.agent)}${MARKS.warn} ${describeRefusal(event)}`);
    case 'outcome_reported':
      return outcomeLines(event);
    case 'check':
      return checkLines(event);
    case 'hook':
      return hookLines(event, verbose);
    case 'finding':
      return findingLines(event);
    case 'change_found':
      return line('plain', `Reviewing ${describeChange(event.change)}`);
    case 'patch':
      return line('plain', `Wrote a patch of ${plural(event.changed.length, 'file')} to ${event.file}`);
    case 'results_cleared':
      return line('dim', `${by(event.agent)}Cleared ${plural(event.replaced.length, 'old result')} from the history`);
    case 'compacted':
      return line('dim', `${by(event.agent)}Compacted the history to fit the context window`);
    case 'note':
      return event.level === 'warning' ? line('warn', `Warning: ${event.text}`) : line('plain', event.text);
    case 'tool_result':
      return verbose ? resultLines(event) : [];
    case 'message':
      return messageLines(event, verbose);
    default:
      return [];
  }
}
