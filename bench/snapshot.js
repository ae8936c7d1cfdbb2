// What --protect and --patch together add to a run in a large repository, against one `git status`.
// Usage: node bench/snapshot.js [FILES] [ROUNDS]. Exits 1 if a ratio is over the goal.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { build } from 'rolldown';

const GOAL = 3;
const [files = 100_000, rounds = 9] = process.argv.slice(2).map(Number);
const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'boldcreate-bench-')));
const [cwd, home] = [path.join(root, 'repo'), path.join(root, 'home')];
const git = (args, input) => execFileSync('git', args, { cwd, input, env: { PATH: process.env.PATH, HOME: home } });
const nameOf = (number) =>
  `${number % 10 ? 'src' : 'test'}/${Math.floor(number / 2000)}/${Math.floor(number / 50)}/${number}.js`;
const median = (times) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];

async function makeRepository() {
  fs.mkdirSync(cwd);
  git(['init', '-q', '-b', 'main']);
  const entries = Array.from({ length: files }, (_, at) => `M 644 inline ${nameOf(at)}\ndata <<END\n${at}\nEND\n`);
  git(
    ['fast-import', '--quiet'],
    `commit refs/heads/main\ncommitter b <b@example.com> 0 +0000\ndata 0\n${entries.join('')}`,
  );
  git(['reset', '-q', '--hard']);
  // Git reads again every file that is as young as its index, so let that pass.
  await pause(1100);
  git(['status']);
}

async function loadParts() {
  const project = path.join(import.meta.dirname, '..');
  const input = path.join(root, 'parts.js');
  const files = ['checks/checks.ts', 'git/git.ts', 'processes/containment.ts'];
  fs.writeFileSync(input, files.map((file) => `export * from '${project}/src/${file}';`).join('\n'));
  // Beside the watchdog, which the containment starts.
  const output = { file: path.join(project, 'dist/bench-parts.cjs'), format: 'cjs', codeSplitting: false };
  await build({ input, output, platform: 'node', resolve: { mainFields: ['module', 'main'] } });
  return import(output.file).finally(() => fs.rmSync(output.file));
}

async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A run that changes ten files and adds one. Gives the time of its checks. */
async function timeRun({ openChecks, createGit, Containment }) {
  const env = { PATH: process.env.PATH, HOME: home };
  const containment = new Containment(env, path.join(root, 'scratch'));
  const workspace = path.join(home, crypto.randomUUID());
  const events = [];
  const settings = { cwd, home, protect: ['test/**'], patch: path.join(root, 'patch'), verifyAttempts: 3 };
  const mask = { reach: 20, hide: (text) => text };
  const run = { checks: new Map() };
  const deps = {
    emit: (event) => events.push(event),
    run,
    settings,
    model: {},
    workspace,
    git: createGit(env, containment.spawnOwn),
    mask,
    signal: new AbortController().signal,
  };
  let checks;
  const opening = await time(async () => {
    checks = await openChecks(deps);
  });
  for (let at = 1; at < 100; at += 10) fs.appendFileSync(path.join(cwd, nameOf(at)), 'more\n');
  fs.writeFileSync(path.join(cwd, `${crypto.randomUUID()}.js`), 'new\n');
  const closing = await time(() => checks.review().then(() => checks.finish(false)));
  await containment.close();
  if (!events[0]?.passed || events[1]?.changed.length !== 11) throw new Error(JSON.stringify(events));
  return opening + closing;
}

try {
  await makeRepository();
  const parts = await loadParts();
  for (const start of ['clean', 'dirty']) {
    const [status, checks] = [[], []];
    for (let round = 0; round < rounds; round++) {
      if (start === 'clean') {
        git(['stash', '-q', '-u']);
        await pause(1100);
        git(['status']);
      }
      status.push(await time(() => git(['status'])));
      checks.push(await timeRun(parts));
    }
    // Round by round, so that a change in the load on the machine bears on both sides.
    const ratio = median(checks.map((ms, round) => ms / status[round]));
    const figures = `git status ${median(status).toFixed(0)} ms, --protect and --patch ${median(checks).toFixed(0)} ms`;
    console.log(`${files} files, ${start} at the start: ${figures}, ratio ${ratio.toFixed(2)}`);
    if (ratio > GOAL) process.exitCode = 1;
  }
} finally {
  fs.rmSync(root, { recursive: true, force: true });
}
