import { setMaxListeners } from 'node:events';
import { isWork } from '../core/claim.ts';
import { RunError } from '../core/errors.ts';
import type { Message, Replied } from '../core/events.ts';
import { type Call, callsOf, textOf } from '../core/reply.ts';
import type { Ending } from '../core/status.ts';
import { composeNotice } from '../tasks/notices.ts';
import { askModel, type Opening } from './ask-model.ts';
import { canReadFiles } from './cut-input.ts';
import type { AgentSetup, Engine } from './engine.ts';
import { FinalAnswer } from './final-answer.ts';
import { PartialAnswer } from './partial-answer.ts';
import { Repetition, waitsOnTask } from './repetition.ts';
import { INTERRUPTED, runCalls } from './run-calls.ts';

const CALL_WAS_CUT = 'Not run: your reply was cut off by the token limit. Make the call again, in smaller parts.';

export interface WorkOptions {
  /** An earlier answer stands unless the agent goes back to work, so an outcome alone, or silence, is enough. */
  hasAnswer?: boolean;
  /** The agent is asked for its outcome, which it may give even at its limit of turns. */
  isClosing?: boolean;
}

/** Records the system prompt and the tools, and returns them as the model gets them. */
function openConversation({ emit }: Engine, { id: agent, system, tools, conversation }: AgentSetup): Opening {
  const earlier = conversation.opening;
  const opening = emit({ type: 'agent_started', agent, system, tools: tools.map(({ spec }) => spec) });
  const isSame = JSON.stringify([earlier?.system, earlier?.tools]) === JSON.stringify([opening.system, opening.tools]);
  // Signed reasoning is bound to the system prompt and the tools that it was made under.
  if (earlier && !isSame) emit({ type: 'reasoning_dropped', agent });
  return { system: opening.system, tools: opening.tools };
}

/** The loop: ask the model, run its calls, and ask again until it answers. */
export class Agent {
  /** Whether the latest `work` did more than report and tidy up. */
  hasWorked = false;
  readonly #engine: Engine;
  #setup: AgentSetup;
  #opening: Opening;
  #turns = 0;
  #partial = new PartialAnswer();
  #answer = new FinalAnswer();
  #repetition = new Repetition();

  constructor(engine: Engine, setup: AgentSetup) {
    this.#engine = engine;
    this.#setup = setup;
    this.#opening = openConversation(engine, setup);
  }

  /** What there is of an answer that `work` could not finish. */
  get unfinished(): string {
    return this.#partial.text;
  }

  tell(kind: Message['kind'], text: string, input?: Pick<Message, 'file' | 'is_cut'>): void {
    const { facts, conversation, tools } = this.#setup;
    // An agent that was given no way to look at the folder is not meant to know it.
    if (kind === 'prompt' && facts && conversation.history.length === 0 && canReadFiles(tools))
      this.tell('facts', facts);
    // Each prompt is a job of its own, with the whole limit of turns.
    if (kind === 'prompt') [this.#turns, this.#repetition] = [0, new Repetition()];
    this.#closeCalls(INTERRUPTED);
    this.#engine.emit({ type: 'message', agent: this.#setup.id, kind, text, ...input });
  }

  /** Works until the model answers. */
  async work(signal: AbortSignal, { hasAnswer = false, isClosing = false }: WorkOptions = {}): Promise<string> {
    // Each call and each hook under way listens to it, and Node warns on stderr of more than ten.
    setMaxListeners(0, signal);
    [this.#partial, this.#answer, this.hasWorked] = [new PartialAnswer(), new FinalAnswer(), false];
    const mayBeSilent = (): boolean => hasAnswer && !this.hasWorked;
    for (let isFree = isClosing; ; isFree = false) {
      const limit = this.#engine.checkLimits(isFree ? 0 : this.#turns);
      if (limit) return this.#answerAt(limit, !isFree && mayBeSilent());
      // A notice must not come between the parts of an answer.
      if (!this.unfinished) await this.#prepareTurn(signal);
      const reply = await this.#ask(signal);
      this.#countTurn(reply, isFree);
      const answer = await this.#act(reply, signal, mayBeSilent);
      if (answer === undefined) continue;
      this.#partial = new PartialAnswer();
      return answer;
    }
  }

  /** One more reply, whose calls are not run. */
  async lastWord(request: string, signal: AbortSignal): Promise<string> {
    this.deliverNotices();
    this.tell('guidance', request);
    const reply = await this.#ask(signal);
    this.#closeCalls('Not run: the time was up.');
    return textOf(reply.blocks);
  }

  deliverNotices(): void {
    this.#closeCalls(INTERRUPTED);
    const notice = composeNotice(this.#engine.tasks, this.#setup.id);
    if (notice) this.#engine.emit(notice);
  }

  async #prepareTurn(signal: AbortSignal): Promise<void> {
    const { id, conversation } = this.#setup;
    for (const each of this.#engine.interceptors()) {
      for (const text of (await each.beforeTurn?.(id, conversation.history, signal)) ?? []) this.tell('guidance', text);
    }
    this.deliverNotices();
  }

  /** An agent that reaches a limit after it has given its outcome has finished all the same. */
  #answerAt(limit: Ending, hasAnswer: boolean): string {
    const answer = hasAnswer ? '' : this.#answer.ofBareOutcome();
    if (answer === undefined) throw new RunError(limit);
    return answer;
  }

  /** The reply to a closing message is free, unless the agent goes back to work in it. */
  #countTurn({ blocks }: Replied, isFree: boolean): void {
    if (isFree && !callsOf(blocks).some(isWork)) return;
    const limit = isFree && this.#engine.checkLimits(this.#turns);
    if (limit && limit.limit === 'turns') throw new RunError(limit);
    this.#turns++;
  }

