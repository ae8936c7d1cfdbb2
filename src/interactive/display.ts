import type { Paint } from '../reports/terminal/paint.ts';
import type { Controls } from './controls.ts';
import { composeFrame, heightOf, TICK_MS } from './frame.ts';
import { Screen, terminalSize } from './screen.ts';

/** The least rest between two frames, however fast events come. */
const REST_MS = 20;

/** Keeps the terminal up to date. Output is sampled at each frame, so a flood of it costs no more than a trickle. */
export class Display {
  readonly #controls: Controls;
  readonly #paint: Paint;
  readonly #screen: Screen;
  #timer: NodeJS.Timeout | undefined;
  #drawnAt = 0;
  #isDue = false;
  #size = terminalSize();
  #hasShrunk = false;
  #isClosed = false;

  constructor(controls: Controls, paint: Paint) {
    this.#controls = controls;
    this.#paint = paint;
    this.#screen = new Screen(paint);
    process.stdout.on('resize', () => {
      const size = terminalSize();
      this.#hasShrunk ||= size.columns < this.#size.columns || size.rows < this.#size.rows;
      this.#size = size;
      this.refresh();
    });
  }

  refresh(): void {
    if (this.#isDue || this.#isClosed) return;
    this.#isDue = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#draw(), Math.max(0, this.#drawnAt + REST_MS - performance.now()));
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#screen.close();
  }

  /** Prints what the scrollback has gained, once there is no frame any more. */
  flush(): void {
    process.stdout.write(this.#controls.parts.scrollback.take(terminalSize().columns));
  }

  #draw(): void {
    const { scrollback, turns, browser } = this.#controls.parts;
    const { columns, rows } = terminalSize();
    this.#isDue = false;
    this.#controls.revealQuestion();
    const frame = composeFrame(this.#controls, { columns, rows, paint: this.#paint });
    let above = '';
    if (this.#hasShrunk) {
      this.#hasShrunk = false;
      this.#screen.startAfresh();
      above = scrollback.again(columns, rows - heightOf(frame));
    }
    this.#screen.draw(frame, above + scrollback.take(columns));
    this.#drawnAt = performance.now();
    if (turns.startedAt !== undefined || browser.isOpen) this.#timer = setTimeout(() => this.refresh(), TICK_MS);
  }
}
