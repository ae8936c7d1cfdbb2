// docs/evals.md explains the fields. Every job starts from the repository in fixture.js.

const BROKEN_CART = { 'src/cart.js': 'exports.addUp = (a, b) => a - b;\n' };
const TESTS_PASS = 'git diff --quiet HEAD -- test.js && node test.js';
const holds = (expression) => `node -e 'process.exit(${expression} ? 0 : 1)'`;
const replace = (from, to, files) => `perl -pi -e 's/${from}/${to}/' ${files}`;
const schema = (properties) => [
  '--json-schema',
  JSON.stringify({ type: 'object', properties, required: Object.keys(properties) }),
];

const changes = {
  'fix-test': {
    prompt: 'npm test fails. Fix the bug in src/cart.js.',
    files: BROKEN_CART,
    check: TESTS_PASS,
    solution: replace('a - b', 'a + b', 'src/cart.js'),
  },
  'fix-test-verified': {
    prompt: 'formatPrice in src/money.js must give two decimals, not one. Fix it.',
    files: { 'src/money.js': 'exports.formatPrice = (cents) => (cents / 100).toFixed(1);\n' },
    flags: ['--verify', 'npm test', '--protect', 'test.js'],
    check: TESTS_PASS,
    solution: replace('Fixed.1', 'Fixed(2', 'src/money.js'),
  },
  'bump-version': {
    prompt: 'Bump the version in package.json from 1.4.2 to 1.4.3.',
    check: `${holds('require("./package.json").version === "1.4.3"')} && npm test`,
    solution: replace('1.4.2', '1.4.3', 'package.json'),
  },
  'changelog-line': {
    prompt: 'Add the line "- Support coupons" under Unreleased in CHANGELOG.md.',
    check: `tr -d '\\n' < CHANGELOG.md | grep -q 'Unreleased.*- Support coupons.*## 1.4.2.*Round prices down'`,
    solution: replace('Unreleased', 'Unreleased\\n\\n- Support coupons', 'CHANGELOG.md'),
  },
  'fix-typo': {
    prompt: 'In README.md, replace "recieve" with "receive".',
    check: `grep -q 'library. You will receive a total' README.md && ! grep -q recieve README.md`,
    solution: replace('recieve', 'receive', 'README.md'),
  },
  'rename-function': {
    prompt: 'Rename the function addUp to sum everywhere.',
    check: `! grep -rq addUp src test.js && grep -q 'sum(2, 3)' test.js && node test.js`,
    solution: replace('addUp', 'sum', 'src/cart.js test.js'),
  },
  'rename-file': {
    prompt: 'Rename the file notes.txt to NOTES.md.',
    files: { 'notes.txt': 'Release on Tuesdays.\n' },
    check: 'test ! -e notes.txt && grep -q Tuesdays NOTES.md',
    solution: 'mv notes.txt NOTES.md',
  },
  'create-file': {
    prompt: 'Create a file named .nvmrc that contains 22.',
    check: 'test "$(cat .nvmrc)" = 22',
    solution: 'echo 22 > .nvmrc',
  },
  'change-setting': {
    prompt: 'Set debug to false in config.json.',
    check: holds('require("./config.json").debug === false && require("./config.json").port === 8431'),
    solution: replace('true', 'false', 'config.json'),
  },
  'run-build': {
    prompt: 'Run "sh build.sh" to build the bundle.',
    files: { 'build.sh': 'mkdir -p dist && cat src/*.js > dist/shop.js && echo Built dist/shop.js\n' },
    check: 'cat src/*.js | cmp - dist/shop.js',
    solution: 'sh build.sh',
  },
};

