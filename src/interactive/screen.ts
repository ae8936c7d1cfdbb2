import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import type { Paint } from '../reports/terminal/paint.ts';
import type { Frame } from './frame.ts';

const CLEAR_SCREEN = '\x1b[H\x1b[J';
const HIDE_CURSOR = '\x1b[?25l';
const SHOW_CURSOR = '\x1b[?25h';

/** A serial line or a bare pty reports no size. */
export function terminalSize(): { columns: number; rows: number } {
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

function padTo(row: string, width: number): string {
  const cut = cliTruncate(row, Math.max(0, width));
  return cut + ' '.repeat(Math.max(0, width - stringWidth(cut)));
}

/** No row is wider than the terminal, so each takes one line and can be erased again. */
function layOut({ activity, panel, isAsking, status, hint }: Frame, columns: number, paint: Paint): string[] {
  const border = (text: string): string => paint(isAsking ? 'warn' : 'dim', text);
  const rule = '─'.repeat(Math.max(0, columns - 2));
  return [
    '',
    ...activity,
    border(`╭${rule}╮`),
    ...panel.map((row) => `${border('│')} ${padTo(row, columns - 4)} ${border('│')}`),
    border(`╰${rule}╯`),
    `  ${padTo(status, columns - 6 - stringWidth(hint))}  ${hint}`,
  ].map((row) => cliTruncate(row, columns));
}

/** Draws each frame over the last, under the scrollback. */
export class Screen {
  readonly #paint: Paint;
  #rows: string[] = [];

  constructor(paint: Paint) {
    this.#paint = paint;
  }

  /** `above` is printed once, and scrolls away. */
  draw(frame: Frame, above: string): void {
    const rows = layOut(frame, terminalSize().columns, this.#paint);
    if (!above && rows.join('\n') === this.#rows.join('\n')) return;
    process.stdout.write(`${HIDE_CURSOR}${this.#erase()}${above}${rows.join('\n')}\n`);
    this.#rows = rows;
  }

  close(): void {
    process.stdout.write(this.#erase() + SHOW_CURSOR);
  }

  /** Terminals differ in how they fold a frame at a smaller size, so only an empty screen is a known one. */
  startAfresh(): void {
    process.stdout.write(this.#erase() + CLEAR_SCREEN);
  }

  #erase(): string {
    const { length } = this.#rows.splice(0);
    return '\x1b[A\x1b[2K'.repeat(length);
  }
}
