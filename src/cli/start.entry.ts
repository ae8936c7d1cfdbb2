// Sets V8 up, and loads the command's bundle and its chunks through the code cache.
import path from 'node:path';
import { CodeCache } from './code-cache.ts';
import { keepFootprintSmall, withUsualFlags } from './footprint.ts';

// The global `performance` would load it later, under flags that are slow for that.
require('node:perf_hooks');
keepFootprintSmall();

const dist = import.meta.dirname;
const cache = new CodeCache(path.dirname(dist));
const modules = new Map<string, { exports: unknown }>();

/** A script of node:vm has no `import()` of its own. */
const importModule = (name: string): Promise<unknown> => import(name);

function loadFromNode(name: string): unknown {
  const module = modules.get(name) ?? { exports: withUsualFlags(() => require(name)) };
  modules.set(name, module);
  return module.exports;
}

function load(file: string): unknown {
  const known = modules.get(file);
  if (known) return known.exports;
  const folder = path.dirname(file);
  const requireHere = (name: string): unknown =>
    name.startsWith('.') ? load(path.join(folder, name)) : loadFromNode(name);
  const module = { exports: {} };
  modules.set(file, module);
  try {
    cache.compile(file).runInThisContext()(module.exports, requireHere, module, file, folder, importModule);
  } catch (error) {
    modules.delete(file);
    throw error;
  }
  return module.exports;
}

process.once('exit', cache.store);
load(path.join(dist, 'cli.cjs'));
