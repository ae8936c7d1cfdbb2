import { messageOf } from '../core/errors.ts';
import { oneLine } from '../text/cut.ts';
import { formatCount } from '../text/units.ts';

const MOST_WARNINGS = 20;

/** What was loaded, and what was passed over and why, each as a line for people. */
export class Inventory {
  readonly #loaded: string[] = [];
  readonly #passedOver = new Set<string>();
  readonly #warnings: string[] = [];
  readonly #seenWarnings = new Set<string>();

  /** Not cut, since a hook's command may hold a secret that is masked only later. */
  load(file: string, what: string): void {
    this.#loaded.push(`Loaded ${file}: ${what}.`.replace(/\s+/g, ' '));
  }

  /** For what is left out by design. */
  passOver(what: string, why: string): void {
    this.#passedOver.add(oneLine(`Passed over ${what}: ${why}`, 500));
  }

  /** For what its author would want to fix. */
  readonly warn = (text: string): void => {
    const line = oneLine(text, 500);
    if (!this.#seenWarnings.has(line)) this.#warnings.push(line);
    this.#seenWarnings.add(line);
  };

  fail(what: string, error: unknown): undefined {
    this.warn(`${what} was not loaded. ${messageOf(error)}`);
  }

  /** What has been added since the last call. */
  take(): Record<'loaded' | 'passedOver' | 'warnings', string[]> {
    const [loaded, passedOver, warnings] = [this.#loaded.splice(0), [...this.#passedOver], this.#warnings.splice(0)];
    this.#passedOver.clear();
    const more = warnings.splice(MOST_WARNINGS).length;
    if (more > 0) warnings.push(`There are ${formatCount(more)} more such warnings.`);
    return { loaded, passedOver, warnings };
  }
}
