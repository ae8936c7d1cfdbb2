// The process that holds the local model. It answers one question at a time, and ends when its stdin does.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { endingOf, messageOf } from '../../core/errors.ts';
import { takeLock } from '../../workspace/lock.ts';
import type { Chat, LlamaApi } from './llama-api.ts';
import { answerWith, TooLong } from './llama-chat.ts';
import { type EngineSetup, type FromEngine, fromLine, type Question, type ToEngine, toLine } from './messages.ts';

const USUAL_CONTEXT = 32_768;
const LEAST_CONTEXT = 512;
const METER_MS = 200;

const setup: EngineSetup = JSON.parse(process.argv[2] ?? '');
const pending = new Map<number, AbortController>();

function send(message: FromEngine): void {
  process.stdout.write(toLine(message));
}

async function isOursToDownload(): Promise<boolean> {
  try {
    await takeLock({ home: setup.weightsFolder, env: process.env }, setup.weights);
    return true;
  } catch (error) {
    if (endingOf(error).status === 'locked') return false;
    throw error;
  }
}

/** Of the runs that want the same weights, one downloads them and the others wait for the file. */
async function fetchWeights({ resolveModelFile }: LlamaApi): Promise<string> {
  const place = { directory: setup.weightsFolder, cli: false } as const;
  for (;;) {
    const file = await resolveModelFile(setup.weights, { ...place, download: false }).catch(() => undefined);
    if (file) return file;
    fs.mkdirSync(setup.weightsFolder, { recursive: true });
    if (await isOursToDownload()) break;
    // The run that downloads has a stream timeout of its own.
    send({ type: 'busy' });
    await pause(1000);
  }
  return resolveModelFile(setup.weights, {
    ...place,
    onProgress: ({ downloadedSize, totalSize }) => send({ type: 'download', done: downloadedSize, total: totalSize }),
  }).catch((error) => {
    throw new Error(
      `cannot download ${setup.weights} (${messageOf(error)}). Check the name, the network and HF_TOKEN.`,
    );
  });
}

function watchMeter({ sequence: { tokenMeter } }: Chat): void {
  let last = 0;
  setInterval(() => {
    const used = tokenMeter.usedInputTokens + tokenMeter.usedOutputTokens;
    if (used > last) send({ type: 'busy' });
    last = used;
  }, METER_MS);
}

async function load(): Promise<Chat> {
  const library = createRequire(path.join(setup.engineFolder, 'package.json')).resolve('node-llama-cpp');
  const api: LlamaApi = await import(pathToFileURL(library).href);
  const modelPath = await fetchWeights(api);
  // Left to itself it takes four threads or more, which is many times slower on fewer cores.
  const maxThreads = os.availableParallelism();
  const llama = await api.getLlama({ build: 'never', logLevel: 'error', progressLogs: false, maxThreads });
  const model = await llama.loadModel({ modelPath, onLoadProgress: () => send({ type: 'busy' }) });
  const max = setup.contextWindow ?? USUAL_CONTEXT;
  const context = await model.createContext({ contextSize: { min: Math.min(LEAST_CONTEXT, max), max } });
  const chat = new api.LlamaChat({ contextSequence: context.getSequence() });
  watchMeter(chat);
  send({ type: 'ready', contextWindow: chat.sequence.contextSize });
  return chat;
}

async function serve(chat: Chat, id: number, question: Question, signal: AbortSignal): Promise<Chat> {
  const onTextChunk = (piece: string): void => send({ type: 'text', id, piece });
  try {
    signal.throwIfAborted();
    const answer = await answerWith(chat, question, { thinks: setup.thinks, signal, onTextChunk });
    send({ type: 'answer', id, answer });
  } catch (error) {
    send({ type: 'failure', id, reason: messageOf(error), isTooLong: error instanceof TooLong });
  }
  pending.delete(id);
  return chat;
}

let queue = load().catch((error) => {
  fs.writeSync(2, `${messageOf(error)}\n`);
  return process.exit(1);
});
const lines = readline.createInterface(process.stdin).on('close', () => process.exit(0));
lines.on('line', (line) => {
  const message = fromLine<ToEngine>(line);
  if (message?.type === 'cancel') pending.get(message.id)?.abort();
  else if (message) {
    const controller = new AbortController();
    pending.set(message.id, controller);
    queue = queue.then((chat) => serve(chat, message.id, message.question, controller.signal));
  }
});
