// The cases of bench/scale.js for the library, review, the read-only sandbox, skills, hooks, publish and large checkouts.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { TOKEN } from '../test/forges/serve.ts';
import { atOnce, bash, call, say, sequence, turns } from '../test/support/script.ts';
import { boldcreate, measure } from './measure.js';

export const done = say('finished');
export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
export const job = (args = [], env = {}) =>
  boldcreate(['-p', 'go', '--mode', 'auto', '--max-turns', 'none', ...args], env);

const AUTHOR = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'b'],
    [`GIT_${role}_EMAIL`, 'b@example.com'],
  ]),
);
const envOf = ({ home }) => ({ PATH: process.env.PATH, HOME: home, ...AUTHOR });
const sh = (scratch, line) => execFileSync('bash', ['-c', line], { cwd: scratch.cwd, env: envOf(scratch) });
export const commit = (scratch) => sh(scratch, 'git add -A && git -c gc.auto=0 commit -qm more');

function write({ cwd }, file, text) {
  fs.mkdirSync(path.dirname(`${cwd}/${file}`), { recursive: true });
  fs.writeFileSync(`${cwd}/${file}`, text);
}

/** A monorepo: five files a folder, and an env file in each package of 500 files. */
async function fillMonorepo(scratch, files) {
  for (let at = 0; at < files; at++) {
    const folder = `packages/p${Math.floor(at / 500)}`;
    if (at % 500 === 0) write(scratch, `${folder}/.env`, `PORT=${at}\nAPI_TOKEN=${crypto.randomUUID()}\n`);
    write(scratch, `${folder}/src/m${Math.floor(at / 50) % 10}/c${Math.floor(at / 5) % 10}/${at}.ts`, `f(${at});\n`);
  }
  write(scratch, '.gitignore', '.env\n');
  commit(scratch);
  // A folder that has just changed is read again at every turn.
  sh(scratch, 'sleep 2; git status');
}

const inMonorepo =
  (launch, ...replies) =>
  async (scratch, files) => {
    await fillMonorepo(scratch, files);
    return measure(scratch, launch, sequence(...replies, done));
  };

function inLibrary(scratch, count) {
  const library = JSON.stringify(path.join(import.meta.dirname, '../dist/library.cjs'));
  const host = `const runs = Array.from({ length: ${count} }, () => require(${library}).run({ prompt: 'go', mode: 'auto' }));
    Promise.all(runs).then((all) => (process.exitCode = Number(all.some(({ status }) => status !== 'success'))));`;
  const launch = (url) => ({ ...boldcreate()(url), argv: ['node', '-e', host] });
  return measure(scratch, launch, turns(bash('echo one'), bash('echo two'), done));
}

/** Reviews a commit that changes every tenth line of one file. */
function reviewScattered(scratch, hunks) {
  for (const version of ['old', 'new']) {
    write(scratch, 'table.py', times(hunks * 10, (at) => `row(${at}, "${at % 10 ? 'same' : version}")\n`).join(''));
    commit(scratch);
  }
  return measure(scratch, boldcreate(['review', '--base', 'HEAD~1']), () => done);
}

function withSkills(scratch, count) {
  for (let at = 0; at < count; at++) {
    const head = `name: skill-${at}\ndescription: "Does job ${at}. Use when asked for it."\nallowed-tools: [Read, Grep]`;
    write(scratch, `.claude/skills/skill-${at}/SKILL.md`, `---\n${head}\n---\n${'Take one step.\n'.repeat(200)}`);
    write(scratch, `.claude/skills/skill-${at}/notes.md`, 'Notes.\n');
  }
  commit(scratch);
  return call('Skill', { skill: `skill-${count - 1}` });
}

function withHooks(scratch, count) {
  const hook = [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'grep -q tool_name' }] }];
  const settings = JSON.stringify({ hooks: { PreToolUse: hook, PostToolUse: hook } });
  return measure(scratch, job(['--settings', settings]), sequence(...times(count, (at) => bash(`seq ${at}`)), done));
}

/** Has a run follow `reply` on a pull request that adds 50 files, and times only the publishing of that run. */
async function publish(scratch, reply, flags) {
  const { startGitHub } = await import('../test/forges/fake-github.ts');
  const closers = [];
  const place = { root: scratch.root, cleanEnv: envOf(scratch), sh: (line) => sh(scratch, line) };
  const hub = await startGitHub(place, (close) => closers.push(close));
  try {
    sh(scratch, 'git checkout -qb main; git commit -q --allow-empty -m base; git checkout -qb change');
    for (let at = 0; at < 50; at++) write(scratch, `${at}.js`, times(100, (line) => `f(${at}, ${line});\n`).join(''));
    commit(scratch);
    sh(scratch, 'git push -q origin main change');
    hub.open({ head: 'change', base: 'main', login: 'author' });
    await measure(scratch, job(['--findings', '--patch', '../patch', '--output-dir', '../out']), sequence(reply, done));
    const launch = boldcreate(['publish', '../out', ...flags], { ...hub.env, GITHUB_TOKEN: TOKEN });
    const run = await measure(scratch, launch, () => done);
    return { ...run, remark: `${hub.threads.length} threads, ${hub.items.length} pull requests` };
  } finally {
    for (const close of closers) close();
  }
}

const finding = (at) =>
  call('ReportFinding', {
    title: `Flaw ${at}`,
    severity: 'low',
    detail: 'Why. '.repeat(40),
    file: `${at % 50}.js`,
    line: 1 + (at % 97),
  });
const awk = (at) => bash(`awk 'BEGIN { print ${at} }'`);
const ask = boldcreate(['-p', 'go', '--max-turns', 'none']);

export const FEATURE_CASES = [
  ['monorepo, one answer, files', [10_000, 100_000], inMonorepo(job())],
  ['monorepo, 50 commands, files', [10_000, 100_000], inMonorepo(job(), ...times(50, (at) => bash(`seq ${at}`)))],
  ['monorepo, 20 in the sandbox, files', [10_000, 100_000], inMonorepo(ask, ...times(20, awk))],
  [
    'read-only sandbox, commands',
    [20, 200],
    (scratch, count) => measure(scratch, ask, sequence(...times(count, awk), done)),
  ],
  [
    'Reads in one reply',
    [500, 5000],
    (scratch, count) => {
      for (let at = 0; at < count; at++) write(scratch, `${at}.txt`, `text ${at}\n`);
      const reply = atOnce(...times(count, (at) => call('Read', { file_path: `${at}.txt` })));
      return measure(scratch, job(), sequence(reply, done));
    },
  ],
  ['library, runs at once', [20, 200], inLibrary],
  ['review of one file, hunks', [500, 5000], reviewScattered],
  ['skills', [50, 500], (scratch, count) => measure(scratch, job(), sequence(withSkills(scratch, count), done))],
  [
    'skills from a commit',
    [50, 500],
    (scratch, count) =>
      measure(scratch, job(['--instructions-from', 'HEAD']), sequence(withSkills(scratch, count), done)),
  ],
  ['hooks before and after, commands', [50, 500], withHooks],
  [
    'publish a review, findings',
    [50, 500],
    (scratch, count) => publish(scratch, atOnce(...times(count, finding)), ['--review', '--number', '1']),
  ],
  [
    'publish a patch, files',
    [200, 2000],
    (scratch, count) =>
      publish(scratch, bash(`for n in $(seq ${count}); do seq $n $((n + 500)) >new-$n.txt; done`), [
        '--pull-request',
        '--key',
        'k',
        '--base',
        'change',
      ]),
  ],
];
