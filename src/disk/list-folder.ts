import fs from 'node:fs';
import path from 'node:path';

/** The names in a folder that may be shown, in order. A slash marks each folder among them. */
export function listFolder(folder: string, mayRead: (file: string) => boolean): string[] {
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== '.git' && mayRead(path.join(folder, name)))
    .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
    .sort();
}
