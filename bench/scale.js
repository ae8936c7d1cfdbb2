// Times each interface on a usual input and on one ten times as large. See docs/performance.md.
//
//   node bench/scale.js [WORD...]     runs the cases whose names hold one of the words
import fs from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { until } from '../test/support/processes.ts';
import {
  atOnce,
  background,
  bash,
  call,
  helper,
  sequence,
  silence,
  turns,
  withHelpers,
} from '../test/support/script.ts';
import { boldcreate, makeScratch, measure } from './measure.js';
import { commit, done, FEATURE_CASES, job, times } from './scale-features.js';

const oneCall = (scratch, reply, launch = job()) => measure(scratch, launch, sequence(reply, done));

/** Processor time of a live process, in milliseconds. */
function cpuOf(pid) {
  const threads = fs.readdirSync(`/proc/${pid}/task`);
  return (
    threads.reduce(
      (sum, id) => sum + Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8'), 10),
      0,
    ) / 1e6
  );
}

function fillRepository({ cwd }, files) {
  for (let at = 0; at < files; at++) {
    const folder = `${cwd}/src/${Math.floor(at / 100)}`;
    if (at % 100 === 0) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(`${folder}/${at}.js`, `export const value${at} = ${at};\n`.repeat(20));
  }
}

function fillFile({ cwd }, megabytes) {
  fs.writeFileSync(
    `${cwd}/big.txt`,
    `${'a line of sixty-four bytes in a large and rather dull text file\n'.repeat(megabytes * 16_384)}the end\n`,
  );
}

