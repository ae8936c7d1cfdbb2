/**
 * A version 4 UUID. A run's ID must be unique but need not be secret, and Node's crypto module would add a twentieth
 * to the time and memory of a short run.
 */
export function createRunId(): string {
  const digit = (kind: string): string =>
    Math.floor(kind === 'x' ? Math.random() * 16 : 8 + Math.random() * 4).toString(16);
  return 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, digit);
}
