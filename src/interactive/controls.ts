import type { ApprovalRequest } from '../agent/gate.ts';
import type { Mode } from '../core/events.ts';
import type { Style } from '../reports/terminal/paint.ts';
import type { Session } from '../session/session.ts';
import { fits } from '../text/cut.ts';
import { diffEntries, diffLines } from './call-diff.ts';
import { callLines, spellOut } from './call-text.ts';
import type { Draft } from './draft.ts';
import { remark } from './entries.ts';
import type { Key } from './keyboard.ts';
import { type Questions, typedAnswer } from './questions.ts';
import type { Scrollback } from './scrollback.ts';
import { completeCommand, HELP, isOwnCommand, parseCommand } from './slash-commands.ts';
import { moved, type TaskBrowser } from './task-browser.ts';
import type { Turns } from './turns.ts';

export const ANSWERS = ['once', 'session', 'no'] as const;
const RULE_CHARACTERS = 100;

const MODES: Record<Mode, string> = {
  ask: 'Mode: ask. Calls that may change something wait for your approval.',
  auto: 'Mode: auto. Every call that no rule denies is approved.',
};

export interface Parts {
  session: Session;
  turns: Turns;
  questions: Questions;
  browser: TaskBrowser;
  draft: Draft;
  scrollback: Scrollback;
  leave(): void;
  interruptRun(): void;
}

/** The call that was printed for approval, and the answer that is marked. */
export interface Asked {
  request: ApprovalRequest;
  lines: string[];
  isDiff: boolean;
  /** Whether the draft was begun with this call on the screen. One that is older was meant for the agent. */
  ownsDraft: boolean;
  /** What the answer `session` allows, in few enough words for the panel. */
  rule: string;
  answer: (typeof ANSWERS)[number];
}

function toAsked(request: ApprovalRequest, session: Session): Asked {
  const { mask, settings, mayRead } = session;
  const diff = diffLines(request, { cwd: settings.cwd, mask, mayRead });
  const lines = diff ?? callLines(request, mask);
  const rule = spellOut(mask.hide(request.rule)).replaceAll('\n', '<U+000A>');
  const asked: Asked = { request, lines, isDiff: diff !== undefined, ownsDraft: false, rule, answer: 'once' };
  if (request.agent !== 'main' || fits(rule, RULE_CHARACTERS)) return asked;
  return { ...asked, lines: [...lines, '', `The rule for it: ${rule}`], rule: 'the rule above' };
}

/** Gives each key to the part that has the keyboard: /tasks, the agent's question, or the draft. */
export class Controls {
  asked: Asked | undefined;
  readonly parts: Parts;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  /** Prints the call that is up for approval, if it is a new one. It can be answered only after that. */
  revealQuestion(): void {
    const { browser, questions, scrollback, session } = this.parts;
    const request = browser.isOpen ? browser.question : questions.of('main');
    if (request === this.asked?.request) return;
    this.asked = request && toAsked(request, session);
    if (!this.asked) return;
    const { lines, isDiff } = this.asked;
    const { agent, tool } = this.asked.request;
    scrollback.add([
      remark(`${agent === 'main' ? 'The agent' : agent} wants to call ${spellOut(tool)}`, 'warn'),
      ...(isDiff ? diffEntries(lines) : [{ kind: 'call', text: lines.join('\n'), style: 'bold' } as const]),
    ]);
  }

  /** What Enter would answer, where the whole draft is a `y` or an `n`. */
  get draftedAnswer(): Asked['answer'] | undefined {
    return this.asked?.ownsDraft ? typedAnswer(this.parts.draft.text) : undefined;
  }

  onKey(key: Key): void {
    const { session, browser, turns, draft, leave, interruptRun } = this.parts;
    if (key.name === 'ctrl+c' && draft.text) draft.take();
    else if (key.name === 'ctrl+c') interruptRun();
    else if (key.name === 'ctrl+d' && !draft.text) leave();
    else if (key.name === 'alt+m') this.#setMode(session.approvals.mode === 'auto' ? 'ask' : 'auto');
    else if (browser.isOpen) browser.onKey(key, this.asked?.request);
    else if (key.name === 'escape') turns.interrupt();
    // A question never takes keys that were meant for a message.
    else if (this.asked?.request.agent === 'main' && !draft.text) this.#choose(this.asked, key);
    else if (this.asked && this.draftedAnswer && key.name === 'return') {
      this.parts.questions.answer(this.asked.request, this.draftedAnswer);
      draft.text = '';
    } else this.#type(key);
  }

  #choose(asked: Asked, key: Key): void {
    // A letter answers only with Enter, or a message that begins with "you must not" would approve the call.
    const typed = key.name === 'text' ? ANSWERS[Number(key.text) - 1] : undefined;
    const answer = key.name === 'return' ? asked.answer : typed;
    if (answer) this.parts.questions.answer(asked.request, answer);
    else if (key.text) {
      asked.ownsDraft = true;
      this.#type(key);
    } else asked.answer = moved(ANSWERS, asked.answer, key);
  }

  #type(key: Key): void {
    const { draft, turns } = this.parts;
    if (key.name === 'tab') draft.text = completeCommand(draft.text);
    else if (key.name !== 'return') draft.edit(key);
    else if (!draft.continueLine()) {
      const message = draft.take();
      const command = parseCommand(message);
      const isSkill = command && !isOwnCommand(command.name) && this.parts.session.project.skills?.find(command.name);
      if (command && !isSkill) this.#runCommand(command.name, command.argument);
      else if (message.trim()) turns.send(message.trim());
    }
  }

  #runCommand(typed: string, argument: string): void {
    const { session, browser, scrollback, leave } = this.parts;
    const say = (text: string, style?: Style): void => scrollback.add([remark(text, style)]);
    const name = completeCommand(typed);
    if (name === '/tasks') browser.open();
    else if (name === '/help') say(HELP);
    else if (name === '/exit' || name === '/quit') leave();
    else if (name !== '/mode') say(`There is no command ${name}. See /help.`, 'warn');
    else if (argument === 'ask' || argument === 'auto') this.#setMode(argument);
    else if (argument) say(`There is no mode "${argument}". Use /mode ask or /mode auto.`, 'warn');
    else say(`${MODES[session.approvals.mode]} Change it with /mode ask or /mode auto.`);
  }

  #setMode(mode: Mode): void {
    const { session, questions } = this.parts;
    session.approvals.mode = mode;
    session.emit({ type: 'note', level: 'info', text: MODES[mode] });
    if (mode === 'auto') questions.judgeAgain();
  }
}
