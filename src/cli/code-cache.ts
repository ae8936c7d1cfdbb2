// Keeps the bytecode of the bundle between runs. Node's own compile cache is taken before a file has run, so it lacks
// all functions that are compiled at their first call, and those cost a quarter of a short run.
import fs from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { codeCacheFolder } from '../disk/code-cache-folder.ts';

interface Compiled {
  script: Script;
  place: string;
  /** Changes with the source file. */
  stamp: string;
}

const HEADER_BYTES = 96;

/** Starts a stored file. V8 itself checks only the length of the source, and may crash on damaged bytecode. */
const headerOf = (stamp: string, code: Buffer): string => `${stamp} ${crc32(code)}`.padEnd(HEADER_BYTES);

/** Undefined where another user owns the folder, or could write to it. */
function openPrivateFolder(): string | undefined {
  const user = process.getuid?.();
  const folder = codeCacheFolder();
  try {
    if (!fs.existsSync(folder)) fs.mkdirSync(folder, { mode: 0o700 });
    const stats = fs.lstatSync(folder);
    const isPrivate = user === undefined || (stats.uid === user && (stats.mode & 0o077) === 0);
    return stats.isDirectory() && isPrivate ? folder : undefined;
  } catch {
    return undefined;
  }
}

function readStored(place: string, stamp: string): Buffer | undefined {
  try {
    const bytes = fs.readFileSync(place);
    const code = bytes.subarray(HEADER_BYTES);
    return bytes.toString('latin1', 0, HEADER_BYTES) === headerOf(stamp, code) ? code : undefined;
  } catch {
    return undefined;
  }
}

function store({ script, place, stamp }: Compiled): void {
  const draft = `${place}.${Math.random().toString(36).slice(2)}`;
  try {
    const code = script.createCachedData();
    fs.writeFileSync(draft, Buffer.concat([Buffer.from(headerOf(stamp, code)), code]), { flag: 'wx' });
    fs.renameSync(draft, place);
  } catch {
    // A full disk only makes the next start slower.
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
}

/** Compiles the files of one installation, each with the bytecode that an earlier run left. */
export class CodeCache {
  readonly #root: string;
  readonly #prefix: string | undefined;
  readonly #compiled: Compiled[] = [];
  #hasMissed = false;

  constructor(root: string) {
    this.#root = root;
    const folder = process.env.NODE_DISABLE_COMPILE_CACHE ? undefined : openPrivateFolder();
    this.#prefix = folder && path.join(folder, `${process.version}-${process.arch}-${fs.statSync(root).ino}-`);
  }

  /** Compiles a CommonJS file into a script that gives its module function. */
  compile(filename: string): Script {
    const { ino, size, mtimeMs, ctimeMs } = fs.statSync(filename);
    const source = `(function(exports,require,module,__filename,__dirname,importModule){${fs.readFileSync(filename, 'utf8')}\n})`;
    if (!this.#prefix) return new Script(source, { filename });
    const place = this.#prefix + filename.slice(this.#root.length + 1).replaceAll(path.sep, '-');
    const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
    const cachedData = readStored(place, stamp);
    const script = new Script(source, { filename, cachedData });
    this.#hasMissed ||= !cachedData || script.cachedDataRejected === true;
    this.#compiled.push({ script, place, stamp });
    return script;
  }

  /** A run that needed a new file has also called new functions in the others, so all are stored again. */
  readonly store = (): void => {
    if (this.#hasMissed) this.#compiled.forEach(store);
  };
}
