import { RunError } from '../core/errors.ts';
import type { AgentId } from '../core/ids.ts';
import { parseObject } from '../core/json.ts';
import type { Call } from '../core/reply.ts';
import type { TaskTable } from '../tasks/task-table.ts';

const TELL_AT = 3;
const END_AT = 10;
/** A command or another's tool may be polling for something. With these, nothing is worth that wait. */
const OWN_TOOLS = new Set(['Read', 'Write', 'Edit', 'Glob', 'Grep', 'Agent']);
const END_OWN_AT = 6;
const LONGEST_CYCLE = 4;

/** What differs each time that the same thing is done: task numbers, process IDs, clock times and durations. */
const INCIDENTAL = /(task-|command-|pid )\d+|\d+:\d\d:[\d.]+|\d[\d.]*\s?(ms|s|sec|seconds)\b|duration_ms\D+[\d.]+/g;

/** Whether a call waits for a task that is still running, which may rightly be done many times. */
export function waitsOnTask({ name, arguments: json }: Call, agent: AgentId, tasks: TaskTable): boolean {
  if (name === 'TaskOutput') return tasks.get(String(parseObject(json).task_id))?.isLive === true;
  const hasTask = (): boolean => tasks.live().some(({ record }) => record.owner === agent);
  return name === 'Bash' && hasTask() && /^\s*sleep\s/.test(String(parseObject(json).command));
}

function stuck(how: string): RunError {
  const reason = `The agent is stuck: ${how}; make the job clearer, or use a stronger model.`;
  return new RunError({ status: 'incomplete', reason });
}

/** Notices an agent that goes round in circles. */
export class Repetition {
  /** The newest turns, each as its calls and their results. */
  readonly #turns: string[] = [];
  /** How many of them in a row had only calls of `OWN_TOOLS`. */
  #ownTurns = 0;
  #cut = { text: '', times: 0 };

  /** Counts a turn. Returns a warning for the agent where one is due, and throws once it is stuck. */
  add(calls: Call[], results: string[]): string | undefined {
    const made = calls.map((call) => `${call.name} ${call.arguments.replace(/\s+/g, '')}`);
    this.#turns.push([...made, ...results.map((text) => text.replace(INCIDENTAL, ''))].join('\n'));
    if (this.#turns.length > END_AT * LONGEST_CYCLE) this.#turns.shift();
    const times = Math.max(...Array.from({ length: LONGEST_CYCLE }, (_, at) => this.#rounds(at + 1)));
    this.#ownTurns = calls.every(({ name }) => OWN_TOOLS.has(name)) ? this.#ownTurns + 1 : 0;
    const most = this.#ownTurns >= END_OWN_AT ? END_OWN_AT : END_AT;
    if (times >= most) throw stuck(`it made the same calls (${calls[0]?.name}) with the same results ${most} times`);
    if (times < TELL_AT || times % TELL_AT !== 0) return undefined;
    return `[You have made the same calls ${times} times, with the same results. Repeating them will not help. Do something else, or end with ReportOutcome.]`;
  }

  /** Counts a reply that the token limit cut. The calls between such replies may differ, while the reply never does. */
  addCut(text: string): void {
    if (!text.trim()) return;
    this.#cut = { text, times: text === this.#cut.text ? this.#cut.times + 1 : 1 };
    if (this.#cut.times > TELL_AT) throw stuck(`its reply was cut off at the same place ${this.#cut.times} times`);
  }

  /** How often the last `length` turns have come in a row. A round that is still under way adds a fraction. */
  #rounds(length: number): number {
    const turns = this.#turns;
    let count = length;
    while (count < turns.length && turns.at(-1 - count) === turns.at(-1 - count + length)) count++;
    return count / length;
  }
}
