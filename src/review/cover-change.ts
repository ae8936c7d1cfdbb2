// Sees to it that the diff of every file is read by some agent, and records which.
import path from 'node:path';
import pLimit from 'p-limit';
import type { Agent } from '../agent/agent.ts';
import type { Capability, RunContext } from '../agent/capability.ts';
import { CHARACTERS_PER_TOKEN } from '../agent/conversation.ts';
import { type ReviewedChange, SHARE_CALL } from '../core/coverage.ts';
import type { Event } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import { runHelper } from '../helpers/helper-work.ts';
import { decodeText } from '../text/decode.ts';
import { plural } from '../text/units.ts';
import { afterHelpers, helperJob, wholeChange } from './prompts.ts';
import { describeFile, divide, numberLines, type Piece } from './shares.ts';

/** About 2,000 lines. A model that is given more at once reads it less well. */
const LARGEST_SHARE = 100_000;
/** The rest of the window is for the code around the diff. */
const SHARE_OF_WINDOW = 0.3;
/** A share that failed, perhaps for its size, is tried once more in this many parts. */
const PARTS_ON_RETRY = 3;
/** With this many failures and no success, the fault is not in the shares. */
const HOPELESS = 3;

export interface FoundChange extends ReviewedChange {
  root: string;
  /** The messages of its commits. */
  log: string;
  /** Git's patch for each file. */
  patches: Buffer[];
}

class Coverage {
  readonly #context: RunContext;
  readonly #change: ReviewedChange;
  readonly #log: string;
  /** For each file, how many characters of its diff are still unread. */
  readonly #unread = new Map<number, number>();
  #hasRead = false;

  constructor(context: RunContext, change: ReviewedChange, log: string, pieces: Piece[]) {
    this.#context = context;
    this.#change = change;
    this.#log = log;
    for (const { index, text } of pieces) this.#unread.set(index, text.length);
  }

  markRead(agent: AgentId, share: Piece[]): void {
    for (const { index, text } of share) this.#unread.set(index, (this.#unread.get(index) ?? 0) - text.length);
    const files = [...new Set(share.map(({ index }) => index))].filter((index) => this.#unread.get(index) === 0);
    this.#hasRead = true;
    this.#context.emit({ type: 'change_read', agent, files });
  }

  /** Has helpers review the shares, and gives those that they failed on. */
  async delegate(shares: Piece[][]): Promise<Piece[][]> {
    const { settings, signal, emit, checkLimits } = this.#context;
    const failed: Piece[][] = [];
    emit({ type: 'note', level: 'info', text: `Dividing the change among ${plural(shares.length, 'helper')}.` });
    await pLimit(settings.maxHelpers).map(shares, async (share) => {
      if (signal.aborted || checkLimits(0) || (!this.#hasRead && failed.length >= HOPELESS)) return;
      if (!(await this.#review(share))) failed.push(share);
    });
    signal.throwIfAborted();
    return failed;
  }

  /** The diff is in the helper's prompt, which is never cut. */
  async #review(share: Piece[]): Promise<boolean> {
    const { tasks, run } = this.#context;
    const first = this.#change.files[share[0]?.index ?? 0]?.file;
    const title = `review ${first}${share.length > 1 ? ` and ${share.length - 1} more` : ''}`;
    const prompt = helperJob(run, run.change ?? this.#change, this.#log, share);
    const task = tasks.start(
      { kind: 'helper', title, owner: 'main', call_id: SHARE_CALL, state: 'running', started_as: 'background' },
      (self) => runHelper(self, prompt, this.#context),
    );
    await task.ended;
    if (task.record.state === 'done') this.markRead(task.id, share);
    return task.record.state === 'done';
  }
}

async function toPieces({ files }: ReviewedChange, patches: Buffer[], { mask }: RunContext): Promise<Piece[]> {
  const pieces: Piece[] = [];
  for (const [index, file] of files.entries()) {
    if (file.left_out) continue;
    // It is masked whole, since a cut could split a secret.
    const text = mask.hide(numberLines(await decodeText(patches[index] as Buffer)));
    pieces.push({ index, heading: describeFile(file), text });
  }
  return pieces;
}

export function coverChange({ root, log, patches, ...found }: FoundChange, context: RunContext): Capability {
  const { run, emit, model, mayRead } = context;
  const size = Math.min(
    LARGEST_SHARE,
    Math.ceil((model.contextWindow ?? Infinity) * CHARACTERS_PER_TOKEN * SHARE_OF_WINDOW),
  );
  let onMainEvent: ((event: Event) => void) | undefined;
  /** Set where the main agent's diff was cut before it had seen it. */
  let recover: (() => Promise<string>) | undefined;

  async function begin(main: Agent): Promise<boolean> {
    const isDenied = (names: (string | undefined)[]): boolean =>
      names.some((name) => name && !mayRead(path.join(root, name)));
    const files = found.files.map((each) =>
      isDenied([each.file, each.old_file]) ? { ...each, left_out: 'denied by a rule' } : each,
    );
    const change = { ...found, files };
    emit({ type: 'change_found', change });
    if (files.length === 0) {
      emit({ type: 'answer', text: `There is no change against ${change.base_name}.` });
      return false;
    }
    await context.refreshSecrets();
    const pieces = await toPieces(change, patches.splice(0), context);
    const coverage = new Coverage(context, change, log, pieces);
    const shares = divide(pieces, size);
    const retry = async (failed: Piece[][]): Promise<string> => {
      if (failed.length > 0) await coverage.delegate(divide(failed.flat(), Math.ceil(size / PARTS_ON_RETRY)));
      return afterHelpers(run, run.change ?? change, log);
    };
    if (shares.length > 1) {
      main.tell('input', await retry(await coverage.delegate(shares)));
      return true;
    }
    main.tell('input', wholeChange(change, log, pieces));
    onMainEvent = ({ type }): void => {
      if (type !== 'reply' && type !== 'compacted') return;
      onMainEvent = undefined;
      if (type === 'reply') coverage.markRead('main', pieces);
      else recover = (): Promise<string> => retry(shares);
    };
    return true;
  }

  return {
    begin,
    onEvent: (event): void => {
      if ('agent' in event && event.agent === 'main') onMainEvent?.(event);
    },
    async review(): Promise<string | undefined> {
      const work = recover;
      recover = undefined;
      return work?.();
    },
  };
}
