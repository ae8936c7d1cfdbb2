import { messageOf, ToolError } from '../core/errors.ts';
import type { AgentId } from '../core/ids.ts';
import type { Call } from '../core/reply.ts';
import { waitFor } from '../core/time.ts';
import type { Tool, ToolOutput } from '../core/tool.ts';
import type { Engine } from './engine.ts';
import { prepareCall } from './interceptor.ts';

const MOST_AT_ONCE = 8;
/** Time for a stopped command to go, and to give its output. */
const ABORT_PATIENCE_MS = 3000;

export const INTERRUPTED = 'Interrupted before it gave a result. It may have taken effect in part, so check.';

type CallsSetup = Pick<Engine, 'gate' | 'beforeChange' | 'emit' | 'interceptors'> & { agent: AgentId; tools: Tool[] };

function parseArguments(call: Call, tool: Tool): unknown {
  try {
    return JSON.parse(call.arguments.trim() || '{}');
  } catch (error) {
    const usage = `${call.name} takes ${JSON.stringify(tool.spec.parameters)}`;
    throw new ToolError(`Not run: the arguments are not valid JSON (${messageOf(error)}). ${usage}`);
  }
}

async function runCall(setup: CallsSetup, call: Call, signal: AbortSignal): Promise<ToolOutput> {
  const { agent, tools, gate, beforeChange } = setup;
  try {
    const tool = tools.find(({ spec }) => spec.name === call.name);
    if (!tool) {
      throw new ToolError(`There is no tool ${call.name}. Use: ${tools.map(({ spec }) => spec.name).join(', ')}.`);
    }
    const context = { agent, callId: call.id, signal, secrets: call.secrets };
    const input = parseArguments(call, tool);
    const { pending, prepared } = await prepareCall(setup.interceptors(), tool, { ...context, input });
    const permit = await gate(pending);
    const { writes, runs, external } = prepared.access;
    if (writes || external || (runs && !permit.onlyReads && !permit.readOnly)) await beforeChange(writes !== undefined);
    signal.throwIfAborted();
    return await prepared.run({ ...context, ...permit, json: call.arguments });
  } catch (error) {
    return { text: signal.aborted ? INTERRUPTED : messageOf(error), is_error: true };
  }
}

/** Neighbours that only read form one batch. Any other call is a batch of its own. */
function intoBatches(calls: Call[], tools: Tool[]): Call[][] {
  const onlyReads = (call: Call | undefined): boolean =>
    tools.some((tool) => tool.onlyReads && tool.spec.name === call?.name);
  const batches: Call[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (last && last.length < MOST_AT_ONCE && onlyReads(last[0]) && onlyReads(call)) last.push(call);
    else batches.push([call]);
  }
  return batches;
}

/** Runs a turn's calls and records their results, in order. After an abort the rest stay open. */
export async function runCalls(setup: CallsSetup, calls: Call[], signal: AbortSignal): Promise<ToolOutput[]> {
  const { agent, tools, emit } = setup;
  const outputs: ToolOutput[] = [];
  for (const batch of intoBatches(calls, tools)) {
    signal.throwIfAborted();
    const started = batch.map((call) => ({ call, output: runCall(setup, call, signal) }));
    for (const { call, output } of started) {
      const wasAborted = (await waitFor(output, Infinity, signal)) === 'aborted';
      if (wasAborted && (await waitFor(output, ABORT_PATIENCE_MS)) === 'timeout') signal.throwIfAborted();
      const { text, is_error = false, delivers, outcome, isAnswer, ...rest } = await output;
      outputs.push({ text, is_error, outcome, isAnswer });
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
  return outputs;
}
