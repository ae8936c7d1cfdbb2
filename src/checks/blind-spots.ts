// A careless model answers about files that it never opened, and nothing fails on the way.
import { isWork } from '../core/claim.ts';
import type { Event } from '../core/events.ts';
import { callsOf } from '../core/reply.ts';

const MOST_NAMES = 20;
const LONGEST_NAME = 100;
const FILE_NAME = /^[\w.-]*\w\w\.[a-z]{1,5}$/;
const IDENTIFIER = /^[a-z]{2,}[A-Z][a-z]\w*$/;
/** Such as Node.js. */
const PRODUCT = /^[A-Z][a-z]+\.js$/;

function namesIn(job: string): string[] {
  const words = job.split(/[\s"'`()<>[\],;]+/).filter((word) => word.length <= LONGEST_NAME && !word.includes('://'));
  const ends = words.map((word) => word.slice(word.lastIndexOf('/') + 1).replace(/[.:?!]+$/, ''));
  const names = ends.filter((name) => IDENTIFIER.test(name) || (FILE_NAME.test(name) && !PRODUCT.test(name)));
  return [...new Set(names)].slice(0, MOST_NAMES);
}

function evidenceIn(event: Event): string[] {
  if (event.type === 'reply') return callsOf(event.blocks).flatMap((call) => (isWork(call) ? call.arguments : []));
  const isShown = event.type === 'message' && ['input', 'notice'].includes(event.kind);
  return isShown || event.type === 'tool_result' ? [event.text] : [];
}

/** Follows what the agents look at, to tell what a yes cannot rest on. */
export class BlindSpots {
  /** What the job names. Empty once any of it has come up in a call, a result or the input. */
  #unseen: string[] = [];
  #workCalls = 0;
  #listings = 0;

  readonly onEvent = (event: Event): void => {
    if (event.type === 'reply') this.#workCalls += callsOf(event.blocks).filter(isWork).length;
    if (event.type === 'tool_result' && event.listed_folder) this.#listings++;
    if (event.type === 'message' && event.agent === 'main' && event.kind === 'prompt')
      this.#unseen = namesIn(event.text);
    else if (this.#unseen.length > 0) {
      const texts = evidenceIn(event);
      if (this.#unseen.some((name) => texts.some((text) => text.includes(name)))) this.#unseen = [];
    }
  };

  /** In words for a judge. */
  describe(): string[] {
    if (this.#unseen.length > 0) return [`It never looked at ${this.#unseen.join(', ')}, which the job names.`];
    const hasOnlyListed = this.#listings > 0 && this.#listings === this.#workCalls;
    return hasOnlyListed ? ['It only listed the names in a folder: it opened no file and ran no command.'] : [];
  }
}
