import type { Emit, Event, EventBody, Stamped } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import { applyEvent, emptyRun, type Run } from '../core/run.ts';
import type { Mask } from '../text/mask.ts';
import { maskEvent } from './mask-event.ts';

export type Listener = (event: Event, run: Run) => void;

/** The one way in for all that happens: masked, folded into `run`, then shown to each listener. */
export class EventStream {
  readonly run: Run;
  readonly mask: Mask;
  /** Times count from here by the monotonic clock, so that no duration suffers when the system's clock is set. */
  readonly #epoch = Date.now() - performance.now();
  readonly #onFailure: (error: unknown) => void;
  readonly #listeners: Listener[] = [];
  readonly #followers = new Map<AgentId, Listener>();
  /** Notes from before the start, which must not come first in a transcript. */
  readonly #early: EventBody[] = [];

  /** A listener that throws, as the transcript's does on a full disk, goes to `onFailure`. The rest still hear. */
  constructor(mask: Mask, startedAt: number, onFailure: (error: unknown) => void) {
    this.run = emptyRun(Math.round(this.#epoch + startedAt));
    this.mask = mask;
    this.#onFailure = onFailure;
  }

  listen(listener: Listener): void {
    this.#listeners.push(listener);
  }

  readonly follow = (agent: AgentId, listener: Listener): (() => void) => {
    this.#followers.set(agent, listener);
    return () => this.#followers.delete(agent);
  };

  readonly emit: Emit = <Body extends EventBody>(raw: Body): Stamped<Body> => {
    const { body, breaksReasoning } = maskEvent(raw, this.mask);
    const event = {
      ...body,
      at: body.type === 'run_started' ? this.run.startedAt : Math.round(this.#epoch + performance.now()),
    };
    if (!this.run.start && body.type !== 'run_started') this.#early.push(body);
    // Only a fault in handing over the evidence may follow the end.
    else if (!this.run.hasEnded || body.type === 'fault') this.#publish(event);
    if (breaksReasoning && body.type === 'reply') this.emit({ type: 'reasoning_dropped', agent: body.agent });
    if (body.type === 'run_started') for (const early of this.#early.splice(0)) this.emit(early);
    return event;
  };

  #publish(event: Event): void {
    applyEvent(this.run, event);
    const follower = 'agent' in event ? this.#followers.get(event.agent) : undefined;
    for (const listener of follower ? [...this.#listeners, follower] : this.#listeners) {
      try {
        listener(event, this.run);
      } catch (error) {
        this.#onFailure(error);
      }
    }
  }
}
