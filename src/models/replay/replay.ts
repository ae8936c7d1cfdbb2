// --replay: a finished run's replies, served in place of a model. Tools run for real, so tasks end in a new order.
import { ModelError, RunError } from '../../core/errors.ts';
import type { AgentId, TaskId } from '../../core/ids.ts';
import type { Model, ModelRequest } from '../../core/model.ts';
import { NO_USAGE, type Reply, type ReplyBlock, textOf } from '../../core/reply.ts';
import type { Run, TaskRecord } from '../../core/run.ts';
import { escapeRegExp } from '../../text/mask.ts';
import { type RecordedReply, type Recording, readRecording } from './recording.ts';

const LONGEST_WAIT_SECONDS = 600;

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

class Replay implements Model {
  readonly name: string;
  readonly contextWindow = undefined;
  readonly hasPrice = true;
  readonly takesImages = true;
  readonly recording: Model['recording'];
  readonly #recording: Recording;
  readonly #run: Run;
  /** The steps that each agent of this run has left. */
  readonly #scripts = new Map<AgentId, RecordedReply[]>();
  readonly #awaited = new Set<TaskId>();

  constructor(recording: Recording, run: Run) {
    this.#recording = recording;
    this.#run = run;
    this.recording = {
      needsOutcome: recording.starts[0]?.needs_outcome === true,
      hasFindings: recording.starts[0]?.tools?.includes('ReportFinding') === true,
      isFromFirstRelease: recording.starts[0]?.needs_outcome === undefined,
      hasReplyTo: (agent, cause): boolean => this.#scriptOf(agent)[0]?.cause === cause,
    };
    this.name = `replay/${recording.starts[0]?.model.replace(/^replay\//, '')}`;
  }

  async reply({ agent, tools, signal, onText }: ModelRequest): Promise<Reply> {
    signal.throwIfAborted();
    const steps = this.#scriptOf(agent);
    while (this.#isNeedlessWait(steps)) steps.shift();
    const [step, next] = steps;
    if (!step) {
      const { cutShort } = this.#recording;
      if (cutShort) throw new RunError(cutShort);
      throw new ModelError(
        `The replay has no reply left for ${agent === 'main' ? 'the agent' : agent}: this run went further than the recorded one. Record it again with these options.`,
      );
    }
    // A model is slow, so a command may have ended while it wrote this answer. Here the answer would end the run first.
    const late = next?.cause === 'notice' ? next.heardOf.filter((task) => this.#twinOf(task)?.kind === 'command') : [];
    const waits = tools.some(({ name }) => name === 'TaskOutput') ? this.#waitsFor([...step.heardOf, ...late]) : [];
    if (waits.length === 0) steps.shift();
    const blocks = waits.length ? waits : step.reply.blocks.flatMap((block) => this.#updated(block));
    onText?.(textOf(blocks));
    const stop = waits.length ? 'end' : step.reply.stop;
    return { model: this.name, protocol: step.reply.protocol, blocks, stop, usage: NO_USAGE, cost_usd: 0 };
  }

  #scriptOf(agent: AgentId): RecordedReply[] {
    const { callOf, steps } = this.#recording;
    let script = this.#scripts.get(agent);
    if (!script) {
      const call = this.#run.tasks.get(agent as TaskId)?.call_id;
      const recorded = [...callOf].find(([, id]) => id === call)?.[0];
      script = [...(steps.get(recorded ?? agent) ?? [])];
      this.#scripts.set(agent, script);
    }
    return script;
  }

  #twinOf(recorded: TaskId): TaskRecord | undefined {
    const call = this.#recording.callOf.get(recorded);
    return [...this.#run.tasks.values()].findLast((task) => task.call_id === call);
  }

  /** An answer that only waited for notices which have already come. It would pass for the last one. */
  #isNeedlessWait([step, next]: RecordedReply[]): boolean {
    if (!step || next?.cause !== 'notice') return false;
    return next.heardOf.length > 0 && next.heardOf.every((task) => this.#twinOf(task)?.end);
  }

  /** Calls that wait, once each, for tasks which had ended by this point of the recording and now have not. */
  #waitsFor(tasks: TaskId[]): ReplyBlock[] {
    return tasks.flatMap((recorded) => {
      const task = this.#twinOf(recorded);
      if (!task || task.end || this.#recording.stopped.has(recorded) || this.#awaited.has(task.task)) return [];
      this.#awaited.add(task.task);
      const input = JSON.stringify({ task_id: task.task, wait_seconds: LONGEST_WAIT_SECONDS });
      return [{ type: 'call', id: `wait_${task.call_id}`, name: 'TaskOutput', arguments: input }];
    });
  }

  #updated(block: ReplyBlock): ReplyBlock[] {
    if (block.type === 'reasoning') return [];
    if (block.type === 'text') return [{ type: 'text', text: this.#translate(block.text, (path) => path) }];
    return [{ type: 'call', id: block.id, name: block.name, arguments: this.#translate(block.arguments, inJson) }];
  }

  /** Puts this run's folders and task IDs where the recorded ones stand. `spell` writes a path as the text does. */
  #translate(text: string, spell: (path: string) => string): string {
    const folders = new Map<string, string>();
    for (const start of this.#recording.starts) {
      for (const key of ['workspace', 'cwd'] as const) {
        const now = this.#run.start?.[key];
        if (now && start[key]?.length > 1) folders.set(spell(start[key]), spell(now));
      }
    }
    const names = [...folders.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
    // A name counts only where it is whole. In JSON, it may follow an escape such as \n.
    const pattern = new RegExp(`(?<=^|[^\\w.-]|\\\\[nrt])(?:${[...names, 'task-\\d+'].join('|')})(?![\\w-])`, 'g');
    return text.replace(pattern, (name) => folders.get(name) ?? this.#twinOf(name as TaskId)?.task ?? name);
  }
}

export function openReplay(folder: string, run: Run): Model {
  return new Replay(readRecording(folder), run);
}
