import os from 'node:os';
import path from 'node:path';

/** Where the command keeps its bytecode. What lies there is run as code, so a sandbox must never let it be written. */
export const codeCacheFolder = (): string => path.join(os.tmpdir(), `boldcreate-code-${process.getuid?.() ?? 'cache'}`);
