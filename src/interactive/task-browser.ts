import type { ApprovalRequest } from '../agent/gate.ts';
import type { Event, TaskState } from '../core/events.ts';
import type { Session } from '../session/session.ts';
import type { Task } from '../tasks/task.ts';
import { tail } from '../text/cut.ts';
import type { Key } from './keyboard.ts';
import { type Questions, typedAnswer } from './questions.ts';
import { harmless, logTail } from './shown-text.ts';

export type Action = 'Refresh' | 'Approve' | 'Reject' | 'Stop' | 'Back';

const RANKS: Partial<Record<TaskState, number>> = { waiting_for_approval: 0, running: 1, queued: 2 };
const TYPED_ACTIONS = { once: 'Approve', no: 'Reject', none: 'Refresh' } as const;
const KEPT_CHARACTERS = 2000;
const STEPS: Record<string, number> = { up: -1, left: -1, down: 1, right: 1, tab: 1, pageup: -10, pagedown: 10 };

/** The item that a key moves to, if it is a key that moves. */
export function moved<Item>(items: readonly Item[], from: Item, { name }: Key): Item {
  return items[Math.max(0, Math.min(items.length - 1, items.indexOf(from) + (STEPS[name] ?? 0)))] ?? from;
}

/** What /tasks shows and does: a list, and one task of it in detail. */
export class TaskBrowser {
  isOpen = false;
  /** The output is as of the last Refresh or change of state, so that it holds still while it is read. */
  detail: { task: Task; output: string; action: Action } | undefined;
  /** A task, not a row, since the rows change places. */
  #selected: Task | undefined;
  /** The end of each foreground command's result, which is all that is left once its log is deleted. */
  readonly #results = new Map<string, string>();
  /** The text since the last key of another kind, so that a sentence with a `y` in it approves nothing. */
  #typed = '';
  readonly #session: Session;
  readonly #questions: Questions;

  constructor(session: Session, questions: Questions) {
    this.#session = session;
    this.#questions = questions;
  }

  /** Those that wait for a person, then those at work, then the rest; in each group the newest first. */
  get tasks(): Task[] {
    const rank = ({ record }: Task): number => RANKS[record.state] ?? 3;
    return this.#session.tasks
      .all()
      .reverse()
      .sort((a, b) => rank(a) - rank(b));
  }

  get selected(): Task | undefined {
    this.#selected ??= this.tasks[0];
    return this.#selected;
  }

  /** The call that the task in detail waits to have approved. */
  get question(): ApprovalRequest | undefined {
    return this.detail && this.#questions.of(this.detail.task.id);
  }

  get actions(): Action[] {
    const answers: Action[] = this.question ? ['Approve', 'Reject'] : [];
    return ['Refresh', ...answers, ...(this.detail?.task.isLive ? (['Stop'] as const) : []), 'Back'];
  }

  open(): void {
    this.isOpen = true;
    this.#selected = undefined;
  }

  onEvent(event: Event): void {
    const delivered = event.type === 'tool_result' && event.delivers?.[0];
    if (delivered && !this.#results.has(delivered)) {
      // A copy, since a slice would keep the whole result in memory.
      this.#results.set(delivered, Buffer.from(tail(event.text, KEPT_CHARACTERS)).toString());
    }
    if ('task' in event && event.task === this.detail?.task.id) this.#show(this.detail.task);
  }

  /** `seen` is the call that is on the screen. No other can be answered. */
  onKey(key: Key, seen: ApprovalRequest | undefined): void {
    const { detail } = this;
    this.#typed = key.text && this.#typed + key.text;
    if (!detail) this.#onKeyInList(key);
    else if (key.name === 'escape') this.detail = undefined;
    else if (key.name === 'return') this.#act(detail.task, detail.action, seen);
    else if (key.text && seen) detail.action = TYPED_ACTIONS[typedAnswer(this.#typed) ?? 'none'];
    else detail.action = moved(this.actions, detail.action, key);
  }

  #onKeyInList(key: Key): void {
    const { selected } = this;
    if (key.name === 'return' && selected) this.#show(selected);
    else if (key.name === 'return' || key.name === 'escape') this.isOpen = false;
    else this.#selected = moved(this.tasks, selected, key);
  }

  #act(task: Task, action: Action, seen: ApprovalRequest | undefined): void {
    if (action === 'Stop') void task.stop('user');
    if (seen?.agent === task.id && action === 'Approve') this.#questions.answer(seen, 'once');
    if (seen?.agent === task.id && action === 'Reject') this.#questions.answer(seen, 'no');
    if (action === 'Back') this.detail = undefined;
    else this.#show(task);
  }

  #show(task: Task): void {
    const { mask } = this.#session;
    // Its path is about to be shown.
    task.isLogNeeded = true;
    const output = task.record.log ? logTail(task, mask) : harmless(this.#results.get(task.id) ?? '', mask);
    this.detail = { task, output, action: 'Refresh' };
  }
}
