import { ModelError, RunError, UsageError } from '../core/errors.ts';
import type { Compacted } from '../core/events.ts';
import type { ModelRequest } from '../core/model.ts';
import { callsOf, textOf } from '../core/reply.ts';
import { startStopwatch } from '../core/time.ts';
import { nameTask } from '../tasks/notices.ts';
import { droppedItems, planCompaction, recapRoom, sizeAfter, startOfLastTurn } from './compaction.ts';
import { sizeOfAll } from './conversation.ts';
import { canReadFiles, NO_READER } from './cut-input.ts';
import type { AgentSetup, Engine } from './engine.ts';
import { type Recap, SHARES } from './recap.ts';
import { createSaver } from './saved-text.ts';

/** A compaction that leaves more than this share of a history is not worth its cost. */
const MOST_LEFT = 0.85;
/** On the safe side, since models overrun a limit, and paths and code make long words. */
const CHARACTERS_PER_WORD = 9;
const MOST_WORDS = 1500;
/** A summary this much shorter than the one before has lost what that one held. */
const SHRUNK = 1 / 3;

export interface CompactRequest extends Pick<ModelRequest, 'system' | 'tools' | 'signal'> {
  /** The characters that the history may have. */
  budget: number;
  /** Whether the model is asked for a summary. */
  mayAsk: boolean;
}

function summaryRequest(budget: number): string {
  const words = Math.min(MOST_WORDS, (recapRoom(budget) * SHARES.summary) / CHARACTERS_PER_WORD);
  return `[The context window is nearly full, and the turns above will be dropped. Call no tool now. Write a summary for yourself to go on from, in at most ${Math.ceil(words / 50) * 50} words: every result and finding so far with its file and line, including all that an earlier summary holds; what is done and need not be done again; what failed; and what is left. The job's own text stays, so do not repeat it.]`;
}

/**
 * Asks for a summary of all before the last turn. The model has taken that much before, so it fits and is cached.
 * Words that are no summary are kept as a note.
 */
async function askForSummary(
  { model, emit, checkLimits }: Engine,
  { id, conversation }: AgentSetup,
  { system, tools, signal, budget }: CompactRequest,
): Promise<Pick<Compacted, 'summary' | 'note'>> {
  const agent = `summary-${id}` as const;
  const question = { type: 'message', agent, kind: 'guidance', text: summaryRequest(budget) } as const;
  const history = [...conversation.history.slice(0, startOfLastTurn(conversation.history)), question];
  const elapsed = startStopwatch();
  const reply = await model.reply({ system, tools, agent, history, signal }).catch((error) => {
    if (signal.aborted || !(error instanceof ModelError)) throw error;
  });
  if (!reply) return {};
  const words = reply.blocks.filter(({ type }) => type === 'text');
  const text = textOf(emit({ type: 'reply', agent, ...reply, blocks: words, duration_ms: elapsed() }).blocks).trim();
  const limit = checkLimits(0);
  if (limit) throw new RunError(limit);
  const isWhole = reply.stop === 'end' && callsOf(reply.blocks).length === 0;
  const isSummary = isWhole && text.length > (conversation.summary?.length ?? 0) * SHRUNK;
  return isSummary ? { summary: text } : { note: text || undefined };
}

async function gatherRecap(engine: Engine, { id, conversation }: AgentSetup): Promise<Omit<Recap, 'save'>> {
  const { summary, notes, findings, written, history } = conversation;
  const changed = id === 'main' ? await engine.listChanges() : [];
  const alsoWritten = [...written].filter((file) => !changed.some((name) => file.endsWith(`/${name}`)));
  const last = history[startOfLastTurn(history)];
  const stays = last?.type === 'reply' ? textOf(last.blocks).trim() : undefined;
  return {
    summary,
    notes: notes.filter((note) => note !== stays),
    findings: [...findings.values()],
    files: [...changed, ...alsoWritten],
    steps: droppedItems(conversation),
    running: engine.tasks.live().flatMap(({ record }) => (record.owner === id ? nameTask(record) : [])),
  };
}

/** Shortens an agent's history. False where that would gain too little, so that compaction comes to an end. */
export async function compact(engine: Engine, setup: AgentSetup, request: CompactRequest): Promise<boolean> {
  const { id: agent, conversation, tools } = setup;
  const { budget, mayAsk } = request;
  const known = await gatherRecap(engine, setup);
  const size = sizeOfAll(conversation.history);
  const trial = planCompaction(conversation, { ...known, save: () => undefined }, budget);
  const left = sizeAfter(conversation, trial);
  if (left > size * MOST_LEFT && !(size > budget && left <= budget)) return false;
  const isUnseen = conversation.history.every(({ type }) => type !== 'reply');
  if (isUnseen && trial.cut_inputs.length > 0 && !canReadFiles(tools)) {
    throw new UsageError(`The input does not fit the model's context window, and ${NO_READER}`);
  }
  const { summary, note } = mayAsk && known.steps.length > 0 ? await askForSummary(engine, setup, request) : {};
  const recap = {
    ...known,
    ...(summary && { summary, steps: [] }),
    notes: note ? [...known.notes, note] : known.notes,
    save: createSaver(engine, setup),
  };
  engine.emit({ type: 'compacted', agent, ...planCompaction(conversation, recap, budget), summary, note });
  return true;
}
