// What the agents did, step by step, for people. `Run` leaves the conversation out, so this is read from the transcript.

import type { CallRefused, Checked, Event, Replied, Stamped, TaskStarted, ToolResult } from '../../core/events.ts';
import type { HookRan } from '../../core/hook-ran.ts';
import type { AgentId, TaskId } from '../../core/ids.ts';
import { callsOf, textOf } from '../../core/reply.ts';
import { type Run, type TaskRecord, taskDuration } from '../../core/run.ts';
import { clip } from '../../text/cut.ts';
import {
  checkTone,
  describeCall,
  hookTone,
  inputOf,
  label,
  type Tone,
  taskEnding,
  taskTone,
  withoutLogPath,
} from '../wording.ts';
import { type Source, taskOutput } from './logs.ts';
import { readEventsOf } from './stored-run.ts';

export interface TimelineEntry {
  kind: 'command' | 'helper' | 'call' | 'check' | 'hook' | 'said';
  agent: AgentId;
  /** In milliseconds from the start of the run. */
  at: number;
  ms: number;
  title: string;
  tone: Tone;
  /** Such as `failed with exit 1`. */
  ending: string;
  output: string;
  task?: TaskRecord;
}

const OUTPUT_CHARACTERS = 12_000;
const TITLE_CHARACTERS = 4000;
/** Shared by all steps, so that a long run still gives a small report. */
const ALL_CHARACTERS = 6_000_000;
/** Room in that is kept for what went wrong. */
const BAD_CHARACTERS = 2_000_000;
/** A guess, by which the room is shared out before the steps are known. */
const EVENTS_PER_STEP = 3;

/** A copy, since a slice would keep the whole of a long text in memory. */
const keep = (text: string, count: number): string => Buffer.from(clip(text, count)).toString();

const callKey = (agent: AgentId, callId: string): string => `${agent} ${callId}`;

/** Hears the events of a run in order. A call is one step, which its task and its result fill in. */
class Storyteller {
  readonly steps: TimelineEntry[] = [];
  readonly #run: Run;
  readonly #source: Source;
  /** The steps that still wait for their result, by `callKey`. */
  readonly #openCalls = new Map<string, TimelineEntry>();
  /** How many characters an ordinary step may keep. */
  readonly #share: number;
  #badRoom = BAD_CHARACTERS;

  constructor(run: Run, source: Source) {
    this.#run = run;
    this.#source = source;
    this.#share = Math.min(OUTPUT_CHARACTERS, Math.ceil((ALL_CHARACTERS * EVENTS_PER_STEP) / Math.max(1, run.steps)));
  }

  hear(event: Event): void {
    if (event.type === 'reply') this.#onReply(event);
    else if (event.type === 'task_started') this.#onTask(event);
    else if (event.type === 'call_refused') this.#onRefusal(event);
    else if (event.type === 'tool_result') this.#onResult(event);
    else if (event.type === 'check') this.#onCheck(event);
    else if (event.type === 'hook' && event.event !== 'Stop') this.#onHook(event);
  }

  #onReply(event: Stamped<Replied>): void {
    const { agent, blocks } = event;
    const at = this.#timeOf(event);
    const said = textOf(blocks).trim();
    const answer = agent === 'main' ? this.#run.answer : this.#run.tasks.get(agent as TaskId)?.end?.output;
    if (said && said !== answer?.trim()) this.#add({ kind: 'said', agent, at, title: keep(said, this.#share) });
    for (const call of callsOf(blocks)) {
      const title = describeCall(call.name, inputOf(call));
      const step = this.#add({ kind: 'call', agent, at, title, tone: 'warn', ending: 'no result' });
      this.#openCalls.set(callKey(agent, call.id), step);
    }
  }

  #onTask(event: Stamped<TaskStarted>): void {
    const task = this.#run.tasks.get(event.task);
    if (!task) return;
    const tone = taskTone(task);
    const fields = {
      kind: task.kind,
      at: this.#timeOf(event),
      ms: taskDuration(this.#run, task),
      title: keep(task.title, Math.min(this.#share, TITLE_CHARACTERS)),
      tone,
      ending: taskEnding(task),
      output: this.#keepOutput(taskOutput(task, this.#source), tone),
      task,
    };
    const key = callKey(event.owner, event.call_id);
    const call = this.#openCalls.get(key);
    if (call) Object.assign(call, fields);
    else this.#add({ agent: event.owner, ...fields });
    const isOutputInResult = task.kind === 'command' && task.started_as === 'foreground' && !fields.output;
    if (!isOutputInResult) this.#openCalls.delete(key);
  }

  #onRefusal({ agent, call_id }: CallRefused): void {
    const step = this.#openCalls.get(callKey(agent, call_id));
    if (step) step.ending = 'refused';
  }

  #onResult(event: Stamped<ToolResult>): void {
    const key = callKey(event.agent, event.call_id);
    const step = this.#openCalls.get(key);
    if (!step) return;
    this.#openCalls.delete(key);
    if (!step.task && step.ending !== 'refused') {
      step.tone = event.is_error ? 'bad' : 'good';
      step.ending = event.is_error ? 'error' : '';
      step.ms = this.#timeOf(event) - step.at;
    }
    step.output = this.#keepOutput(event.text, step.tone);
  }

  #onCheck(event: Stamped<Checked>): void {
    const tone = checkTone(event);
    this.#add({
      kind: 'check',
      agent: 'main',
      at: this.#timeOf(event) - event.duration_ms,
      ms: event.duration_ms,
      title: label(event.name, 300),
      tone,
      ending: event.passed ? 'passed' : 'failed',
      output: this.#keepOutput(event.output, tone),
    });
  }

  #onHook(event: Stamped<HookRan>): void {
    const { agent, duration_ms: ms, outcome: ending } = event;
    const [tone, title] = [hookTone(event), `${event.event}: ${event.command}`];
    const output = this.#keepOutput(event.output, tone);
    this.#add({ kind: 'hook', agent, at: this.#timeOf(event) - ms, ms, title, tone, ending, output });
  }

  #add(fields: Pick<TimelineEntry, 'kind' | 'agent' | 'at' | 'title'> & Partial<TimelineEntry>): TimelineEntry {
    const step: TimelineEntry = { ms: 0, tone: 'plain', ending: '', output: '', ...fields };
    this.steps.push(step);
    return step;
  }

  #timeOf({ at }: Event): number {
    return at - this.#run.startedAt;
  }

  /** What did not go well keeps more than its share, while the room for that lasts. */
  #keepOutput(output: string, tone: Tone): string {
    const hasRoom = tone !== 'good' && this.#badRoom > 0;
    const kept = keep(withoutLogPath(output), hasRoom ? OUTPUT_CHARACTERS : this.#share);
    if (hasRoom) this.#badRoom -= kept.length;
    return kept;
  }
}

export function readTimeline(run: Run, source: Source): TimelineEntry[] {
  const teller = new Storyteller(run, source);
  for (const event of readEventsOf(run, source.folder)) teller.hear(event);
  return teller.steps;
}
