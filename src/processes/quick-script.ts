import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { waitFor } from '../core/time.ts';
import type { Environment } from '../settings/settings.ts';
import { findShell } from './find-shell.ts';

/** Ends the script's process group once its stdin closes, as it does however the runner dies. */
const LIFELINE = 'exec 3<&0 </dev/null; { read -r _ <&3; kill -9 0; } >/dev/null &';

export interface QuickScript {
  script: string;
  cwd: string;
  env: Environment;
  timeoutMs: number;
  mostCharacters: number;
  signal: AbortSignal;
}

/**
 * What a short script of the runner's own prints, within its limits. Containment takes longer to set up than a whole
 * short run, so this has only a process group and a lifeline: use it for nothing that a model or a user wrote.
 */
export async function runQuickScript(setup: QuickScript): Promise<string> {
  const { script, cwd, env, timeoutMs, mostCharacters, signal } = setup;
  // A plain sh starts sooner than bash.
  const shell = fs.existsSync('/bin/sh') ? '/bin/sh' : findShell(env).path;
  const child = spawn(shell, ['-c', `${LIFELINE}\n${script}`], {
    cwd,
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  let output = '';
  const ended = new Promise((resolve) => {
    child.on('error', resolve);
    child.stdout?.setEncoding('utf8').on('end', resolve);
    child.stdout?.on('data', (text) => {
      output += text;
      if (output.length > mostCharacters) resolve(undefined);
    });
  });
  await waitFor(ended, timeoutMs, signal);
  child.stdin?.destroy();
  child.stdout?.destroy();
  return output;
}