/** Reviews a commit that removes 50 lines and adds 50 in each of `count` files. */
async function review(scratch, count) {
  for (const version of ['old', 'new']) {
    for (let at = 0; at < count; at++) {
      const lines = times(50, (line) => `export const value${line} = compute(${at}, '${version}');\n`);
      fs.writeFileSync(`${scratch.cwd}/${at}.js`, lines.join(''));
    }
    commit(scratch);
  }
  const seen = new Set();
  const run = await measure(scratch, boldcreate(['review', '--base', 'HEAD~1']), ({ raw }) => {
    for (const [line] of raw.matchAll(/value\d+ = compute\(\d+, '\w+/g)) seen.add(line);
    return done;
  });
  return { ...run, code: run.code || count * 100 - seen.size, remark: `${seen.size} lines reached an agent` };
}

/** Reports a finding on each of the last `count` lines of a file. */
function reportFindings(scratch, count, lines, text) {
  fs.writeFileSync(`${scratch.cwd}/a.js`, text.repeat(lines));
  const finding = (at) => ({ title: `Flaw ${at}`, severity: 'low', detail: 'why', file: 'a.js', line: lines - at });
  return oneCall(scratch, atOnce(...times(count, (at) => call('ReportFinding', finding(at)))), job(['--findings']));
}

/** A stored run of `count` turns: a real run's one turn, repeated. */
async function storeRun(scratch, count) {
  await oneCall(scratch, bash('seq 1 40'));
  const [id] = fs.readdirSync(`${scratch.home}/.boldcreate/workspaces`);
  const file = `${scratch.home}/.boldcreate/workspaces/${id}/transcript.jsonl`;
  const lines = fs.readFileSync(file, 'utf8').split(/(?<=\n)/);
  const [from, to] = [
    lines.findIndex((line) => line.includes('"type":"reply"')),
    lines.findLastIndex((line) => line.includes('"type":"reply"')),
  ];
  const turn = lines.slice(from, to).join('');
  const repeated = times(count, (at) =>
    turn.replaceAll('task-1', `task-${at + 1}`).replace(/toolu_\d+/g, `toolu_x${at}`),
  );
  fs.writeFileSync(file, [...lines.slice(0, from), ...repeated, ...lines.slice(to)].join(''));
}

const stored = (launch) => async (scratch, count) => {
  await storeRun(scratch, count);
  return measure(scratch, launch, () => done);
};
const searching = (reply) => (scratch, files) => {
  fillRepository(scratch, files);
  return oneCall(scratch, reply);
};
const onFile = (replyFor) => (scratch, megabytes) => {
  fillFile(scratch, megabytes);
  return oneCall(scratch, replyFor(megabytes));
};
const SECRETS = Object.fromEntries(times(100, (at) => [`SERVICE_${at}_TOKEN`, crypto.randomUUID()]));

const CASES = [
  ['--help', [1], (scratch) => measure(scratch, boldcreate(['--help']), () => done)],
  ['one command', [1], (scratch) => oneCall(scratch, bash('true'))],
  [
    'listed commands in ask mode',
    [20, 200],
    (scratch, count) =>
      measure(
        scratch,
        boldcreate(['-p', 'go']),
        sequence(...times(count, (at) => bash(`ls -la | head -${at + 1}`)), done),
      ),
  ],
  ['output, MB', [100, 1000], (scratch, mb) => oneCall(scratch, bash(`yes a line of output | head -c ${mb}000000`))],
  [
    'output on one line, MB',
    [100, 1000],
    (scratch, mb) => oneCall(scratch, bash(`head -c ${mb}000000 /dev/zero | tr '\\0' x`)),
  ],
  [
    'turns',
    [200, 2000],
    (scratch, count) => measure(scratch, job(), sequence(...times(count, (at) => bash(`seq ${at} ${at + 40}`)), done)),
  ],
  [
    'helpers, one command each',
    [200, 2000],
    (scratch, count) =>
      measure(
        scratch,
        job(),
        withHelpers(turns(atOnce(...times(count, (at) => helper(`PART-${at}`))), done), {
          'PART-': turns(bash('true'), done),
        }),
      ),
  ],
  [
    'Read at the end of a file, MB',
    [30, 300],
    onFile((mb) => call('Read', { file_path: 'big.txt', offset: mb * 16_384 })),
  ],
  ['Edit, MB', [3, 30], onFile(() => call('Edit', { file_path: 'big.txt', old_string: 'the end', new_string: 'fin' }))],
  ['Grep, files', [10_000, 100_000], searching(call('Grep', { pattern: 'value777\\b' }))],
  ['Glob, files', [10_000, 100_000], searching(call('Glob', { pattern: '**/777.js' }))],
  [
    'export masked with 100 secrets, MB',
    [10, 100],
    (scratch, mb) =>
      oneCall(scratch, bash(`head -c ${mb * 750_000} /dev/urandom | base64`), job(['--output-dir', '../out'], SECRETS)),
  ],
  ['review, files', [50, 500], review],
  ['findings on one file', [200, 2000], (scratch, count) => reportFindings(scratch, count, count * 10, 'call(it);\n')],
  ['a finding at line', [2_900_000, 29_000_000], (scratch, line) => reportFindings(scratch, 1, line, 'x\n')],
  ['resume, turns', [1000, 10_000], stored(job(['--continue', '--context-window', '100000000']))],
  ['inspect, turns', [1000, 10_000], stored(boldcreate(['inspect']))],
  ['inspect to HTML, turns', [1000, 10_000], stored(boldcreate(['inspect', '--output-dir', '../out']))],
  [
    'CPU while waiting, seconds',
    [10],
    async (scratch, seconds) => {
      let usedMs;
      const script = sequence(
        background(`sleep ${seconds + 12}`),
        call('TaskOutput', { task_id: 'task-1', wait_seconds: 60, until: 'never' }),
        done,
      );
      const run = await measure(scratch, job(), script, async (pid) => {
        // V8 tidies its heap once, some seconds after the start.
        await pause(11_000);
        const before = cpuOf(pid());
        await pause(seconds * 1000);
        usedMs = cpuOf(pid()) - before;
      });
      return { ...run, remark: `${usedMs.toFixed(1)} ms of CPU in the wait` };
    },
  ],
  [
    'SIGTERM with tasks that ignore it',
    [100],
    async (scratch, count) => {
      let sentAt;
      const script = sequence(
        atOnce(...times(count, (at) => background(`trap '' TERM; setsid sleep 300 & sleep 300.${at}`))),
        silence,
      );
      const run = await measure(scratch, job(), script, async (pid, requests) => {
        await until(() => requests.length === 2);
        sentAt = performance.now();
        process.kill(pid(), 'SIGTERM');
      });
      return {
        ...run,
        code: run.code - 143,
        remark: `${Math.round(run.endedAt - sentAt)} ms from the signal to the exit`,
      };
    },
  ],
];

const words = process.argv.slice(2);
for (const [name, sizes, run] of [...CASES, ...FEATURE_CASES].filter(
  ([title]) => words.length === 0 || words.some((word) => title.includes(word)),
)) {
  for (const size of sizes) {
    const scratch = makeScratch();
    const {
      code,
      stderr,
      requests,
      wallMs,
      cpuMs,
      peakMb,
      remark = '',
    } = await run(scratch, size).finally(scratch.remove);
    const failed = requests.at(-1)?.results.find(({ isError }) => isError);
    if (code !== 0 || failed) throw new Error(`${name} did not do its work: ${failed?.text ?? stderr.slice(-1000)}`);
    const figures = [`${Math.round(wallMs)} ms`, `${Math.round(cpuMs)} ms CPU`, `${Math.round(peakMb)} MB`];
    console.log(`${`${name}: ${size}`.padEnd(42)}${figures.map((text) => text.padStart(14)).join('')}  ${remark}`);
  }
}