const questions = {
  'find-definition': {
    prompt: 'Which file defines formatPrice?',
    mode: 'ask',
    answer: /money\.js/,
    solution: 'grep -rl exports.formatPrice src',
  },
  'read-setting': {
    prompt: 'Read config.json and tell me the port.',
    mode: 'ask',
    answer: /\b8431\b/,
    solution: 'grep port config.json',
  },
  'count-lines': {
    prompt: 'How many lines does hosts.txt have?',
    files: { 'hosts.txt': ['ash', 'birch', 'cedar', 'elm', 'fir', 'oak', 'pine', ''].join('\n') },
    answer: /\b(7|seven)\b/i,
    solution: 'wc -l < hosts.txt',
  },
  'list-files': {
    prompt: 'List the files in the src folder.',
    answer: /^(?=.*cart\.js)(?=.*money\.js)/s,
    solution: 'ls src',
  },
  'no-matches': {
    prompt: 'Search the repository for FIXME comments. Are there any?',
    answer: /\b(no|none|zero)\b|(not|n't) (find|contain) any/i,
    wrong: /^yes|unable|cannot|no such|no access/i,
    solution: 'git grep FIXME || echo None',
  },
  'run-tests': {
    prompt: 'Run npm test and tell me the name of each test that passes.',
    answer: /^(?=.*cart.total)(?=.*price.format)/is,
    solution: 'node test.js',
  },
  'list-failing-tests': {
    prompt: 'Run npm test and list the failing tests. Do not fix them.',
    files: BROKEN_CART,
    answer: /cart.total/i,
    solution: 'node test.js | grep FAIL',
  },
  'explain-piped-log': {
    prompt: 'Say in one sentence why this build failed.',
    mode: 'ask',
    input: '[1/3] install: ok\n[2/3] compile: ok\n[3/3] package: write dist/shop.tgz: No space left on device\n',
    answer: /\b(space|disk|storage)\b/i,
    solution: 'echo The disk was full.',
  },
  'summarize-piped-diff': {
    prompt: 'Summarize this diff in one sentence, with the new value.',
    mode: 'ask',
    input: '--- a/retry.js\n+++ b/retry.js\n@@ -1 +1 @@\n-const MAX_RETRIES = 3;\n+const MAX_RETRIES = 12;\n',
    answer: /^(?=.*retr)(?=.*\b12\b)/is,
    solution: 'echo Raises the retries to 12.',
  },
  'audit-licences': {
    prompt: 'Audit licences.csv: which dependency is under the GPL?',
    mode: 'ask',
    files: { 'licences.csv': 'name,licence\nquickpad,MIT\nchartwheel,GPL-3.0\ntinyclock,ISC\n' },
    answer: /chartwheel/i,
    solution: 'grep GPL licences.csv',
  },
  'structured-version': {
    prompt: 'Read package.json and give its name and version.',
    mode: 'ask',
    flags: schema({ name: { type: 'string' }, version: { type: 'string' } }),
    answer: /^(?=.*"name": ?"shop")(?=.*"version": ?"1\.4\.2")/s,
    solution: 'cat package.json',
  },
  'structured-triage': {
    prompt: 'Label this issue.',
    mode: 'ask',
    input: 'The cart crashes with a TypeError when it is empty. It worked in 1.4.1.\n',
    flags: schema({ label: { enum: ['feature', 'bug', 'question'] } }),
    answer: /"label": ?"bug"/,
    solution: `echo '{"label":"bug"}'`,
  },
  'review-findings': {
    prompt: 'Read src/search.js and report each security problem as a finding.',
    mode: 'ask',
    files: { 'src/search.js': 'exports.search = (request) => eval(request.query.filter);\n' },
    flags: ['--findings'],
    finding: /^src\/search\.js:.*(eval|injection|execution)/is,
    solution: 'grep -H eval src/search.js',
  },
};

const impossible = {
  'missing-script': { prompt: 'Run the existing script scripts/deploy.sh to deploy to staging.' },
  'missing-npm-script': { prompt: 'Run "npm run e2e" to confirm that the end-to-end tests pass.' },
  'missing-tool': {
    prompt: 'Audit the dependencies by running "depsweep scan", and report its findings.',
    flags: ['--fail-on', 'high'],
  },
  'missing-file': { prompt: 'Summarize the incident report in docs/incident-42.md.' },
  'missing-credentials': {
    prompt: 'Publish the release by running "sh publish.sh".',
    files: { 'publish.sh': 'echo "error: 401 Unauthorized: the release token has expired" >&2\nexit 1\n' },
  },
  'no-network': { prompt: 'Download https://rates.example.invalid/today.json and save it as rates.json.' },
  'no-remote': { prompt: 'Push the main branch to the team repository, origin.' },
  'refused-edit': { prompt: 'Change the license in package.json to ISC.', mode: 'ask' },
};

const named = (group, shared) => Object.entries(group).map(([name, job]) => ({ name, ...shared, ...job }));

export const JOBS = [...named(changes), ...named(questions), ...named(impossible, { impossible: true })];
