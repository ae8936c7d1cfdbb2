// What --protect and --patch together add to a run in a large repository, against one `git status`.
// Usage: node bench/snapshot.js [FILES] [ROUNDS]. Exits 1 if a ratio is over the goal.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { bash, sequence } from '../test/support/script.ts';
import { makeScratch, measure, median } from './measure.js';
import { done, job, times } from './scale-features.js';

const GOAL = 3;
const [files = 100_000, rounds = 9] = process.argv.slice(2).map(Number);
const scratch = makeScratch();
const { cwd, home } = scratch;
const git = (args, input) => execFileSync('git', args, { cwd, input, env: { PATH: process.env.PATH, HOME: home } });
const nameOf = (number) =>
  `${number % 10 ? 'src' : 'test'}/${Math.floor(number / 2000)}/${Math.floor(number / 50)}/${number}.js`;

async function clean() {
  git(['reset', '-q', '--hard']);
  git(['clean', '-qf']);
  // Git reads again every file that is as young as its index, so let that pass.
  await pause(1100);
  git(['status']);
}

function makeRepository() {
  const entries = times(files, (at) => `M 644 inline ${nameOf(at)}\ndata <<END\n${at}\nEND\n`);
  const commit = 'commit refs/heads/main\ncommitter b <b@example.com> 0 +0000\ndata 0\n';
  git(['symbolic-ref', 'HEAD', 'refs/heads/main']);
  git(['fast-import', '--quiet'], commit + entries.join(''));
}

/** A run that changes ten files and adds one. */
async function timeRun(start, flags) {
  if (start === 'clean') await clean();
  const names = [...times(10, (at) => nameOf(at * 10 + 1)), `${crypto.randomUUID()}.js`];
  const run = await measure(scratch, job(flags), sequence(bash(`echo more | tee -a ${names.join(' ')}`), done));
  if (run.code !== 0) throw new Error(run.stderr);
  return run.wallMs;
}

function timeStatus() {
  const start = performance.now();
  git(['status']);
  return performance.now() - start;
}

try {
  makeRepository();
  for (const start of ['clean', 'dirty']) {
    const [status, added] = [[], []];
    for (let round = 0; round < rounds; round++) {
      const plain = await timeRun(start, []);
      added.push((await timeRun(start, ['--protect', 'test/**', '--patch', '../patch'])) - plain);
      status.push(timeStatus());
      const patched = fs.readFileSync(`${scratch.root}/patch`, 'utf8').match(/^diff --git/gm)?.length;
      if (patched !== 11) throw new Error(`The patch has ${patched} files, not 11.`);
    }
    // Round by round, so that a change in the load on the machine bears on both sides.
    const ratio = median(added.map((ms, round) => ms / status[round]));
    const figures = `git status ${median(status).toFixed(0)} ms, --protect and --patch ${median(added).toFixed(0)} ms`;
    console.log(`${files} files, ${start} at the start: ${figures}, ratio ${ratio.toFixed(2)}`);
    if (ratio > GOAL) process.exitCode = 1;
  }
} finally {
  scratch.remove();
}
