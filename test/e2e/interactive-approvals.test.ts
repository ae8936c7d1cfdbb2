import { describe, expect } from 'vitest';
import { uniqueSleep, until } from '../support/processes.ts';
import { atOnce, background, bash, call, helper, say, sequence, turns, withHelpers } from '../support/script.ts';
import { test } from '../support/terminal.ts';

const write = (file) => call('Write', { file_path: file, content: 'text\n' });
const rowsOf = (screen) =>
  [...screen.matchAll(/^│ [❯ ] (task-\d+) +(waiting for approval|\w+)/gm)].map((row) => `${row[1]} ${row[2]}`);
const actionsOf = (screen) => /Refresh.*Back/.exec(screen)[0].match(/\w+/g);

/** Opens a task from the list, and returns the screen. */
async function openTask(terminal, id) {
  const rows = rowsOf(await terminal.sees('Esc close'));
  terminal.press('PageUp', ...Array(rows.findIndex((row) => row.startsWith(id))).fill('Down'), 'Enter');
  return terminal.sees(new RegExp(`│ ${id} [\\s\\S]*❯ Refresh`));
}

describe.concurrent('approvals in the interactive session', () => {
  test('the agent asks: once, for the session, or no', async ({ place, open }) => {
    const sly = `touch sly # \x1b[2K\r\u202eharmless${'\n'.repeat(40)}ls`;
    const longName = 'long'.repeat(30);
    let release = () => {};
    const released = new Promise((resolve) => {
      release = () => resolve(bash('echo 1 >> once'));
    });
    const script = sequence(
      () => released,
      bash('echo 1 >> once'),
      say('Refused, then.'),
      bash('echo 1 >> often'),
      bash('echo 1 >> often'),
      bash(sly),
      write('waited'),
      write('denied'),
      say('All over.'),
      bash(`echo 1 > ${longName}`),
      say('Denied after all.'),
    );
    const terminal = await open(script, { args: ['--disallowedTools', 'Write(denied)'] });
    terminal.send('work');
    terminal.type('next, sa');
    await terminal.sees('> next, sa');
    release();
    await terminal.sees('first send or clear your message');
    terminal.send('y 1');
    await terminal.sees(/Queued: next, say 1[\s\S]*❯ 1. Yes, once/);
    terminal.type('you');
    await terminal.sees('> you');
    expect(place.exists('once')).toBe(false);
    terminal.press('C-u');

    terminal.press('Enter');
    await terminal.sees(/task-1 done[\s\S]*wants to call[\s\S]*Yes, once/);
    terminal.press('Down', 'Down', 'Enter');
    await terminal.sees(/the user rejected it[\s\S]*for this session allow .*often/);
    expect(place.read('once')).toBe('1\n');
    expect(terminal.requests[2].results[1]).toMatchObject({
      isError: true,
      text: expect.stringContaining('by the user'),
    });

    terminal.press('2');
    await terminal.sees(/Scroll up to read all \d+ rows/);
    expect(place.read('often')).toBe('1\n1\n');
    expect(terminal.everything()).toContain('│ touch sly # <U+001B>[2K<U+000D><U+202E>harmless\n');
    expect(await terminal.escapeUntil('Interrupted.')).not.toContain('Yes, once');
    expect(place.exists('sly')).toBe(false);

    terminal.send('go on');
    await terminal.sees('Allow this Write call?');
    terminal.press('M-m');
    await terminal.sees(/Write\(denied\) denies it[\s\S]*All over[\s\S]*auto mode/);
    expect([place.exists('waited'), place.exists('denied')]).toEqual([true, false]);

    // A call is judged anew, not just let through: while this one waits, it comes to lead to a denied file.
    terminal.press('M-m');
    terminal.send('one more');
    await terminal.sees(/The rule for it: [\s\S]*allow the rule above/);
    place.sh(`touch denied; ln -s denied ${longName}`);
    terminal.press('M-m');
    await terminal.sees(/Mode: auto[\s\S]*Refused[\s\S]*Denied after all/);
    expect(place.read('denied')).toBe('');
  });

  test('an edit shows as a diff, and only a y or n that is typed for it answers', async ({ place, open }) => {
    place.write('list', 'one\ntwo\nthree\n');
    const edit = (from, to) => call('Edit', { file_path: 'list', old_string: from, new_string: to });
    const afterGo = async () => {
      await until(() => place.exists('go'));
      return edit('two', '2');
    };
    const terminal = await open(sequence(afterGo, edit('three', '3'), say('Over.')));
    terminal.send('work');
    terminal.type('y');
    await terminal.sees('> y');
    place.write('go', '');
    await terminal.sees(/file_path: list\n.*@@\n {4}one\n {2}- two\n {2}\+ 2\n {4}three[\s\S]*first send or clear/);
    terminal.press('Enter');
    await terminal.sees('Queued: y');
    terminal.send('yes, but not that');
    await terminal.sees('Queued: yes, but not that');
    terminal.type('y');
    await terminal.sees('Enter answers yes, once.');
    expect(place.read('list')).toBe('one\ntwo\nthree\n');
    terminal.press('Enter');
    await terminal.sees(/\+ 3[\s\S]*❯ 1. Yes, once/);
    terminal.send('N');
    await terminal.sees('the user rejected it');
    expect(place.read('list')).toBe('one\n2\nthree\n');
  });

  test('/tasks lists, shows, approves, rejects and stops', async ({ place, open }) => {
    const server = uniqueSleep();
    const serve = `echo up-$((1 + 1)); until [ -e go ]; do sleep 0.05; done; echo more-$((1 + 2)); ${server.command}`;
    const start = atOnce(
      helper('APPROVE'),
      helper('REJECT'),
      helper('STOP'),
      background(serve),
      bash('echo old'),
      bash('echo new; false'),
    );
    const writer = (file) => turns(write(file), ({ results }) => say(`Told: ${results[0].text.slice(0, 19)}`));
    const script = withHelpers(turns(start, say('Noted.')), {
      APPROVE: writer('a'),
      REJECT: writer('r'),
      STOP: writer('s'),
    });
    const terminal = await open(script, { args: ['--allowedTools', 'Bash'] });
    terminal.send('delegate');
    await terminal.sees(/Noted[\s\S]*3 waiting · 1 running/);
    expect(terminal.everything().match(/task-\d \(\w+\) is waiting for approval/g)).toHaveLength(3);

    terminal.send('/tasks');
    const waiting = [3, 2, 1].map((number) => `task-${number} waiting for approval`);
    expect(rowsOf(await terminal.sees('Esc close'))).toEqual([
      ...waiting,
      'task-4 running',
      'task-6 failed',
      'task-5 done',
    ]);

    const detail = await openTask(terminal, 'task-4');
    expect(detail).toMatch(
      /task-4 {2}running.*\n.*Command +echo up-[\s\S]*Started +in the background[\s\S]*task-4\.log.*\n.*up-2/,
    );
    expect(actionsOf(detail)).toEqual(['Refresh', 'Stop', 'Back']);
    place.write('go', '');
    await until(() => server.count() === 1);
    const pid = /PID +(\d+)/.exec(detail)[1];
    expect(place.sh(`ps -o pgid= -p ${server.pids()[0]}`).trim()).toBe(pid);
    expect(terminal.screen()).not.toContain('more-3');
    terminal.press('Enter');
    await terminal.sees('more-3');
    terminal.press('Right', 'Enter');
    expect(actionsOf(await terminal.sees('│ task-4  stopped by the user'))).toEqual(['Refresh', 'Back']);
    expect(server.count()).toBe(0);
    terminal.press('Right', 'Enter');

    const asking = await openTask(terminal, 'task-1');
    expect(actionsOf(asking)).toEqual(['Refresh', 'Approve', 'Reject', 'Stop', 'Back']);
    expect(asking).toMatch(/task-1 wants to call Write\n +file_path: a\n[\s\S]*\+ text/);
    terminal.type('y');
    await terminal.sees('❯ Approve');
    terminal.type('ou say');
    await terminal.sees('❯ Refresh');
    terminal.press('Enter');
    terminal.send('y');
    await terminal.sees('│ task-1  done');
    await terminal.escapeUntil('Esc close');

    await openTask(terminal, 'task-2');
    terminal.press('Right', 'Right', 'Enter');
    await terminal.sees(/│ task-2 {2}done[\s\S]*Told: Refused by the user/);
    await terminal.escapeUntil('Esc close');

    await openTask(terminal, 'task-3');
    terminal.press('Right', 'Right', 'Right', 'Enter');
    await terminal.sees('│ task-3  stopped by the user');
    await terminal.escapeUntil('Esc close');
    expect(await openTask(terminal, 'task-5')).toMatch(/in the foreground[\s\S]*no file.*\n.*old/);
    await terminal.escapeUntil('Esc close');
    await terminal.escapeUntil(/│ > [\s\S]*ask mode · 0 running/);
    expect(['a', 'r', 's'].map(place.exists)).toEqual([true, false, false]);
    await until(() => terminal.requests.some(({ raw }) => raw.includes('(helper: stop) was stopped by the user')));
  });

  test('helpers follow the mode, and auto approves one that waits', async ({ place, open }) => {
    const main = sequence(
      helper('ONE'),
      say('Sent.'),
      say('One is in.'),
      helper('TWO'),
      say('Sent.'),
      say('Two is in.'),
    );
    const slow = (reply) => async () => {
      await until(() => place.exists('go'));
      return reply;
    };
    const helpers = { ONE: turns(write('1'), write('1b'), say('done')), TWO: turns(write('2'), slow(say('done'))) };
    const terminal = await open(withHelpers(main, helpers));
    terminal.send('first');
    await terminal.sees(/Sent[\s\S]*1 waiting/);
    terminal.type('still mine');
    await terminal.sees('> still mine');
    terminal.press('M-m');
    await terminal.sees(/One is in[\s\S]*> still mine[\s\S]*auto mode/);
    expect(['1', '1b'].map(place.exists)).toEqual([true, true]);

    terminal.press('C-c');
    terminal.send('/mode ask');
    terminal.send('second');
    await terminal.sees('ask mode · 1 waiting');
    expect(place.exists('2')).toBe(false);
    terminal.send('/mode auto');
    await terminal.sees('auto mode · 1 running');
    await until(() => terminal.requests.filter(({ prompt }) => prompt === 'first').length === 5);
    place.write('go', '');
    await terminal.sees('Two is in.');
    expect(place.exists('2')).toBe(true);
  });
});
