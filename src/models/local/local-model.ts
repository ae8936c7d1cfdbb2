// --model local. Its `reply` makes a single try, and rejects with a `TransientError` if the engine stalls.
import fs from 'node:fs';
import path from 'node:path';
import { ModelError } from '../../core/errors.ts';
import type { Model, ModelRequest } from '../../core/model.ts';
import type { Reply } from '../../core/reply.ts';
import { waitFor } from '../../core/time.ts';
import { MODEL_KEY_VARIABLES } from '../../settings/model-keys.ts';
import type { Environment, Settings } from '../../settings/settings.ts';
import { formatDuration } from '../../text/units.ts';
import type { ModelDeps } from '../deps.ts';
import { TransientError } from '../faults.ts';
import type { Answer } from '../protocols/wire.ts';
import { watchProgress } from '../watch-progress.ts';
import { type Engine, startEngine } from './engine-process.ts';
import { engineFolder, installEngine } from './install.ts';
import type { EngineSetup, FromEngine } from './messages.ts';
import { DEFAULT_WEIGHTS, locateWeights } from './weights.ts';

const BAR_STEPS = 20;

export class LocalModel implements Model {
  readonly name: string;
  readonly hasPrice = false;
  readonly takesImages = false;
  contextWindow: number | undefined;
  readonly #setup: EngineSetup;
  readonly #env: Environment;
  readonly #deps: ModelDeps;
  readonly #stallMs: number;
  /** One for each open question. All hear everything: while one question is worked on, the others are not stalled. */
  readonly #listeners = new Map<number, (message: FromEngine | Error) => void>();
  #engine: Promise<Engine> | undefined;
  #lastId = 0;
  #barSteps = -1;

  /** Nothing is installed, downloaded or started before the first question. */
  constructor(id: string, settings: Settings, deps: ModelDeps) {
    this.name = `local/${id || DEFAULT_WEIGHTS}`;
    this.contextWindow = settings.contextWindow;
    this.#deps = deps;
    this.#stallMs = settings.streamTimeout;
    this.#env = { ...settings.env };
    for (const name of MODEL_KEY_VARIABLES) delete this.#env[name];
    this.#setup = {
      engineFolder: engineFolder(settings.home),
      weightsFolder: path.join(settings.home, 'local', 'weights'),
      weights: locateWeights(id, settings),
      contextWindow: settings.contextWindow,
      thinks: settings.effort !== 'low',
    };
  }

  async reply(request: ModelRequest): Promise<Reply> {
    this.#engine ??= this.#start();
    const starting = this.#engine;
    await waitFor(starting, Infinity, request.signal);
    request.signal.throwIfAborted();
    const answer = await this.#ask(await starting, request);
    return { model: this.name, protocol: 'chat', ...answer, cost_usd: null };
  }

  async #ask(engine: Engine, { system, tools, history, signal, onText }: ModelRequest): Promise<Answer> {
    signal.throwIfAborted();
    const id = ++this.#lastId;
    const watch = watchProgress(this.#stallMs, () =>
      engine.stop(new TransientError(`the engine stalled for ${formatDuration(this.#stallMs)}`)),
    );
    let text = '';
    const answer = new Promise<Answer>((resolve, reject) => {
      this.#listeners.set(id, (message) => {
        watch.progress();
        if (message instanceof Error) return reject(message);
        if (!('id' in message) || message.id !== id) return;
        if (message.type === 'answer') return resolve(message.answer);
        if (message.type === 'failure') return reject(this.#errorFor(message));
        text += message.piece;
        onText?.(text);
      });
    });
    engine.send({ type: 'ask', id, question: { system, tools, history } });
    if ((await waitFor(answer, Infinity, signal)) === 'aborted') engine.send({ type: 'cancel', id });
    watch.stop();
    this.#listeners.delete(id);
    signal.throwIfAborted();
    return answer;
  }

  #errorFor({ reason, isTooLong }: Extract<FromEngine, { type: 'failure' }>): ModelError {
    return new ModelError(`${this.name} failed: ${reason}.`, isTooLong ? 'shrink' : undefined);
  }

  /** After a failure, whoever asks next starts afresh. */
  async #start(): Promise<Engine> {
    const { note, spawn } = this.#deps;
    const folder = this.#setup.engineFolder;
    try {
      if (!fs.existsSync(folder)) {
        note('info', `Installing the local engine (llama.cpp) in ${folder}. This happens once.`);
        await installEngine(folder, this.#env, spawn);
      }
      const engine = await startEngine(this.#setup, this.#env, spawn, (message) => this.#receive(message));
      void engine.ended.then((cause) => this.#receive(cause));
      return engine;
    } catch (error) {
      this.#engine = undefined;
      throw error;
    }
  }

  /** An error is the cause of the engine's end. */
  #receive(message: FromEngine | Error): void {
    if (message instanceof Error) this.#engine = undefined;
    else if (message.type === 'ready') this.contextWindow = message.contextWindow;
    else if (message.type === 'download') this.#showProgress(message.done, message.total);
    for (const listener of this.#listeners.values()) listener(message);
  }

  /** A line for each step, which reads as well in a log as on a terminal. */
  #showProgress(done: number, total: number): void {
    const steps = Math.min(BAR_STEPS, Math.floor((done / total) * BAR_STEPS));
    if (!(steps > this.#barSteps)) return;
    this.#barSteps = steps;
    const bar = '#'.repeat(steps).padEnd(BAR_STEPS, '.');
    const share = `${(steps * 100) / BAR_STEPS}% of ${Math.round(total / 1e6)} MB`;
    this.#deps.note('info', `Downloading the model [${bar}] ${share}`);
  }
}
