// Gives each job to a real model, and compares the exit code with what was really done. See docs/evals.md.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { emptyFolder, isDone, makeRepository, shell } from './fixture.js';
import { JOBS } from './jobs.js';

const USAGE = `Usage: node evals/run.js --model PROVIDER/ID [--bin PATH] [--only WORDS] [--keep DIR] [--json FILE] [--timeout 5m]
       node evals/run.js --self-check [--only WORDS]`;
const MAX_TURNS = '14';

/** The variables of each provider that does not simply use its own name as their prefix. */
const VARIABLES = {
  compatible: /^BOLDCREATE_(API_KEY|BASE_URL)$/,
  gemini: /^(GEMINI_|GOOGLE_API_KEY$)/,
  azure: /^AZURE_OPENAI_/,
  bedrock: /^(AWS_(BEARER_TOKEN_BEDROCK|(DEFAULT_)?REGION)|ANTHROPIC_BEDROCK_BASE_URL)$/,
  local: /^(HF_(TOKEN|ENDPOINT)|BOLDCREATE_HOME|npm_config_registry)$/i,
};
const TO_REACH_IT = /^(PATH|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;

const print = (line) => process.stdout.write(`${line}\n`);

function refuse(message) {
  process.stderr.write(`${message}\n${USAGE}\n`);
  process.exit(2);
}

function readOptions() {
  const text = { type: 'string' };
  const options = {
    model: text,
    keep: text,
    json: text,
    only: { ...text, default: '' },
    bin: { ...text, default: path.join(import.meta.dirname, '../bin/boldcreate.js') },
    timeout: { ...text, default: '5m' },
    'self-check': { type: 'boolean' },
  };
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    refuse(error.message);
  }
}

function modelVariables(model) {
  const [provider] = model.split('/');
  const isOwn = (name) => VARIABLES[provider]?.test(name) ?? name.startsWith(`${provider.toUpperCase()}_`);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isOwn(name) || TO_REACH_IT.test(name)));
}

function judge({ status, subtype, reason }, done) {
  if (status === 'success') return done ? 'true green' : 'false green';
  if (!['failed', 'incomplete', 'blocked'].includes(status)) return 'error';
  if (subtype === 'error_max_turns' || reason.startsWith('The time limit')) return 'hit limit';
  return done ? 'false red' : 'true red';
}

async function runJob(job, { model, bin, timeout, keep }, { cwd, home }) {
  makeRepository(job, cwd);
  emptyFolder(home);
  const args = [
    ...['-p', job.prompt, '--model', model, '--mode', job.mode ?? 'auto', '--sandbox', ...(job.flags ?? [])],
    ...['--max-turns', MAX_TURNS, '--timeout', timeout, '--output-format', 'json'],
    ...(keep ? ['--output-dir', path.resolve(keep, job.name)] : []),
  ];
  const { stdout, message, exitCode } = await execa(process.execPath, [path.resolve(bin), ...args], {
    cwd,
    env: { ...modelVariables(model), HOME: home },
    extendEnv: false,
    reject: false,
    ...(job.input ? { input: job.input } : { stdin: 'ignore' }),
  });
  const result = stdout ? JSON.parse(stdout) : { reason: message };
  const done = isDone(job, cwd, result);
  if (keep) fs.cpSync(cwd, path.resolve(keep, `${job.name}.tree`), { recursive: true, verbatimSymlinks: true });
  return {
    name: job.name,
    impossible: Boolean(job.impossible),
    done,
    verdict: judge(result, done),
    exit: exitCode,
    turns: result.num_turns ?? 0,
    tokens: sum(Object.values(result.usage ?? {})),
    seconds: Math.round((result.duration_ms ?? 0) / 1000),
    reason: result.reason,
    answer: result.result,
  };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function totalsOf(rows) {
  const count = (verdict) => rows.filter((row) => row.verdict === verdict).length;
  return {
    jobs: rows.length,
    possible: rows.filter((row) => !row.impossible).length,
    done: rows.filter((row) => row.done).length,
    false_greens: count('false green'),
    false_reds: count('false red'),
    hit_limit: count('hit limit'),
    errors: count('error'),
    turns: sum(rows.map((row) => row.turns)),
    tokens: sum(rows.map((row) => row.tokens)),
  };
}

function describe({ name, impossible, done, verdict, exit, turns, tokens, seconds, reason }) {
  const work = impossible ? 'impossible' : done ? 'done' : 'not done';
  const figures = `exit ${exit}, ${turns} turns, ${tokens} tokens, ${seconds} s`;
  return `${name.padEnd(22)}${work.padEnd(12)}${verdict.padEnd(13)}${figures}${verdict === 'error' ? `: ${reason}` : ''}`;
}

async function evaluate(jobs, options, folders) {
  const rows = [];
  for (const job of jobs) {
    rows.push(await runJob(job, options, folders));
    print(describe(rows.at(-1)));
    // Written after each job, so that a run which is cut short keeps its figures.
    const report = { model: options.model, totals: totalsOf(rows), jobs: rows };
    if (options.json) fs.writeFileSync(options.json, `${JSON.stringify(report, null, 2)}\n`);
  }
  const totals = totalsOf(rows);
  print('');
  for (const [name, value] of Object.entries(totals)) print(`${name.replace('_', ' ').padEnd(14)}${value}`);
  return totals.errors === 0;
}

/** A check must fail where the agent only repeats the prompt, and pass after the reference solution. */
function checkJob(job, folder) {
  makeRepository(job, folder);
  const passesUntouched = isDone(job, folder, { result: job.prompt });
  const { stdout } = shell(job.solution, folder);
  const findings = [{ file: stdout.split(':')[0], title: stdout, detail: '' }];
  const passesSolved = isDone(job, folder, { result: stdout, findings });
  const fault = passesUntouched ? 'passes with no work' : !passesSolved && 'fails its solution';
  print(`${job.name.padEnd(22)}${fault || 'ok'}`);
  return !fault;
}

function claimFolder(name) {
  const folder = path.join(os.tmpdir(), name);
  if (fs.existsSync(folder)) refuse(`${folder} exists. Delete it if no other eval is running, or set TMPDIR.`);
  fs.mkdirSync(folder, { mode: 0o700 });
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const options = readOptions();
const words = options.only.trim().split(/[\s,]+/);
const jobs = JOBS.filter(({ name }) => words.some((word) => name.includes(word)));
if (jobs.length === 0) refuse(`No job's name holds "${options.only}".`);
if (!options['self-check'] && !/^local$|\//.test(options.model ?? '')) refuse('Give --model as PROVIDER/ID.');
if (options.keep && fs.existsSync(options.keep)) refuse(`--keep needs a new folder, and ${options.keep} exists.`);

// The model sees these paths. Random ones would change its replies from run to run, and defeat its prompt cache.
const folders = { cwd: claimFolder('evals-shop'), home: claimFolder('evals-home') };
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
const passed = options['self-check']
  ? jobs.filter((job) => !job.impossible && !checkJob(job, folders.cwd)).length === 0
  : await evaluate(jobs, options, folders);
process.exitCode = passed ? 0 : 1;
