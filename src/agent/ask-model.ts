import { ModelError, UsageError } from '../core/errors.ts';
import type { Replied } from '../core/events.ts';
import type { ModelRequest } from '../core/model.ts';
import { startStopwatch } from '../core/time.ts';
import { withCallsToRun } from './calls-to-run.ts';
import { digest } from './compaction.ts';
import { canReadFiles, NO_READER } from './cut-input.ts';
import type { AgentSetup, Engine } from './engine.ts';

const MOST_RECOVERIES = 4;
const COMPACT_AT = 0.8;

/** Shortens the history. False where that would gain too little. */
function compact({ model, tasks, emit }: Engine, { id: agent, conversation, tools }: AgentSetup): boolean {
  const running = tasks.live().filter(({ record }) => record.owner === agent);
  const text = digest(conversation, running, model.contextWindow);
  const isUnseen = conversation.history.every(({ type }) => type !== 'reply');
  if (text && isUnseen && conversation.inputFiles.length > 0 && !canReadFiles(tools)) {
    throw new UsageError(`The input does not fit the model's context window, and ${NO_READER}`);
  }
  if (text) emit({ type: 'compacted', agent, text });
  return text !== undefined;
}

/** Changes the history so that the model may take it next time. False where nothing can be changed. */
function recover(engine: Engine, setup: AgentSetup, error: unknown, isFirstTry: boolean): boolean {
  const recovery = error instanceof ModelError ? error.recovery : undefined;
  if (recovery === 'shrink') return compact(engine, setup);
  if (recovery !== 'drop_reasoning' || !isFirstTry) return false;
  engine.emit({ type: 'reasoning_dropped', agent: setup.id });
  return true;
}

/** Gets and records an agent's next reply, keeping its history within what the model takes. */
export async function askModel(
  engine: Engine,
  setup: AgentSetup,
  opening: Pick<ModelRequest, 'system' | 'tools'>,
  signal: AbortSignal,
): Promise<Replied> {
  const { model, emit } = engine;
  const { id: agent, conversation, onText } = setup;
  if (conversation.tokens > (model.contextWindow ?? Infinity) * COMPACT_AT) compact(engine, setup);
  for (let recoveries = 0; ; recoveries++) {
    signal.throwIfAborted();
    const elapsed = startStopwatch();
    try {
      const reply = await model.reply({ ...opening, agent, history: conversation.history, signal, onText });
      signal.throwIfAborted();
      return withCallsToRun(emit({ type: 'reply', agent, ...reply, duration_ms: elapsed() }), reply, engine.mask);
    } catch (error) {
      if (recoveries >= MOST_RECOVERIES || !recover(engine, setup, error, recoveries === 0)) throw error;
    }
  }
}
