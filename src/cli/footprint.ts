// A run mostly waits, calls most of its functions a few times, and makes short-lived garbage. V8 answers that with a
// young heap of up to 64 MB, and with compilers that cost more than they gain. Each fork then pays for those pages too.
import v8 from 'node:v8';

type Flag = [usual: string, small: string];

const valued = (name: string, usual: string | number, small: string | number): Flag => [
  `--${name}=${usual}`,
  `--${name}=${small}`,
];

const FLAGS: Flag[] = [
  valued('semi-space-growth-factor', 2, 1),
  ['--parallel-scavenge', '--no-parallel-scavenge'],
  valued('regexp-tier-up-ticks', 1, 20),
  // All of a log passes through this loop of text/find-words.ts.
  valued('turbo-filter', '*', 'nextHit*'),
  valued('maglev-filter', '*', 'nextHit*'),
  // Only what is often called gets even the baseline compiler. Node 20 has no such flag.
  ...(process.versions.node.startsWith('20.') ? [] : [valued('invocation-count-for-feedback-allocation', 8, 100)]),
];
const USUAL = FLAGS.map(([usual]) => usual).join(' ');
const SMALL = FLAGS.map(([, small]) => small).join(' ');

export function keepFootprintSmall(): void {
  v8.setFlagsFromString(SMALL);
}

/** Loads a module of Node's. V8 takes the bytecode that comes with those only under its usual flags. */
export function withUsualFlags<T>(load: () => T): T {
  v8.setFlagsFromString(USUAL);
  try {
    return load();
  } finally {
    keepFootprintSmall();
  }
}
