import { once } from 'node:events';
import { createServer } from 'node:net';
import type { Release } from './cleanup.ts';

/**
 * Holds a socket name outside the file system, which Linux frees when this process ends in any way. It rejects with
 * EADDRINUSE where the name is held.
 */
export async function holdName(name: string): Promise<Release> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(`\0boldcreate-${name}`), 'listening');
  return () => server.close();
}
