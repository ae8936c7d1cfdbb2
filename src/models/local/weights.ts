import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { expandHome } from '../../disk/real-path.ts';
import { describeFileError } from '../../settings/user-files.ts';

/** Trained to call tools, under the Apache 2.0 licence, and 2.7 GB in this file. */
export const DEFAULT_WEIGHTS = 'unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf';

/** OWNER/REPO, OWNER/REPO:QUANT or OWNER/REPO/FILE.gguf. */
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*(:[\w.-]+|(\/[\w.-]+)+\.gguf)?$/i;

function checkGguf(file: string): void {
  const start = Buffer.alloc(4);
  try {
    const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      fs.readSync(descriptor, start);
    } finally {
      fs.closeSync(descriptor);
    }
  } catch (error) {
    throw new UsageError(`Cannot read the model ${file}: ${describeFileError(error)}.`);
  }
  if (start.toString() !== 'GGUF') throw new UsageError(`${file} is not a GGUF model; download or convert it again.`);
}

/** What follows `local/`, as node-llama-cpp takes it: the path of a file, or `hf:` and a name on Hugging Face. */
export function locateWeights(id: string, { cwd, userHome }: { cwd: string; userHome: string }): string {
  if (!id) return `hf:${DEFAULT_WEIGHTS}`;
  // `local/$PWD/m.gguf` and `local$PWD/m.gguf` both mean an absolute path.
  const candidates = [path.resolve(cwd, expandHome(id, userHome)), path.resolve('/', id)] as const;
  const isGguf = /\.gguf$/i.test(id);
  const file = candidates.find((candidate) => fs.existsSync(candidate) && (isGguf || fs.statSync(candidate).isFile()));
  if (!file && HUB_NAME.test(id) && !(isGguf && id.split('/').length === 2)) return `hf:${id}`;
  if (!file && !isGguf) {
    throw new UsageError(`local/${id} is no model. Write local/OWNER/REPO for Hugging Face, or local/PATH.gguf.`);
  }
  checkGguf(file ?? candidates[0]);
  return file ?? candidates[0];
}
