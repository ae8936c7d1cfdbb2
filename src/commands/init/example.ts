import fs from 'node:fs';
import { ownFile } from '../../processes/own-command.ts';
import { escapeRegExp } from '../../text/mask.ts';

export const JOBS = ['audit', 'review', 'fix'] as const;
export type Job = (typeof JOBS)[number];

/** Texts of an example, each with what is to stand in its place. */
export type Changes = Record<string, string>;

/** A file of examples/, changed in one pass, so that nothing of the user's is taken for a placeholder. */
export function fillExample(name: string, changes: Changes): string {
  const text = fs.readFileSync(ownFile(`examples/${name}`), 'utf8').replaceAll('\r\n', '\n');
  const absent = Object.keys(changes).find((old) => !text.includes(old));
  if (absent) throw new Error(`examples/${name} no longer has ${JSON.stringify(absent)}.`);
  const pattern = new RegExp(Object.keys(changes).map(escapeRegExp).join('|'), 'g');
  return text.replace(/^# Replace OWNER.*\n/m, '').replace(pattern, (old) => changes[old] ?? old);
}
