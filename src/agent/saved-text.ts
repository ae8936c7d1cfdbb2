import fs from 'node:fs';
import path from 'node:path';
import { canReadFiles } from './cut-input.ts';
import type { AgentSetup, Engine } from './engine.ts';

/** Writes a text that leaves an agent's history to a new file. Undefined where the agent could not read it back. */
export type SaveText = (text: string) => string | undefined;

export function createSaver({ workspace }: Engine, { tools }: AgentSetup): SaveText {
  const folder = path.join(workspace, 'cleared');
  let count: number | undefined;
  return (text) => {
    if (!canReadFiles(tools)) return undefined;
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Other agents save here too, but not between the calls of one step.
    count ??= fs.readdirSync(folder).length;
    const file = path.join(folder, `${++count}.txt`);
    fs.writeFileSync(file, text, { mode: 0o600 });
    return file;
  };
}
