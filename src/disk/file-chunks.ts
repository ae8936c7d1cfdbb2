import fs from 'node:fs';

const CHUNK_BYTES = 64 * 1024;

/** The bytes of a file of any size, in flat memory: each chunk is overwritten by the next. */
export async function* readChunks(file: fs.PathLike, signal?: AbortSignal): AsyncGenerator<Buffer> {
  // Some files that pass for regular, such as /proc/kmsg, would block a read.
  const handle = await fs.promises.open(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (;;) {
      signal?.throwIfAborted();
      const { bytesRead } = await handle.read(buffer, 0, CHUNK_BYTES);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await handle.close();
  }
}

/** The SHA-256 of a file's content. */
export async function hashFile(file: fs.PathLike, signal?: AbortSignal): Promise<string> {
  const hash = (await import('node:crypto')).createHash('sha256');
  for await (const chunk of readChunks(file, signal)) hash.update(chunk);
  return hash.digest('hex');
}
