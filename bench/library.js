// What the library holds: 20 runs at once against 20 processes, and 200 runs in a row.
// Usage: node bench/library.js. Exits 1 if the runs take half the processes' memory or more, or if anything grows.
import fs from 'node:fs';
import path from 'node:path';
import { bash, say, turns } from '../test/support/script.ts';
import { boldcreate, makeScratch, measure } from './measure.js';

const [AT_ONCE, IN_A_ROW] = [20, 200];
const LIBRARY = JSON.stringify(path.join(import.meta.dirname, '../dist/library.cjs'));
const script = turns(bash('echo one'), bash('echo two'), say('done'));
const scratch = makeScratch();

/** Runs `body` in a host process, and gives its figures and the JSON that it prints. */
async function inHost(body) {
  const file = path.join(scratch.root, 'host.mjs');
  const job = `const job = async () => { const { status, reason } = await run({ prompt: 'do the job', mode: 'auto', lock: crypto.randomUUID() }); if (status !== 'success') throw new Error(reason); };`;
  fs.writeFileSync(file, `import fs from 'node:fs';\nimport { run } from ${LIBRARY};\n${job}\n${body}`);
  const launch = (url) => ({ ...boldcreate()(url), argv: ['node', '--expose-gc', file] });
  const ended = await measure(scratch, launch, script);
  if (ended.code !== 0) throw new Error(ended.stderr);
  return { ...ended, printed: ended.stdout && JSON.parse(ended.stdout) };
}

try {
  const one = await measure(scratch, boldcreate(), script);
  const together = await inHost(`await Promise.all(Array.from({ length: ${AT_ONCE} }, job));`);
  const ratio = together.peakMb / (one.peakMb * AT_ONCE);
  console.log(
    `${AT_ONCE} at once: ${together.peakMb.toFixed(0)} MB, one process ${one.peakMb.toFixed(0)} MB, ratio ${ratio.toFixed(2)}`,
  );

  const { printed, wallMs } = await inHost(`const samples = [];
    for (let count = 1; count <= ${IN_A_ROW}; count++) {
      await job();
      if (count % ${IN_A_ROW / 4}) continue;
      await new Promise((resume) => setTimeout(resume, 100));
      gc();
      const timers = process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;
      samples.push({ count, heapMb: process.memoryUsage().heapUsed / 2 ** 20, descriptors: fs.readdirSync('/proc/self/fd').length, timers });
    }
    console.log(JSON.stringify(samples));`);
  console.log(`${IN_A_ROW} in a row: ${(wallMs / IN_A_ROW).toFixed(0)} ms each`);
  console.table(printed);
  const [first, last] = [printed[0], printed.at(-1)];
  const hasGrown = last.heapMb > first.heapMb + 2 || last.descriptors > first.descriptors || last.timers > first.timers;
  if (ratio >= 0.5 || hasGrown) process.exitCode = 1;
} finally {
  scratch.remove();
}
