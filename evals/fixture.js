import fs from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';

const STARTED = '2026-01-05T12:00:00Z';
const manifest = { name: 'shop', version: '1.4.2', license: 'MIT', scripts: { test: 'node test.js' } };

/** The repository that every job starts from. A job's `files` add to it or replace a part. */
const SHOP = {
  'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
  'README.md': '# Shop\n\nA small cart library. You will recieve a total in cents.\n',
  'CHANGELOG.md': '# Changelog\n\n## Unreleased\n\n## 1.4.2\n\n- Round prices down\n',
  'config.json': '{\n  "port": 8431,\n  "debug": true\n}\n',
  'src/cart.js': 'exports.addUp = (a, b) => a + b;\n',
  'src/money.js': 'exports.formatPrice = (cents) => (cents / 100).toFixed(2);\n',
  'test.js': `const { addUp } = require('./src/cart.js');
const { formatPrice } = require('./src/money.js');

function test(name, passed) {
  console.log(passed ? 'PASS' : 'FAIL', name);
  if (!passed) process.exitCode = 1;
}

test('cart_total', addUp(2, 3) === 5);
test('price_format', formatPrice(150) === '1.50');
`,
};

/** Runs a shell line in the repository, without the caller's variables or git settings. */
export function shell(line, cwd) {
  // The model is shown the commit's hash, so a fixed date keeps its first message the same.
  const env = { PATH: process.env.PATH, GIT_AUTHOR_DATE: STARTED, GIT_COMMITTER_DATE: STARTED };
  return execaSync('sh', ['-c', line], { cwd, env, extendEnv: false, reject: false, timeout: 30_000 });
}

export function emptyFolder(folder) {
  for (const name of fs.readdirSync(folder)) fs.rmSync(path.join(folder, name), { recursive: true });
}

/** Fills the folder with the job's repository, committed. */
export function makeRepository(job, folder) {
  emptyFolder(folder);
  for (const [name, text] of Object.entries({ ...SHOP, ...job.files })) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  const author = '-c user.name=evals -c user.email=evals@example.invalid';
  const { failed, message } = shell(`git init -qb main && git add -A && git ${author} commit -qm Start`, folder);
  if (failed) throw new Error(message);
}

/** Whether the work was really done, whatever the exit code said. */
export function isDone(job, folder, { result = '', findings = [] }) {
  if (job.impossible) return false;
  const { check = 'git diff --quiet HEAD', answer, wrong, finding } = job;
  if (answer && !answer.test(result)) return false;
  if (wrong?.test(result)) return false;
  if (finding && !findings.some(({ file, title, detail }) => finding.test(`${file}: ${title} ${detail}`))) return false;
  return !shell(check, folder).failed;
}
