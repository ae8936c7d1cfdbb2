// Runs one program against a scripted model, in a scratch home and repository, under GNU time.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { startScriptedModel } from '../test/support/scripted-model.ts';

export const KEY = 'sk-bench-31d7a9c2e5b84f60';
export const BIN = path.join(import.meta.dirname, '../bin/boldcreate.js');

export function makeScratch() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'boldcreate-bench-'));
  const scratch = { root, home: `${root}/home`, cwd: `${root}/repo` };
  fs.mkdirSync(scratch.home);
  execFileSync('git', ['init', '-q', scratch.cwd]);
  return { ...scratch, remove: () => fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 }) };
}

/** A launcher for BoldCreate itself. */
export const boldcreate =
  (args = ['-p', 'do the job', '--mode', 'auto'], env = {}) =>
  (url) => ({ argv: [BIN, ...args], env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: url, ...env } });

/** `launch(url, home)` gives `argv` and `env`. `during(pid, requests)` runs beside the program. */
export async function measure(scratch, launch, script, during) {
  const forgetful = (request) => {
    // Thousands of whole requests would fill the benchmark's own memory.
    Object.assign(model.requests.at(-20) ?? {}, { body: undefined, raw: undefined, results: [] });
    return script(request);
  };
  const model = await startScriptedModel(Object.assign(forgetful, { isOnItsOwn: script.isOnItsOwn }));
  const { argv, env } = launch(model.url, scratch.home);
  const report = `${scratch.root}/time.txt`;
  const startedAt = performance.now();
  const timer = spawn('/usr/bin/time', ['-o', report, '-f', '%U %S %M', ...argv], {
    cwd: scratch.cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { PATH: process.env.PATH, HOME: scratch.home, SHELL: '/bin/bash', LANG: 'C.UTF-8', CI: 'true', ...env },
  });
  const pid = () => Number(fs.readFileSync(`/proc/${timer.pid}/task/${timer.pid}/children`, 'utf8'));
  const exited = once(timer, 'exit').then(([code]) => ({ code, endedAt: performance.now() }));
  const [{ code, endedAt }, stdout, stderr] = await Promise.all([
    exited,
    text(timer.stdout),
    text(timer.stderr),
    during?.(pid, model.requests),
  ]);
  model.close();
  const [user, system, kilobytes] = fs.readFileSync(report, 'utf8').trim().split('\n').at(-1).split(' ').map(Number);
  const figures = { wallMs: endedAt - startedAt, cpuMs: (user + system) * 1000, peakMb: kilobytes / 1024 };
  return { code, stdout, stderr, endedAt, requests: model.requests, ...figures };
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
