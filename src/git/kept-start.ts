// What a later process needs to compare against a snapshot: its settings, its index, and the objects that only it has.
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { quote, type Shadow } from './shadow.ts';
import type { Start } from './starting-index.ts';

const SETTINGS = ['config', 'HEAD', 'global-excludes', 'global-attributes', 'info'];
const RECORD = 'start.json';
const isIndex = (name: string): boolean => /^(index$|sharedindex\.)/.test(name);

interface Kept {
  root: string;
  store: string;
  start: Start;
}

function copySettings(from: string, to: string): void {
  for (const name of SETTINGS) fs.cpSync(path.join(from, name), path.join(to, name), { recursive: true });
}

/** Git trusts an entry only if its file is older than the index, so a converted index keeps its time. */
async function convertIndex(from: string, to: string, convert: (bytes: Buffer) => Promise<Buffer>): Promise<void> {
  for (const name of fs.readdirSync(from).filter(isIndex)) {
    const [source, target] = [path.join(from, name), path.join(to, name)];
    const { atime, mtimeMs } = fs.statSync(source);
    fs.writeFileSync(target, await convert(fs.readFileSync(source)));
    fs.utimesSync(target, atime, Math.floor(mtimeMs) / 1000);
  }
}

export async function keepStart({ root, folder: store }: Shadow, start: Start, keepIn: string): Promise<void> {
  fs.rmSync(keepIn, { recursive: true, force: true });
  fs.mkdirSync(keepIn, { recursive: true, mode: 0o700 });
  copySettings(store, keepIn);
  await convertIndex(store, keepIn, (bytes) => promisify(zlib.gzip)(bytes, { level: 1 }));
  // Objects that are written from now on go with the store.
  fs.renameSync(path.join(store, 'objects'), path.join(keepIn, 'objects'));
  fs.mkdirSync(path.join(store, 'objects/info'), { recursive: true });
  fs.writeFileSync(path.join(store, 'objects/info/alternates'), `${quote(path.join(keepIn, 'objects'))}\n`);
  // The record comes last and whole, so a kill leaves all of the state or none.
  const record = path.join(keepIn, RECORD);
  fs.writeFileSync(`${record}.new`, JSON.stringify({ root, store, start } satisfies Kept));
  fs.renameSync(`${record}.new`, record);
}

/** Turns a new shadow into the one that was kept. Undefined if none was kept for this repository. */
export async function restoreStart(shadow: Shadow, keepIn: string): Promise<Start | undefined> {
  const record = path.join(keepIn, RECORD);
  const kept: Kept | undefined = fs.existsSync(record) ? JSON.parse(fs.readFileSync(record, 'utf8')) : undefined;
  if (kept?.root !== shadow.root) return undefined;
  copySettings(keepIn, shadow.folder);
  // The settings name files of the store, which may have moved.
  const config = path.join(shadow.folder, 'config');
  const opening = (folder: string): string => quote(folder).slice(0, -1);
  fs.writeFileSync(config, fs.readFileSync(config, 'utf8').split(opening(kept.store)).join(opening(shadow.folder)));
  fs.rmSync(path.join(shadow.folder, 'index'), { force: true });
  await convertIndex(keepIn, shadow.folder, promisify(zlib.gunzip));
  shadow.borrowObjects(path.join(keepIn, 'objects'));
  return kept.start;
}
