import { RunError, Stopped, stopCauseOf } from '../core/errors.ts';
import type { Event } from '../core/events.ts';
import { expandPrompt } from '../project/open-project.ts';
import type { Session } from '../session/session.ts';
import { review } from '../session/settle.ts';

/** Starts the main agent's turns, one at a time: for a person's prompt, or for a notice that is due. */
export class Turns {
  /** Prompts that were sent during a turn. */
  readonly queued: string[] = [];
  /** Of the turn under way. */
  startedAt: number | undefined;
  /** The unmasked text of the reply that is arriving. */
  streamed = '';
  /** What cut the latest turn short. */
  failure: RunError | undefined;
  readonly #session: Session;
  readonly #ending: AbortController;
  readonly #onChange: () => void;
  #stopper = new AbortController();
  #work: Promise<void> = Promise.resolve();
  /** A task has ended since the last turn began. So an old notice cannot restart a turn that failed or was stopped. */
  #hasNews = false;
  #isClosed = false;

  constructor(session: Session, ending: AbortController, onChange: () => void) {
    this.#session = session;
    this.#ending = ending;
    this.#onChange = onChange;
  }

  send(prompt: string): void {
    this.queued.push(prompt);
    this.#startNext();
  }

  interrupt(): void {
    this.#hasNews = false;
    this.#stopper.abort(new Stopped('user'));
  }

  /** Stops the turn and starts no more. Returns its end. */
  close(): Promise<void> {
    this.#isClosed = true;
    this.#stopper.abort(new Stopped('exit'));
    return this.#work;
  }

  onEvent(event: Event): void {
    if (event.type === 'reply' && event.agent === 'main') this.streamed = '';
    if (event.type !== 'task_ended' || this.#session.run.tasks.get(event.task)?.started_as === 'foreground') return;
    this.#hasNews = true;
    // A turn emits events, which must not start inside this one.
    setImmediate(() => this.#startNext());
  }

  #startNext(): void {
    const { settings, tasks } = this.#session;
    if (this.#isClosed || this.startedAt !== undefined) return;
    const prompt = this.queued.shift();
    const isNoticeDue = settings.backgroundAutoContinue && this.#hasNews && tasks.untold('main').length > 0;
    if (prompt === undefined && !isNoticeDue) return;
    this.startedAt = Date.now();
    this.failure = undefined;
    this.#hasNews = false;
    this.#stopper = new AbortController();
    this.#work = this.#take(prompt, this.#stopper.signal).finally(() => {
      this.startedAt = undefined;
      this.streamed = '';
      this.#startNext();
      this.#onChange();
    });
    this.#onChange();
  }

  /** Works until no Stop hook sends the agent back. */
  async #answer(signal: AbortSignal, hasAnswer: boolean): Promise<void> {
    const { main, emit } = this.#session;
    const text = await main.work(signal, { hasAnswer });
    if (text.trim()) emit({ type: 'answer', text });
    const feedback = await review(this.#session, signal);
    if (feedback === undefined) return;
    main.tell('guidance', feedback);
    await this.#answer(signal, false);
  }

  async #take(prompt: string | undefined, signal: AbortSignal): Promise<void> {
    const { main, emit, project } = this.#session;
    try {
      if (prompt !== undefined) main.tell('prompt', await expandPrompt(project, prompt, this.#session));
      await this.#answer(signal, prompt === undefined);
    } catch (error) {
      if (signal.aborted) {
        if (stopCauseOf(signal) === 'user') emit({ type: 'note', level: 'info', text: 'Interrupted.' });
      } else if (error instanceof RunError) {
        this.failure = error;
        emit({ type: 'note', level: 'warning', text: error.message });
      } else this.#ending.abort(error);
    }
  }
}
