import { spawn as start } from 'node:child_process';
import { once } from 'node:events';
import { createGit } from '../../src/git/git.ts';

/** Starts a program directly, for tests of parts that take a `Spawn`. The containment has tests of its own. */
export async function spawn([program, ...args], options) {
  const child = start(program, args, options);
  const exited = once(child, 'exit').then(([code, signal]) => ({ code, signal }));
  return { child, exited, stop: async () => void child.kill() };
}

export const gitIn = ({ cleanEnv }) => createGit(cleanEnv, spawn);
