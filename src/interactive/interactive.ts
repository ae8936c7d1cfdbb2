import { Cleanup } from '../core/cleanup.ts';
import { RunError, UsageError } from '../core/errors.ts';
import { outcome } from '../core/outcome.ts';
import { type EndingSignal, exitCode } from '../core/status.ts';
import { waitFor } from '../core/time.ts';
import { VERSION } from '../core/version.ts';
import { watchForEndings } from '../processes/endings.ts';
import { createPaint, isTerminal } from '../reports/terminal/paint.ts';
import { runFacts } from '../reports/wording.ts';
import { openSession, type SessionSetup } from '../session/open-session.ts';
import { closeSession, recordFault, type Session } from '../session/session.ts';
import { startSession } from '../session/start.ts';
import type { Settings } from '../settings/settings.ts';
import { spellOut } from './call-text.ts';
import { Controls } from './controls.ts';
import { Display } from './display.ts';
import { Draft } from './draft.ts';
import { type Entry, entriesFor, readEarlier, remark } from './entries.ts';
import { openKeyboard } from './keyboard.ts';
import { Questions } from './questions.ts';
import { Scrollback } from './scrollback.ts';
import { TaskBrowser } from './task-browser.ts';
import { Turns } from './turns.ts';

const NO_TERMINAL =
  'The interactive session needs a terminal on stdin and stdout. To run a job without one, give it with -p, as in: ' +
  'boldcreate -p "audit the dependencies". See boldcreate --help.';

function interrupt(ending: AbortController, signal: EndingSignal, reason: string): void {
  ending.abort(new RunError({ status: 'interrupted', signal, reason }));
}

/** A terminal that has gone fails every read and write, and sends SIGHUP only to some. */
function watchTerminal(ending: AbortController): void {
  const hangUp = (): void => interrupt(ending, 'SIGHUP', 'The terminal was closed.');
  for (const stream of [process.stdin, process.stdout, process.stderr]) stream.on('error', hangUp);
  process.stdin.on('end', hangUp);
}

function farewell({ run, workspace }: Session): Entry[] {
  const { status, reason } = outcome(run);
  const facts = [runFacts(run).join(' · '), workspace, `To go on: boldcreate --resume ${run.start?.session_id}`];
  const fault = status === 'success' ? [] : [remark(reason, status === 'interrupted' ? 'warn' : 'bad')];
  return [...fault, { kind: 'exact', text: facts.map(spellOut).join('\n'), style: 'dim' }];
}

/** Holds a conversation until it is left, and returns the exit code. It throws only where the session never started. */
export async function runInteractive(
  settings: Settings,
  firstPrompt: string | undefined,
  ending: AbortController,
): Promise<number> {
  if (!process.stdin.isTTY || !isTerminal(process.stdout, settings.env)) throw new UsageError(NO_TERMINAL);
  watchForEndings(ending);
  const cleanup = new Cleanup();
  watchTerminal(ending);
  const opening: Entry[] = [remark(`BoldCreate ${VERSION} in ${settings.cwd}`, 'bold')];
  // The session speaks before the parts that need it exist.
  let onEvent: SessionSetup['listener'] = (event, run) => void opening.push(...entriesFor(event, run));
  let refresh = (): void => {};
  const questions = new Questions(() => refresh());
  const session = await startSession(settings, {
    signal: ending.signal,
    cleanup,
    whyStopped: () => ending.signal.reason,
    warn: (text) => opening.push(remark(text, 'warn')),
    open: (homed, workspace) =>
      openSession({
        settings: homed,
        workspace,
        ending,
        cleanup,
        startedAt: 0,
        work: ending.signal,
        listener: (event, run) => onEvent(event, run),
        ask: questions.ask,
        onText(text) {
          turns.streamed = text;
          refresh();
        },
      }),
  });

  const paint = createPaint(process.stdout, settings.env);
  const scrollback = new Scrollback(paint, session.mask);
  const turns = new Turns(session, ending, () => refresh());
  const browser = new TaskBrowser(session, questions);
  const earlier = readEarlier(session.workspace);
  const left = new AbortController();
  const controls = new Controls({
    session,
    turns,
    questions,
    browser,
    scrollback,
    draft: new Draft(earlier.prompts),
    leave: (): void => left.abort(),
    interruptRun: (): void => interrupt(ending, 'SIGINT', 'The session was ended with Ctrl+C.'),
  });
  const display = new Display(controls, paint);
  refresh = (): void => display.refresh();
  onEvent = (event, run): void => {
    scrollback.add(entriesFor(event, run));
    turns.onEvent(event);
    browser.onEvent(event);
    refresh();
  };
  scrollback.add([...opening, ...earlier.entries]);

  const over = AbortSignal.any([ending.signal, left.signal]);
  const closeKeyboard = openKeyboard((key) => {
    if (!over.aborted) controls.onKey(key);
    refresh();
  });
  if (firstPrompt?.trim()) turns.send(firstPrompt);
  refresh();
  await waitFor(new Promise(() => {}), Infinity, over);

  const work = turns.close();
  // The terminal comes first, and a fault in it must not keep the tasks from being stopped.
  for (const restore of [closeKeyboard, (): void => display.close(), (): void => display.flush()]) {
    await Promise.resolve()
      .then(restore)
      .catch((error) => ending.abort(error));
  }
  if (turns.failure) recordFault(session, turns.failure);
  await closeSession(session, work, ending.signal);
  await cleanup.run();
  scrollback.add(farewell(session));
  display.flush();
  return exitCode(outcome(session.run));
}
