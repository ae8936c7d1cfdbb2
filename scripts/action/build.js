// Builds the Action in a folder of its own, away from the job's checkout, settings and secrets. It runs before anything
// is installed, so it may use only Node itself. Its argument lists where a Node may be, and it prints the entry's path.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const SOURCES = ['package.json', 'package-lock.json', 'tsconfig.json', 'bin', 'scripts', 'src'];
/** Half of the download, and none of the bundle. */
const ONLY_FOR_CHECKS = /^(@biomejs\/|@types\/|@octokit\/|(typescript|vitest|fast-check|graphql)$)/;
/** Enough to reach the registry. */
const PASSED_ON =
  /^(PATH|HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|COMSPEC|TE?MP|TMPDIR|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|NPM_CONFIG_(REGISTRY|CACHE|CAFILE)|RUNNER_TRACKING_ID)$/i;
const INSTALL = ['ci', '--include=dev', '--include=optional', '--ignore-scripts', '--prefer-offline'];
const QUIETLY = ['--no-audit', '--no-fund', '--no-update-notifier', '--no-engine-strict', '--loglevel=error'];
const LONGEST_STEP_MS = 300_000;

const root = path.join(import.meta.dirname, '../..');
const cancel = new AbortController();
process.on('SIGTERM', () => cancel.abort());
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

function listFiles(name) {
  if (!fs.statSync(path.join(root, name)).isDirectory()) return [name];
  const names = fs.readdirSync(path.join(root, name)).sort();
  return names.flatMap((each) => listFiles(path.join(name, each)));
}

/** An npm that lies beside some Node. Before version 7 it cannot read the lock file. */
function findNpm() {
  const nodes = [process.execPath, ...process.argv[2].split('\n')].filter((node) => fs.existsSync(node));
  const folders = [
    ...nodes.map((node) => path.dirname(fs.realpathSync(node))),
    ...process.env.PATH.split(path.delimiter),
  ];
  const npm = folders
    .filter(path.isAbsolute)
    .flatMap((folder) =>
      ['../lib/node_modules', 'node_modules', '../share/nodejs'].map((at) => path.join(folder, at, 'npm')),
    )
    .find((at) => fs.existsSync(at) && Number.parseInt(readJson(path.join(at, 'package.json')).version, 10) >= 7);
  if (npm) return path.join(npm, 'bin/npm-cli.js');
  throw new Error('There is no npm of version 7 or later. Add actions/setup-node before this step.');
}

async function runNode(what, args, cwd) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
  const limits = { signal: cancel.signal, timeout: LONGEST_STEP_MS, killSignal: 'SIGKILL' };
  const [code, signal] = await once(
    spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 2, 2], ...limits }),
    'exit',
  );
  if (code !== 0) throw new Error(`${what} failed with ${signal ?? `exit code ${code}`}.`);
}

async function build(folder) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of SOURCES) fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  const manifest = readJson(path.join(folder, 'package.json'));
  const needed = Object.entries(manifest.devDependencies).filter(([name]) => !ONLY_FOR_CHECKS.test(name));
  const slim = { ...manifest, devDependencies: Object.fromEntries(needed) };
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(slim));
  await runNode('Installing the libraries', [findNpm(), ...INSTALL, ...QUIETLY], folder);
  await runNode('Bundling', ['scripts/build.js'], folder);
}

try {
  // Named by its sources, so that a second use in one job finds it and another version of the Action does not.
  const hash = createHash('sha256');
  for (const file of SOURCES.flatMap(listFiles)) hash.update(file).update(fs.readFileSync(path.join(root, file)));
  const folder = path.join(
    process.env.RUNNER_TEMP || os.tmpdir(),
    `boldcreate-build-${hash.digest('hex').slice(0, 16)}`,
  );
  const ready = path.join(folder, 'ready');
  if (!fs.existsSync(ready)) await build(folder);
  fs.writeFileSync(ready, '');
  process.stdout.write(`${path.join(folder, 'dist/action.cjs')}\n`);
} catch (error) {
  process.stderr.write(`${error.message}\n`);
  process.exitCode = 1;
}
