import readline from 'node:readline';
import { plainText } from '../text/defuse.ts';

/** `name` is such as `return`, `ctrl+c` or `alt+m`. Text that was typed is named `text`, and pasted text `paste`. */
export interface Key {
  name: string;
  text: string;
}

/** How long an Esc may still turn out to be the start of another key. */
const ESCAPE_MS = 40;
const MARK_PASTES = '\x1b[?2004h';
const STOP_MARKING_PASTES = '\x1b[?2004l';

function toKey({ name, sequence = '', ctrl, meta }: readline.Key): Key {
  if (name === 'escape') return { name, text: '' };
  if (!/\p{Cc}/u.test(sequence)) return { name: 'text', text: sequence };
  return { name: `${ctrl ? 'ctrl+' : ''}${meta ? 'alt+' : ''}${name === 'enter' ? 'return' : name}`, text: '' };
}

/** Takes over the keyboard, and returns the function that gives it back. */
export function openKeyboard(onKey: (key: Key) => void): () => void {
  const { stdin, stdout } = process;
  let pasted: string | undefined;
  const onKeypress = (_: unknown, key: readline.Key): void => {
    if (key.name === 'paste-start') pasted ??= '';
    else if (pasted === undefined) onKey(toKey(key));
    else if (key.name !== 'paste-end') pasted += key.sequence;
    else {
      onKey({ name: 'paste', text: plainText(pasted) });
      pasted = undefined;
    }
  };
  readline.emitKeypressEvents(stdin, { escapeCodeTimeout: ESCAPE_MS } as unknown as readline.Interface);
  stdin.setRawMode(true).on('keypress', onKeypress).resume();
  stdout.write(MARK_PASTES);
  return () => {
    stdout.write(STOP_MARKING_PASTES);
    stdin.off('keypress', onKeypress).pause().setRawMode(false);
  };
}
