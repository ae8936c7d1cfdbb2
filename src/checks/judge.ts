// An agent with a fresh conversation that says whether something holds. It serves the second opinion and --expect.

import { Agent } from '../agent/agent.ts';
import type { RunContext } from '../agent/capability.ts';
import { Conversation } from '../agent/conversation.ts';
import type { Engine } from '../agent/engine.ts';
import { createOutcomeTool } from '../agent/report-outcome.ts';
import { RunError } from '../core/errors.ts';
import type { OutcomeReported } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import type { Tool } from '../core/tool.ts';

const MOST_TURNS = 40;
const REMINDER = 'Give your verdict now, by calling ReportOutcome.';

export interface Question {
  agent: AgentId;
  system: string;
  text: string;
  /** What `done` means, as the description of ReportOutcome. */
  meaning: string;
  tools: Tool[];
}

/** Undefined where the judge gave no verdict. Its turns are not the user's to limit, but its cost is. */
export async function askJudge(engine: RunContext, question: Question): Promise<OutcomeReported | undefined> {
  const { follow, signal } = engine;
  const { agent: id, system, text, meaning } = question;
  const conversation = new Conversation();
  let verdict: OutcomeReported | undefined;
  const unfollow = follow(id, (event) => {
    conversation.apply(event);
    if (event.type === 'outcome_reported') verdict = event;
  });
  const outOfTurns = { status: 'incomplete', reason: 'The judge ran out of turns.' } as const;
  const checkLimits: Engine['checkLimits'] = (turns) =>
    engine.checkLimits(0) ?? (turns < MOST_TURNS ? undefined : outOfTurns);
  try {
    const tools = [...question.tools, createOutcomeTool(engine.emit, false, meaning)];
    const judge = new Agent({ ...engine, checkLimits }, { id, system, tools, conversation });
    judge.tell('prompt', text);
    await judge.work(signal);
    if (verdict) return verdict;
    judge.tell('guidance', REMINDER);
    await judge.work(signal, { hasAnswer: true });
  } catch (error) {
    // A judge that is stuck or rambles has given no verdict. A limit of the run, or a model out of reach, ends the run.
    if (!(error instanceof RunError && error.ending.status === 'incomplete' && !error.ending.limit)) throw error;
  } finally {
    unfollow();
  }
  return verdict;
}
