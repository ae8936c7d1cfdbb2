import { applyToClaim, type Claim, emptyClaim } from './claim.ts';
import { applyToChange, type ReviewedChange } from './coverage.ts';
import type {
  CallRefused,
  Checked,
  Event,
  Finding,
  PatchWritten,
  RunStarted,
  Stamped,
  TaskEnded,
  TaskStarted,
  TaskState,
} from './events.ts';
import type { TaskId } from './ids.ts';
import { applyToInputs, type InputRecord } from './input-coverage.ts';
import { applyToModelUse, emptyModelUse, type ModelUse } from './model-use.ts';
import { applyToReportCalls, type ReportCalls } from './rejected-reports.ts';
import type { Reply, Usage } from './reply.ts';
import type { Ending } from './status.ts';

/** `step` counts events, and orders what a clock cannot. */
type Ordered<Body> = Body & { step: number };

export interface TaskRecord extends Omit<TaskStarted, 'type' | 'state' | 'log'> {
  state: TaskState;
  log: string | null;
  pid?: number;
  startedAt: number;
  /** When it moved to the background, or when a helper ended. */
  step: number;
  end?: Stamped<TaskEnded>;
  /** When the main agent was told of its end. */
  toldAt?: number;
}

/** All that is known of a run, live or read back: the fold of its events, less the conversation. */
export interface Run {
  /** Missing where the run ended before it started, as on a usage error. */
  start?: RunStarted;
  prompt: string;
  startedAt: number;
  lastEventAt: number;
  hasEnded: boolean;
  steps: number;
  /** Replies to the main agent. */
  turns: number;
  /** How often the history of any agent was compacted. */
  compactions: number;
  usage: Usage;
  modelUse: ModelUse;
  /** Null once a reply has no price. */
  costUsd: number | null;
  /** The cost of the replies that have a price, which a budget still holds when a fallback has none. */
  pricedUsd: number;
  /** What the other replies of hosted models would cost at the dearest known price. */
  assumedUsd: number;
  tasks: Map<TaskId, TaskRecord>;
  refusals: Ordered<CallRefused>[];
  claim: Claim;
  inputs: InputRecord[];
  reportCalls: ReportCalls;
  /** Missing where they are not known. */
  changedFiles?: string[];
  /** The edited files that `--patch` cannot hold, each with the step at which that became known. */
  unpatchable: Map<string, number>;
  answer: string;
  /** The turn that gave the answer. */
  answerTurn?: number;
  structured?: { value: unknown; exactNumbers?: Record<string, string> };
  checks: Map<string, Checked>;
  findings: Map<string, Finding>;
  /** What a review is about. */
  change?: ReviewedChange;
  patch?: PatchWritten;
  faults: Ending[];
  warnings: string[];
}

export function emptyRun(startedAt: number): Run {
  return {
    prompt: '',
    startedAt,
    lastEventAt: startedAt,
    hasEnded: false,
    steps: 0,
    turns: 0,
    compactions: 0,
    usage: { input_tokens: 0, output_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 },
    modelUse: emptyModelUse(),
    costUsd: 0,
    pricedUsd: 0,
    assumedUsd: 0,
    tasks: new Map(),
    refusals: [],
    claim: emptyClaim(),
    inputs: [],
    reportCalls: { open: [], rejected: [] },
    unpatchable: new Map(),
    answer: '',
    checks: new Map(),
    findings: new Map(),
    faults: [],
    warnings: [],
  };
}

/** A run that ended before it could start. */
export function unstartedRun(ending: Ending): Run {
  return { ...emptyRun(Date.now()), hasEnded: true, faults: [ending] };
}

function addCost(run: Run, { usage, cost_usd, assumed_usd }: Reply): void {
  for (const key of Object.keys(run.usage) as (keyof Usage)[]) run.usage[key] += usage[key];
  run.pricedUsd += cost_usd ?? 0;
  run.assumedUsd += assumed_usd ?? 0;
  run.costUsd = run.costUsd === null || cost_usd === null ? null : run.pricedUsd;
}

function applyTaskEvent(run: Run, event: Extract<Event, { task: TaskId }>, step: number): void {
  const { type, at, ...fields } = event;
  if (type === 'task_started') {
    run.tasks.set(event.task, { ...(fields as Omit<TaskStarted, 'type'>), startedAt: at, step });
    return;
  }
  const task = run.tasks.get(event.task);
  if (!task) return;
  if (event.type === 'task_ended') Object.assign(task, { state: event.state, end: event });
  else Object.assign(task, fields);
  if (task.kind === 'helper' ? type === 'task_ended' : 'started_as' in event) task.step = step;
}

/** The parts of the fold that the agent's yes is held against. */
function applyToRecord(run: Run, event: Event, step: number): void {
  applyToClaim(run.claim, event, step);
  applyToReportCalls(run.reportCalls, event, step, run.start?.tools ?? []);
  const succeeded = event.type === 'task_ended' && event.state === 'done' ? run.tasks.get(event.task) : undefined;
  applyToInputs(run.inputs, event, succeeded?.kind === 'command' ? succeeded.title : undefined);
  for (const id of ('delivers' in event && event.agent === 'main' && event.delivers) || []) {
    const task = run.tasks.get(id);
    if (task) task.toldAt ??= step;
  }
}

export function applyEvent(run: Run, event: Event): void {
  const step = ++run.steps;
  run.lastEventAt = event.at;
  if ('task' in event) applyTaskEvent(run, event, step);
  applyToRecord(run, event, step);
  switch (event.type) {
    case 'run_started':
      run.start = event;
      break;
    case 'message':
      if (event.agent === 'main' && event.kind === 'prompt') run.prompt ||= event.text;
      break;
    case 'reply':
      if (event.agent === 'main') run.turns++;
      addCost(run, event);
      applyToModelUse(run.modelUse, event);
      break;
    case 'compacted':
      run.compactions++;
      break;
    case 'call_refused':
      run.refusals.push({ ...event, step });
      break;
    case 'files_changed':
      run.changedFiles = event.files ?? undefined;
      run.unpatchable = new Map(event.unpatchable?.map((file) => [file, run.unpatchable.get(file) ?? step]));
      break;
    case 'answer':
      run.answer = event.text;
      run.answerTurn = run.turns;
      break;
    case 'structured_output':
      run.structured = { value: event.value, exactNumbers: event.exact_numbers };
      break;
    case 'check':
      run.checks.set(event.name, event);
      break;
    case 'finding':
      run.findings.set(event.finding.fingerprint, event.finding);
      break;
    case 'change_found':
    case 'change_read':
      run.change = applyToChange(run.change, event);
      break;
    case 'patch':
      run.patch = event;
      run.changedFiles = event.changed;
      break;
    case 'fault':
      run.faults.push(event);
      break;
    case 'note':
      if (event.level === 'warning') run.warnings.push(event.text);
      break;
    case 'run_ended':
      run.hasEnded = true;
      break;
  }
}

/** The latest run of a transcript. */
export function foldRun(events: Iterable<Event>): Run {
  let run = emptyRun(0);
  for (const event of events) {
    if (event.type === 'run_started') run = emptyRun(event.at);
    applyEvent(run, event);
  }
  return run;
}

export function totalTokens({ usage }: Run): number {
  return Object.values(usage).reduce((sum, count) => sum + count, 0);
}

export function taskDuration(run: Run, task: TaskRecord): number {
  return (task.end?.at ?? run.lastEventAt) - task.startedAt;
}
