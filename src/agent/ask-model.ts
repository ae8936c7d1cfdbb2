import { ModelError } from '../core/errors.ts';
import type { Replied } from '../core/events.ts';
import type { ModelRequest } from '../core/model.ts';
import { startStopwatch } from '../core/time.ts';
import { withCallsToRun } from './calls-to-run.ts';
import { clearOldResults } from './clearing.ts';
import { CHARACTERS_PER_TOKEN, sizeOfAll } from './conversation.ts';
import type { AgentSetup, Engine } from './engine.ts';

const MOST_RECOVERIES = 4;
/** Shares of the context window: where it counts as nearly full, and what a request may take after compaction. */
const CROWDED = 0.8;
const MOST_FILLED = 0.92;
/** The share of its size that a history keeps when the server calls it too long, the first time and then. */
const SHRINK_TO = { first: 0.6, later: 0.35 };

/** What every request of a conversation starts with. */
export type Opening = Pick<ModelRequest, 'system' | 'tools'>;
type Request = Pick<ModelRequest, 'system' | 'tools' | 'signal'>;

/** The characters of history that the window holds, by the usual size of a token and by the server's own count. */
function budgetOf({ model }: Engine, { conversation }: AgentSetup, { system, tools }: Request): number {
  const tokens = (model.contextWindow ?? Infinity) * MOST_FILLED;
  const opening = system.length + JSON.stringify(tools).length;
  const counted = (opening + sizeOfAll(conversation.history)) / Math.max(1, conversation.tokens);
  return tokens * Math.min(CHARACTERS_PER_TOKEN, counted) - opening;
}

async function compact(
  engine: Engine,
  setup: AgentSetup,
  request: Request,
  most = Infinity,
  mayAsk = true,
): Promise<boolean> {
  const budget = Math.max(0, Math.min(budgetOf(engine, setup, request), most));
  return (await import('./compact.ts')).compact(engine, setup, { ...request, budget, mayAsk });
}

/** Clears old results where that is due, and compacts where the window is nearly full all the same. */
async function makeRoom(engine: Engine, setup: AgentSetup, request: Request): Promise<void> {
  const window = engine.model.contextWindow;
  const isCrowded = (): boolean => setup.conversation.tokens > (window ?? Infinity) * CROWDED;
  if (!engine.settings.keepHistory) clearOldResults(engine, setup, isCrowded() ? window : undefined);
  if (isCrowded()) await compact(engine, setup, request);
}

/** Changes the history so that the model may take it next time. False where nothing can be changed. */
async function recover(
  engine: Engine,
  setup: AgentSetup,
  request: Request,
  error: unknown,
  isFirstTry: boolean,
): Promise<boolean> {
  const recovery = error instanceof ModelError ? error.recovery : undefined;
  if (recovery === 'shrink') {
    const most = sizeOfAll(setup.conversation.history) * SHRINK_TO[isFirstTry ? 'first' : 'later'];
    return compact(engine, setup, request, most, isFirstTry);
  }
  if (recovery !== 'drop_reasoning' || !isFirstTry) return false;
  engine.emit({ type: 'reasoning_dropped', agent: setup.id });
  return true;
}

/** Gets and records an agent's next reply, keeping its history within what the model takes. */
export async function askModel(
  engine: Engine,
  setup: AgentSetup,
  opening: Opening,
  signal: AbortSignal,
): Promise<Replied> {
  const { model, emit } = engine;
  const { id: agent, conversation, onText } = setup;
  const request = { ...opening, signal };
  await makeRoom(engine, setup, request);
  for (let recoveries = 0; ; recoveries++) {
    signal.throwIfAborted();
    const elapsed = startStopwatch();
    try {
      const reply = await model.reply({ ...request, agent, history: conversation.history, onText });
      signal.throwIfAborted();
      return withCallsToRun(emit({ type: 'reply', agent, ...reply, duration_ms: elapsed() }), reply, engine.mask);
    } catch (error) {
      if (recoveries >= MOST_RECOVERIES || !(await recover(engine, setup, request, error, recoveries === 0)))
        throw error;
    }
  }
}
