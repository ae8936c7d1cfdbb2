import { looseEnds } from '../core/loose-ends.ts';
import { headline } from '../tasks/notices.ts';
import { closingMessage } from './closing-message.ts';
import type { Session } from './session.ts';

/** An agent that meets each closing message with more calls, and never with its outcome, is going round in circles. */
const MOST_UNANSWERED_CLOSINGS = 3;

/** It names the tool, or a weak model hands these very words to a helper. */
function askForWholeAnswer({ settings }: Session, withWhat: string): string {
  const tool = settings.jsonSchema ? 'StructuredOutput' : 'ReportOutcome';
  return `[Your earlier answers are not printed. Finish the job with ${withWhat}, then report the outcome and your whole answer with ${tool}.]`;
}

/** With automatic continuation off no turn may start, so the helpers' answers follow the agent's. */
function appendHelperAnswers({ tasks, run, emit, main }: Session): void {
  const helpers = tasks.untold('main').filter(({ record }) => record.kind === 'helper');
  if (helpers.length === 0) return;
  const answers = helpers.map(({ record }) => `${headline(record)}\n${record.end?.output ?? ''}`);
  emit({ type: 'answer', text: [run.answer, ...answers].join('\n\n') });
  main.deliverNotices();
}

const lacksValue = ({ settings, run }: Session): boolean => Boolean(settings.jsonSchema) && !run.structured;

/** Whether the agent has yet to give its outcome, or to see something that bears on it. */
function needsClosing(session: Session): boolean {
  const { run, model } = session;
  if (model.recording) return model.recording.hasReplyTo('main', 'closing');
  const { reported, closings } = run.claim;
  if (closings.filter((step) => step > (reported?.step ?? 0)).length >= MOST_UNANSWERED_CLOSINGS) return false;
  // With a schema, the reminder to call StructuredOutput asks for the outcome.
  if (reported?.done === false || lacksValue(session)) return false;
  return !reported?.isCurrent || looseEnds(run).some(({ isShown, isConfirmed }) => !isShown && !isConfirmed);
}

/** Lets the agent work until it answers. Returns false where it only replied to a closing message. */
async function work({ main, emit }: Session, signal: AbortSignal, isClosing = false): Promise<boolean> {
  const isNewAnswer = (): boolean => !isClosing || main.hasWorked;
  try {
    const text = await main.work(signal, { hasAnswer: isClosing, isClosing });
    if (isNewAnswer()) emit({ type: 'answer', text });
    return isNewAnswer();
  } finally {
    if (main.unfinished.trim() && isNewAnswer()) emit({ type: 'answer', text: main.unfinished });
  }
}

/** Works until the agent has answered, heard of all its tasks, and had the chance to give its outcome. */
async function conclude(session: Session, signal: AbortSignal): Promise<void> {
  const { main, tasks, wait, changes, run, settings } = session;
  for (let isClosing = false; await work(session, signal, isClosing); ) {
    await wait.forAll(signal);
    if (!settings.backgroundAutoContinue) appendHelperAnswers(session);
    isClosing = !settings.backgroundAutoContinue || tasks.untold('main').length === 0;
    if (isClosing) {
      await changes.update();
      if (!needsClosing(session)) return;
    }
    main.deliverNotices();
    if (isClosing) main.tell('closing', closingMessage(run));
    else main.tell('guidance', askForWholeAnswer(session, 'these results'));
  }
}

/** The first feedback that a capability has on the answer. */
export async function review({ capabilities }: Session, signal: AbortSignal): Promise<string | undefined> {
  for (const each of capabilities) {
    const feedback = await each.review?.(signal);
    if (feedback !== undefined) return feedback;
  }
  return undefined;
}

/** Works until an answer is settled: helpers waited for, the outcome given, and checks passed or spent. */
export async function settle(session: Session, signal: AbortSignal): Promise<void> {
  for (const each of session.capabilities) if ((await each.begin?.(session.main)) === false) return;
  for (;;) {
    await conclude(session, signal);
    const feedback = await review(session, signal);
    signal.throwIfAborted();
    if (feedback === undefined) return;
    const request = lacksValue(session) ? '' : `\n\n${askForWholeAnswer(session, 'this in mind')}`;
    session.main.tell('guidance', feedback + request);
  }
}
