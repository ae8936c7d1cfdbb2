import { SHARE_CALL } from './coverage.ts';
import type { CallRefused } from './events.ts';
import type { TaskId } from './ids.ts';
import { isPartlyUnseen } from './input-coverage.ts';
import type { Run, TaskRecord } from './run.ts';
import { shellWord } from './shell.ts';

/** Something that the agent's answer may have left undone. */
export interface LooseEnd {
  /** What the run is, unless the agent confirms that the job is done. */
  status: 'blocked' | 'incomplete';
  /** A clause that names it. */
  text: string;
  /** What a user can do about it. */
  hint: string;
  task?: TaskId;
  /** The arguments of a call that was refused or rejected. */
  call?: unknown;
  /** Only the report itself, made again, ties this one up. */
  needsReport?: boolean;
  /** Whether a closing message has listed it. */
  isShown: boolean;
  isConfirmed: boolean;
}

/** `step` is when it arose, and `toldAt` when the main agent heard of it other than by a closing message. */
type Found = Omit<LooseEnd, 'isShown' | 'isConfirmed'> & { step: number; toldAt?: number };

function ranToItsEnd({ end }: TaskRecord): boolean {
  return end !== undefined && end.stop_cause === undefined;
}

/** Timed-out commands that never ended by themselves, in that task or in a later one. */
function abandonedCommands(tasks: TaskRecord[]): TaskRecord[] {
  const lastEndedAt = new Map(tasks.filter(ranToItsEnd).map((task) => [task.title, task.step]));
  return tasks.filter((task) => task.started_as === 'timed_out' && (lastEndedAt.get(task.title) ?? 0) < task.step);
}

function ofTasks(run: Run): Found[] {
  const tasks = [...run.tasks.values()];
  const found = ({ task, step, toldAt }: TaskRecord, text: string, hint: string): Found => ({
    status: 'incomplete',
    text,
    hint,
    task,
    step,
    toldAt,
  });
  return [
    ...tasks
      .filter((task) => task.kind === 'helper' && task.state === 'failed' && task.call_id !== SHARE_CALL)
      .map((task) => found(task, `helper ${task.task} did not finish its work`, `see ${task.log}`)),
    ...abandonedCommands(tasks).map((task) =>
      found(
        task,
        `command ${task.task} outlasted its timeout and has not run to its end`,
        'raise BOLDCREATE_COMMAND_TIMEOUT, or tell the agent to wait for it',
      ),
    ),
  ];
}

/** The narrowest flags that let a refused call through. */
export function howToAllow({ rule, hosts }: Pick<CallRefused, 'rule' | 'hosts'>): string {
  const byHost = hosts?.map((host) => `--allow-host ${/^[\w.:-]+$/.test(host) ? host : shellWord(host)}`).join(' ');
  const ways = [byHost, rule !== '--allow-host' && `--allowedTools ${shellWord(rule)}`];
  return `allow it with ${ways.filter(Boolean).join(', or with ')}`;
}

function ofRefusals({ refusals }: Run): Found[] {
  return refusals
    .filter(({ cause, agent }) => cause === 'approval' && !agent.startsWith('judge-'))
    .map(({ agent, tool, input, rule, hosts, step }) => ({
      status: 'blocked',
      text: `a call to ${tool} was refused for want of approval`,
      hint: howToAllow({ rule, hosts }),
      call: input,
      step,
      toldAt: agent === 'main' ? step : undefined,
    }));
}

function ofFiles({ inputs, unpatchable }: Run): Found[] {
  return [
    ...inputs.filter(isPartlyUnseen).map(({ file }) => ({
      text: `a part of the input in ${file} was never shown or searched`,
      hint: 'give less input, or tell the agent to read all of it',
      step: 0,
    })),
    ...[...unpatchable].map(([file, step]) => ({
      text: `the edit to ${file} cannot be in the patch, since git ignores that file or it lies outside the repository`,
      hint: 'tell the agent which files to change',
      step,
    })),
  ].map((each) => ({ ...each, status: 'incomplete' }));
}

/** Any other agent's rejected outcome is told by that agent's own end. */
function ofRejections({ reportCalls }: Run): Found[] {
  return reportCalls.rejected
    .filter(({ agent, tool }) => agent === 'main' || tool === 'ReportFinding')
    .map(({ tool, arguments: call, step }) => ({
      status: 'incomplete',
      text: `a ${tool} call was rejected and not made again`,
      hint: 'see the transcript, or use a stronger model',
      call,
      needsReport: true,
      step,
    }));
}

/** Before success needed an outcome, a yes covered all that came before it, once there had been a closing message. */
function looseEndsByFirstRules(run: Run): LooseEnd[] {
  const { lastCall, closings } = run.claim;
  const shownAt = run.start?.auto_continue === false ? 0 : (closings[0] ?? Infinity);
  const confirmedAt = lastCall?.done && lastCall.step > shownAt ? lastCall.step : 0;
  return [...ofTasks(run), ...ofRefusals(run)].map((found) => ({
    ...found,
    isShown: found.step < shownAt,
    isConfirmed: found.step < confirmedAt,
  }));
}

/** A yes covers the loose ends that the agent had been told of when it gave it. */
export function looseEnds(run: Run): LooseEnd[] {
  if (run.start?.interactive) return [];
  if (!run.start?.needs_outcome) return looseEndsByFirstRules(run);
  const { reported, closings } = run.claim;
  const yesAt = reported?.done && reported.isCurrent ? reported.step : 0;
  return [...ofTasks(run), ...ofRefusals(run), ...ofFiles(run), ...ofRejections(run)].map((found) => {
    const shownAt = closings.find((step) => step > found.step) ?? Infinity;
    const isConfirmed = !found.needsReport && Math.min(shownAt, found.toldAt ?? Infinity) < yesAt;
    return { ...found, isShown: shownAt < Infinity, isConfirmed };
  });
}
