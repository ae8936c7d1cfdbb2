import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type AskGit, findInFiles, findInPaths } from '../git/committed-text.ts';
import { createGit } from '../git/git.ts';
import { Containment } from '../processes/containment.ts';
import type { Environment } from '../settings/settings.ts';

const PATIENCE_MS = 2000;

/** Those of `values` that the repository has committed. Secrets are sought before a run has processes, so it brings its own. */
export async function findCommittedValues(root: string, env: Environment, values: string[]): Promise<Set<string>> {
  const containment = new Containment(env, fs.mkdtempSync(path.join(os.tmpdir(), 'boldcreate-secrets-')));
  try {
    const [git, signal] = [createGit(env, containment.spawn), AbortSignal.timeout(PATIENCE_MS)];
    const ask: AskGit = (args, options) => git(args, { ...options, cwd: root, signal });
    const searches = await Promise.allSettled([findInFiles(ask, values, 'HEAD'), findInPaths(ask, values)]);
    return new Set(searches.flatMap((search) => (search.status === 'fulfilled' ? search.value : [])));
  } finally {
    await containment.close();
    fs.rmSync(containment.scratch, { recursive: true, force: true });
  }
}