  /** Acts on a reply. Returns the answer, if there now is one. */
  async #act(reply: Replied, signal: AbortSignal, mayBeSilent: () => boolean): Promise<string | undefined> {
    const calls = callsOf(reply.blocks);
    this.#partial.add(reply);
    if (reply.stop === 'cut') {
      this.#closeCalls(CALL_WAS_CUT);
      const request = this.#partial.noteCut();
      this.#repetition.addCut(textOf(reply.blocks) + calls.map((call) => call.arguments).join());
      if (calls.length === 0) this.tell('guidance', request);
    } else if (calls.length > 0) {
      return this.#runCalls(calls, textOf(reply.blocks), signal, mayBeSilent);
    } else if (reply.stop === 'end') {
      const text = this.#answer.withText(this.#partial.text);
      if (text.trim() || mayBeSilent()) return text;
      const reason = this.#answer.ofBareOutcome();
      if (reason !== undefined) return reason;
      this.tell('guidance', this.#partial.noteEmpty());
    }
    return undefined;
  }

  async #runCalls(
    calls: Call[],
    words: string,
    signal: AbortSignal,
    mayBeSilent: () => boolean,
  ): Promise<string | undefined> {
    const { id: agent, tools } = this.#setup;
    const lastWork = calls.findLastIndex(isWork);
    const isWaiting = calls.some((call) => waitsOnTask(call, agent, this.#engine.tasks));
    this.#partial = new PartialAnswer();
    this.#answer.addWords(words, lastWork !== -1 && calls.at(-1)?.name !== 'ReportOutcome');
    const hadWorked = this.hasWorked;
    this.hasWorked ||= lastWork !== -1;
    const outputs = await runCalls({ ...this.#engine, agent, tools }, calls, signal);
    // What follows a misuse is no better than it, and must not replace an earlier answer.
    if (outputs.every(({ withdrawsTool }) => withdrawsTool)) this.hasWorked = hadWorked;
    this.#withdraw(calls.filter((_, at) => outputs[at]?.withdrawsTool));
    if (outputs.findLast(({ isAnswer }) => isAnswer !== undefined)?.isAnswer) return words;
    // A recording from before outcomes were needed goes on to its own end, however it got there.
    if (this.#engine.model.recording?.needsOutcome === false) return undefined;
    const answer = this.#answer.conclude(outputs, lastWork, mayBeSilent());
    if (answer !== undefined || isWaiting) return answer;
    const warning = this.#repetition.add(
      calls,
      outputs.map(({ text }) => text),
    );
    if (warning) this.tell('guidance', warning);
    return undefined;
  }

  #withdraw(misused: Call[]): void {
    if (misused.length === 0) return;
    const tools = this.#setup.tools.filter(({ spec }) => !misused.some(({ name }) => name === spec.name));
    this.#setup = { ...this.#setup, tools };
    this.#opening = openConversation(this.#engine, this.#setup);
  }

  /** Every call needs a result before anything else can follow it. */
  #closeCalls(text: string): void {
    const { id: agent, conversation } = this.#setup;
    for (const { id } of conversation.openCalls) {
      this.#engine.emit({ type: 'tool_result', agent, call_id: id, text, is_error: true });
    }
  }

  #ask(signal: AbortSignal): Promise<Replied> {
    return askModel(this.#engine, this.#setup, this.#opening, signal);
  }
}
