import type undici from 'undici';

export type Undici = typeof undici;

/**
 * The first undici in a process sets the dispatcher of the global `fetch`. That must be Node's own, since a program
 * that uses the library did not ask for ours. To name `Response` loads it.
 */
export async function loadUndici(): Promise<Undici> {
  Reflect.get(globalThis, 'Response');
  return (await import('undici')).default;
}
