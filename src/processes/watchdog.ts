import type { ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Writable } from 'node:stream';
import type { execa } from 'execa';
import type { Environment } from '../settings/settings.ts';
import { slotRange, type TagRange, tagCommand } from './tags.ts';

export interface WatchdogSetup {
  launch: typeof execa;
  shell: string;
  env: Environment;
  tags: TagRange | undefined;
  /** A folder to delete after the sweep. */
  scratch: string;
}

/**
 * A small shell in a session of its own that reads a pipe from us. However we die, it sees the pipe's end and becomes
 * watchdog.entry.ts, which sweeps. Each line on the pipe lists our process groups.
 */
export class Watchdog {
  readonly #setup: WatchdogSetup;
  #child: ChildProcess;
  #isDismissed = false;
  #groups = '';

  constructor(setup: WatchdogSetup) {
    this.#setup = setup;
    this.#child = this.#start();
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** A new child holds this open until it has its tag, so that no sweep can start too early to find it. */
  get lifeline(): Writable | undefined {
    return this.#child.stdin?.writable ? this.#child.stdin : undefined;
  }

  watch(groups: number[]): void {
    this.#groups = groups.join(' ');
    this.lifeline?.write(`${this.#groups}\n`);
  }

  dismiss(): void {
    this.#isDismissed = true;
    this.#child.kill('SIGKILL');
  }

  #start(): ChildProcess {
    const { launch, shell, tags, scratch, env } = this.#setup;
    // Only what Node needs to start, since any command can read these in /proc.
    const { PATH, LD_LIBRARY_PATH, SYSTEMROOT } = env;
    const script = [
      "trap '' HUP INT TERM",
      // Carrying the run's tag keeps other runs from claiming the range.
      ...(tags ? [tagCommand(slotRange(tags, 0))] : []),
      'while read -r line; do groups=$line; done',
      'exec "$@" $groups',
    ].join('; ');
    const sweeper = createRequire(import.meta.url).resolve('#dist/watchdog');
    const range = tags ? `${tags.first}-${tags.last}` : 'none';
    const child = launch(shell, ['-c', script, 'watchdog', process.execPath, sweeper, scratch, range], {
      stdio: ['pipe', 'ignore', 'ignore'],
      cwd: '/',
      env: { PATH, LD_LIBRARY_PATH, SYSTEMROOT },
      extendEnv: false,
      detached: true,
      reject: false,
      windowsHide: true,
    });
    // execa listens to the lifeline once for each child that is given it.
    child.stdin.setMaxListeners(0);
    child.once('exit', (_code, signal) => {
      // A command of the agent's may have killed it.
      if (this.#isDismissed || !signal) return;
      this.#child = this.#start();
      this.lifeline?.write(`${this.#groups}\n`);
    });
    return child;
  }
}
