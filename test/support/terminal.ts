// `test` gives each test `open`, which starts the built command in a real terminal: a tmux server of the test's own.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { BIN, KEY, test as placeTest } from './place.ts';
import { until } from './processes.ts';
import { startScriptedModel } from './scripted-model.ts';

/** Notes the command's pid and exit code, and the terminal's settings before and after it. It outlives a hang-up. */
const WRAPPER = `
trap : HUP
stty -g > "$0/before"
sh -c 'echo $$ > "$0/pid"; exec "$@"' "$0" "$@"
code=$?
stty -g > "$0/after"
echo $code > "$0/code"
read -r line && echo "the shell read: $line" && read -r line`;

async function openTerminal(place, script, { args = [], env = {}, columns = 80, rows = 24 } = {}) {
  const model = await startScriptedModel(script);
  const extraEnv = typeof env === 'function' ? env(model.url) : env;
  const folder = fs.mkdtempSync(path.join(place.root, 'tmux-'));
  const noted = (name) =>
    fs.existsSync(path.join(folder, name)) ? fs.readFileSync(path.join(folder, name), 'utf8') : '';
  const tmux = (words, input?) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', path.join(folder, 'socket'), ...words], {
      cwd: place.cwd,
      // A session must draw its screen with CI=true too.
      env: { ...place.cleanEnv, CI: 'true', ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: model.url, ...extraEnv },
      encoding: 'utf8',
      stdio: 'pipe',
      input,
    });
  tmux(['new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, 'bash', '-c', WRAPPER, folder, BIN, ...args]);
  let isOpen = true;

  const screen = () => tmux(['capture-pane', '-p']);
  const watch = (isThere, what) =>
    until(() => [screen()].find(isThere)).catch(() => {
      throw new Error(`The screen never showed ${what}:\n${screen()}`);
    });
  const holds = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));
  const inWorkspace = (file) => {
    const workspaces = path.join(place.home, '.boldcreate/workspaces');
    return path.join(workspaces, fs.readdirSync(workspaces)[0], file);
  };
  const terminal = {
    requests: model.requests,
    tmux,
    screen,
    inWorkspace,
    /** The scrollback and the screen, with lines that the terminal broke joined again. */
    everything: () => tmux(['capture-pane', '-p', '-J', '-S', '-']),
    /** Waits until the screen holds a text or a match, and returns the screen. */
    sees: (wanted) => watch((text) => holds(text, wanted), wanted),
    loses: (unwanted) => watch((text) => !holds(text, unwanted), `anything but ${unwanted}`),
    /** By tmux's names, such as Enter, C-c and M-m. */
    press: (...keys) => void tmux(['send-keys', ...keys]),
    type: (text) => void tmux(['send-keys', '-l', '--', text]),
    /** Esc and a key right after it would be Alt and that key, so this waits for what Esc does. */
    async escapeUntil(wanted) {
      terminal.press('Escape');
      return terminal.sees(wanted);
    },
    send: (text) => terminal.type(`${text}\r`),
    paste(text) {
      tmux(['load-buffer', '-'], text);
      tmux(['paste-buffer', '-p']);
    },
    resize: (x, y) => void tmux(['resize-window', '-x', `${x}`, '-y', `${y}`]),
    pid: () => Number(noted('pid')),
    exitCode: async () => Number(await until(() => noted('code'))),
    result: () => JSON.parse(fs.readFileSync(inWorkspace('result.json'), 'utf8')),
    /** Whether the settings and the cursor are as before, and a paste reaches the shell unmarked. */
    async isRestored() {
      terminal.paste('pasted\n');
      const isPasteClean = (await terminal.sees('the shell read: ')).includes('\npasted\nthe shell read: pasted\n');
      const hasCursor = tmux(['display', '-p', '#{cursor_flag}']) === '1\n';
      return isPasteClean && hasCursor && noted('before') === noted('after');
    },
    /** Closes the terminal under the command. */
    close() {
      if (isOpen) tmux(['kill-server']);
      isOpen = false;
    },
    async remove() {
      terminal.close();
      await terminal.exitCode().finally(model.close);
    },
  };
  return terminal;
}

export const test = placeTest.extend({
  /** `open(script, options)` resolves once the session takes keys, unless `options.waits` is false. */
  open: async ({ place }, use) => {
    const terminals = [];
    await use(async (script, options = {}) => {
      const terminal = await openTerminal(place, script, options);
      terminals.push(terminal);
      if (options.waits !== false) await terminal.sees(/(ask|auto) mode/);
      return terminal;
    });
    await Promise.all(terminals.map((terminal) => terminal.remove()));
  },
});
