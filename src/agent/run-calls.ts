import { messageOf, ToolError } from '../core/errors.ts';
import type { AgentId } from '../core/ids.ts';
import type { Call } from '../core/reply.ts';
import { waitFor } from '../core/time.ts';
import type { Tool, ToolOutput } from '../core/tool.ts';
import type { Engine } from './engine.ts';
import { prepareCall } from './interceptor.ts';
import { waitsOnTask } from './repetition.ts';

const MOST_AT_ONCE = 8;
/** Time for a stopped command to go, and to give its output. */
const ABORT_PATIENCE_MS = 3000;

export const INTERRUPTED = 'Interrupted before it gave a result. It may have taken effect in part, so check.';

type CallsSetup = Pick<Engine, 'gate' | 'beforeChange' | 'emit' | 'interceptors' | 'tasks' | 'isListedReading'> & {
  agent: AgentId;
  tools: Tool[];
};

/** A call that the gate has let through. */
interface Admitted {
  /** Whether it is a command that cannot affect its neighbours. */
  isReadingCommand(): Promise<boolean>;
  run(): Promise<ToolOutput>;
}

function parseArguments(call: Call, tool: Tool): unknown {
  try {
    return JSON.parse(call.arguments.trim() || '{}');
  } catch (error) {
    const usage = `${call.name} takes ${JSON.stringify(tool.spec.parameters)}`;
    throw new ToolError(`Not run: the arguments are not valid JSON (${messageOf(error)}). ${usage}`);
  }
}

async function admit(setup: CallsSetup, call: Call, signal: AbortSignal): Promise<Admitted> {
  const { agent, tools, gate, beforeChange, isListedReading } = setup;
  const tool = tools.find(({ spec }) => spec.name === call.name);
  if (!tool) {
    throw new ToolError(`There is no tool ${call.name}. Use: ${tools.map(({ spec }) => spec.name).join(', ')}.`);
  }
  const input = parseArguments(call, tool);
  const context = { agent, callId: call.id, signal, secrets: call.secrets };
  const { pending, prepared } = await prepareCall(setup.interceptors(), tool, { ...context, input });
  const permit = await gate(pending);
  const { writes, runs, external } = prepared.access;
  return {
    isReadingCommand: async () => runs !== undefined && (permit.onlyReads || isListedReading(runs)),
    async run(): Promise<ToolOutput> {
      if (writes || external || (runs && !permit.onlyReads && !permit.readOnly))
        await beforeChange(writes !== undefined);
      signal.throwIfAborted();
      return prepared.run({ ...context, ...permit, json: call.arguments });
    },
  };
}

/** One turn's calls. Those that only read overlap, and any other runs alone. Results are recorded in order. */
class Turn {
  readonly outputs: ToolOutput[] = [];
  readonly #setup: CallsSetup;
  readonly #signal: AbortSignal;
  readonly #underWay: { call: Call; output: Promise<ToolOutput>; isWait: boolean }[] = [];

  constructor(setup: CallsSetup, signal: AbortSignal) {
    this.#setup = setup;
    this.#signal = signal;
  }

  async start(call: Call, isOnlyCall: boolean): Promise<void> {
    const { agent, tools, tasks } = this.#setup;
    const isWait = waitsOnTask(call, agent, tasks);
    // What follows a wait is meant to see what the task did.
    const followsWait = !isWait && this.#underWay.some((each) => each.isWait);
    const isReader = tools.some(({ spec, onlyReads }) => onlyReads && spec.name === call.name);
    const isOrdered = !isReader && this.#setup.interceptors().some(({ needsOrder }) => needsOrder);
    if (followsWait || isOrdered || this.#underWay.length >= MOST_AT_ONCE) await this.finish();
    this.#signal.throwIfAborted();
    const admitted = admit(this.#setup, call, this.#signal);
    const overlaps = isReader || (!isOnlyCall && (await this.#isReadingCommand(admitted)));
    if (!overlaps) await this.finish();
    const output = admitted
      .then(({ run }) => run())
      .catch((error) => ({ text: this.#signal.aborted ? INTERRUPTED : messageOf(error), is_error: true }));
    this.#underWay.push({ call, output, isWait });
    if (!overlaps) await this.finish();
  }

  /** Waits for the calls that are under way, and records their results. */
  async finish(): Promise<void> {
    const { agent, emit } = this.#setup;
    for (const { call, output } of this.#underWay.splice(0)) {
      const wasAborted = (await waitFor(output, Infinity, this.#signal)) === 'aborted';
      if (wasAborted && (await waitFor(output, ABORT_PATIENCE_MS)) === 'timeout') this.#signal.throwIfAborted();
      const { text, is_error = false, delivers, outcome, isAnswer, withdrawsTool, ...rest } = await output;
      this.outputs.push({ text, is_error, outcome, isAnswer, withdrawsTool });
      emit({
        type: 'tool_result',
        agent,
        call_id: call.id,
        text: text.trim() ? text : '(no output)',
        is_error,
        ...rest,
        delivers: delivers && [delivers],
      });
    }
  }

  async #isReadingCommand(admitted: Promise<Admitted>): Promise<boolean> {
    const answer = admitted.then(({ isReadingCommand }) => isReadingCommand()).catch(() => false);
    return (await waitFor(answer, Infinity, this.#signal)) === 'settled' && answer;
  }
}

/** Runs a turn's calls and records their results, in order. After an abort the rest stay open. */
export async function runCalls(setup: CallsSetup, calls: Call[], signal: AbortSignal): Promise<ToolOutput[]> {
  const turn = new Turn(setup, signal);
  try {
    for (const call of calls) await turn.start(call, calls.length === 1);
  } finally {
    await turn.finish();
  }
  return turn.outputs;
}
