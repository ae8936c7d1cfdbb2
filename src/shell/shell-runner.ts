import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import type { Exit, SpawnOptions } from '../core/spawn.ts';
import type { ReadOnlyTerms } from '../core/tool.ts';
import type { Containment } from '../processes/containment.ts';
import type { Enclosure, Sandbox } from '../processes/sandbox.ts';
import type { ReadOnlySandbox } from '../processes/sandbox-read-only.ts';
import { checkSpareDescriptors } from '../processes/shortages.ts';
import type { Environment } from '../settings/settings.ts';
import { OutputLog, type OutputWatcher } from './output-log.ts';
import { closePipe, type Pipe, Pipes } from './pipes.ts';
import { type LastCommand, Script } from './script.ts';
import { type OpenShell, SpareShell, waitAt } from './spare-shell.ts';

/** Nobody is there to type, so whatever would wait for a person fails or returns at once. */
const UNATTENDED: Environment = {
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  MANPAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  DEBIAN_FRONTEND: 'noninteractive',
  // npm's advice to upgrade would be the last lines of a failure, which are the ones that stderr shows.
  npm_config_update_notifier: 'false',
};

/** Each open log holds descriptors. With fewer than this, no usual limit on them is near. */
const MANY_OPEN_LOGS = 8;

/** A run with fewer commands than this is likely to have no more. */
const SHELLS_BEFORE_A_SPARE = 3;

export interface ShellSetup {
  containment: Containment;
  cwd: string;
  commandEnv: Environment;
  listedEnv: Environment;
  /** Awaited before a command's end is told, since it may have written a credential file and printed it. */
  refreshSecrets(): Promise<void>;
  logLimitBytes: number;
  sandbox?: Pick<Sandbox, 'enclose'>;
  readOnly?: { open(): Promise<ReadOnlySandbox | undefined> };
  /** The log cannot be written, which ends the run. */
  onFailure(error: unknown): void;
}

export interface CommandSetup extends Omit<OutputWatcher, 'onFailure'> {
  command: string;
  log: string;
  isListed: boolean;
  readOnly?: ReadOnlyTerms;
}

export interface CommandEnd extends Exit {
  /** Known only for exit 1. */
  lastCommand: LastCommand | undefined;
  /** How the shell's own error messages start. */
  errorPrefix: string;
  /** The hosts that a sandbox kept it from. */
  refusedHosts: string[];
  /** The files that it saw without their credentials, from the working folder. */
  redacted: string[];
}

export interface RunningCommand {
  pid: number | undefined;
  output: OutputLog;
  /** When the shell has ended and its output is in the log. Children that it left may write more. */
  ended: Promise<CommandEnd>;
  stop(): Promise<void>;
}

interface Launched {
  shell: OpenShell;
  enclosure: Enclosure | undefined;
}

/** Runs each command in a fresh shell, with no terminal, an empty stdin, and stdout and stderr together in a log. */
export class ShellRunner {
  readonly #setup: ShellSetup;
  readonly #pipes: Pipes;
  #spare: { isListed: boolean; ready: Promise<SpareShell | undefined> } | undefined;
  #shellCount = 0;
  readonly #openLogs = new Set<OutputLog>();
  #isClosed = false;
  #hasRunWriter = false;

  constructor(setup: ShellSetup) {
    this.#setup = setup;
    this.#pipes = new Pipes(setup.containment);
  }

  /** Does ahead of time what the first command would wait for. */
  prepare(): Promise<void> {
    return this.#pipes.prepare();
  }

