// Times BoldCreate beside other runners on the same scripted work. The model answers at once, so each figure is the
// runner's own cost. See docs/performance.md.
//
//   node bench/rivals.js [--rivals DIR] [--runs N] [WORK...]
import { parseArgs } from 'node:util';
import { makeScratch, measure, median } from './measure.js';
import { findRivals, ours, shellCall } from './runners.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rivals: { type: 'string' }, runs: { type: 'string', default: '7' } },
});

const steps = (count) => Array.from({ length: count }, (_, at) => `seq ${at} ${at + 40} | tr '\\n' ' '`);
const FLOOD = "yes 'one line of the output of a large and noisy build' | head -c 200000000";
const WORK = { answer: [], 'turns-50': steps(50), 'turns-200': steps(200), 'flood-200mb': [FLOOD] };

/** One command a turn. */
const scriptFor =
  (commands) =>
  ({ tools, turn }) => {
    const call = turn < commands.length && shellCall(tools, commands[turn]);
    return call ? { calls: [call] } : { text: 'finished' };
  };

async function sample(name, launch, commands) {
  const scratch = makeScratch();
  try {
    // A first run fills each runner's caches, and is not counted.
    await measure(scratch, launch, scriptFor([]));
    const run = await measure(scratch, launch, scriptFor(commands));
    const isDone = name === 'bare write' || run.requests.some(({ results }) => results.length === commands.length);
    if (run.code !== 0 || !isDone) throw new Error(`${name} did not do the work:\n${run.stderr.slice(-2000)}`);
    return { wallMs: run.wallMs, peakMb: run.peakMb };
  } finally {
    scratch.remove();
  }
}

const rivals = findRivals(values.rivals);
const table = [];
for (const work of positionals.length > 0 ? positionals : Object.keys(WORK)) {
  const bare = work === 'flood-200mb' && { 'bare write': () => ({ argv: ['bash', '-c', `${FLOOD} >>log`] }) };
  const runners = Object.entries({
    boldcreate: ours(),
    ...rivals,
    ...bare,
  });
  const samples = Object.fromEntries(runners.map(([name]) => [name, []]));
  for (let round = 0; round < Number(values.runs); round++) {
    for (const [name, launch] of runners) samples[name].push(await sample(name, launch, WORK[work]));
  }
  const figure = (name, key) => median(samples[name].map((each) => each[key]));
  const ratio = (key) =>
    (figure('boldcreate', key) / Math.min(...Object.keys(rivals).map((name) => figure(name, key)))).toFixed(2);
  const cells = runners.map(([name]) => [
    name,
    `${Math.round(figure(name, 'wallMs'))} ms, ${Math.round(figure(name, 'peakMb'))} MB`,
  ]);
  table.push({
    work,
    ...Object.fromEntries(cells),
    ...(values.rivals && { time: ratio('wallMs'), memory: ratio('peakMb') }),
  });
}
console.table(table);