  async start({ command, log, isListed, readOnly, ...watcher }: CommandSetup): Promise<RunningCommand> {
    const { logLimitBytes, onFailure } = this.#setup;
    if (this.#openLogs.size >= MANY_OPEN_LOGS) checkSpareDescriptors();
    this.#hasRunWriter ||= !isListed && !readOnly;
    // First, since a command that has no log must not run.
    const descriptor = fs.openSync(log, 'a', 0o600);
    const { shell, enclosure } = await this.#launch({ command, isListed, readOnly }).catch((error) => {
      fs.closeSync(descriptor);
      throw error;
    });
    const { child, exited, stop, script } = shell;
    const output = new OutputLog(shell.output ?? (child.stdout as Readable), descriptor, logLimitBytes, {
      ...watcher,
      onFailure,
    });
    this.#openLogs.add(output);
    void output.closed.then(() => this.#openLogs.delete(output));
    const ended = finish(exited, script, output)
      .finally(this.#setup.refreshSecrets)
      .then((end) => ({
        ...end,
        refusedHosts: enclosure?.leave() ?? [],
        redacted: enclosure?.redacted?.map((file) => path.relative(this.#setup.cwd, file)) ?? [],
      }));
    // A sandbox is laid out as each command starts, so it has no spare.
    // Not at once, since the fork would hold up the request that tells the model of this command.
    if (!enclosure) void exited.then(() => setImmediate(() => this.#keepSpare(isListed)));
    return { pid: child.pid, output, ended, stop };
  }

  /** Kills the spare shell, which has nothing to clean up, so that the last sweep need not wait for it. */
  close(): void {
    this.#isClosed = true;
    void this.#spare?.ready.then((spare) => spare?.discard());
    this.#spare = undefined;
  }

  /** Lets go of the logs that a process which could not be ended still holds open. */
  closeLogs(): void {
    for (const log of this.#openLogs) log.close();
  }

  async #launch(setup: Pick<CommandSetup, 'command' | 'isListed' | 'readOnly'>): Promise<Launched> {
    const { command, isListed, readOnly } = setup;
    const enclosure = readOnly ? await this.#encloseReadOnly(readOnly) : this.#setup.sandbox?.enclose();
    const spare = enclosure ? undefined : await this.#useSpare(command, isListed);
    return { shell: spare ?? (await this.#open(isListed, command, enclosure)), enclosure };
  }

  async #encloseReadOnly({ isAudit }: ReadOnlyTerms): Promise<Enclosure> {
    const sandbox = await this.#setup.readOnly?.open();
    if (!sandbox) throw new Error('there is no read-only sandbox');
    return sandbox.enclose(isAudit, this.#hasRunWriter);
  }

  async #useSpare(command: string, isListed: boolean): Promise<OpenShell | undefined> {
    if (this.#spare?.isListed !== isListed) return undefined;
    const { ready } = this.#spare;
    this.#spare = undefined;
    const spare = await ready;
    const shell = spare?.give(command);
    if (!shell) spare?.discard();
    return shell;
  }

  #keepSpare(isListed: boolean): void {
    if (this.#spare || this.#isClosed || this.#shellCount < SHELLS_BEFORE_A_SPARE) return;
    // The next command will meet the same fault, and report it.
    this.#spare = { isListed, ready: this.#openSpare(isListed).catch(() => undefined) };
  }

  async #openSpare(isListed: boolean): Promise<SpareShell | undefined> {
    const gate = await this.#pipes.open();
    if (!gate) return undefined;
    try {
      return new SpareShell(await this.#open(isListed, gate), gate, this.#setup.cwd);
    } catch (error) {
      closePipe(gate);
      throw error;
    }
  }

  /** Starts a shell that runs a command, or that waits at a gate for one. */
  async #open(isListed: boolean, work: string | Pipe, enclosure?: Enclosure): Promise<OpenShell> {
    const { containment, cwd, listedEnv, commandEnv } = this.#setup;
    await containment.prepare();
    const output = await this.#pipes.open();
    const script = new Script(path.join(containment.scratch, `command-${++this.#shellCount}.sh`));
    const argvFor = (enter: string): string[] => {
      script.begin(enter, containment.shell.isBash, typeof work === 'string' ? undefined : waitAt(work));
      if (typeof work === 'string') script.add(work);
      return [containment.shell.path, script.file];
    };
    const options: SpawnOptions = {
      cwd,
      env: { ...(isListed ? listedEnv : commandEnv), ...enclosure?.env, ...UNATTENDED },
      stdio: [script.descriptor, output?.writer ?? 'pipe', output?.writer ?? 'ignore'],
    };
    try {
      const started = enclosure
        ? containment.spawn(enclosure.wrap(argvFor(':'), script.file), options)
        : containment.spawnShell(argvFor, options);
      return { ...(await started), script, output };
    } catch (error) {
      script.remove();
      if (output) fs.closeSync(output.reader);
      throw error;
    } finally {
      if (output) fs.closeSync(output.writer);
    }
  }
}

async function finish(
  exited: Promise<Exit>,
  script: Script,
  output: OutputLog,
): Promise<Omit<CommandEnd, 'refusedHosts' | 'redacted'>> {
  const exit = await exited;
  const lastCommand = exit.code === 1 ? script.lastCommand() : undefined;
  script.remove();
  await output.drain();
  return { ...exit, lastCommand, errorPrefix: `${script.file}: ` };
}
