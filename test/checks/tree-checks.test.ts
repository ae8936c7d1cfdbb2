import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { open, SECRET } from './open.ts';

const START = `mkdir -p test/cache src; echo 1 | tee test/a src/b src/b.snap .env test/cache/old
  printf '.env\ncache/\n*.log\n' >.gitignore; git add -A; git commit -qm start`;

// biome-ignore format: one case a row
test.for([
  ['a change, an addition and a deletion', ['test/**', '*.snap'], 'echo 2 | tee test/a test/n src/b; rm src/b.snap', 'src/b.snap test/a test/n'],
  ['a folder by its name', ['./test/'], 'mv test moved', 'test/a'],
  ['nothing once a change is undone', ['test'], 'echo 2 >test/a; git checkout test', ''],
  ['ignored files that are new', ['test/**'], 'echo 2 | tee test/n.log test/cache/old test/cache/n', 'test/cache/n test/n.log'],
  ['no ignored cache', ['test/**'], 'printf "__pycache__\n*.pyc\ncoverage\n" >>.gitignore; cd test; mkdir __pycache__ coverage cache/t; touch {__pycache__,coverage}/x x.pyc cache/t/CACHEDIR.TAG', ''],
  ['an ignored file that was there', ['.env', 'test/cache/**'], 'echo 2 | tee .env test/cache/old test/cache/n', '.env test/cache/n test/cache/old'],
  ['files behind a new rule', ['test/**'], 'printf "n\nnew/\n" >>.gitignore; mkdir -p test/new/deep; touch test/n test/new/{deep/x,y.log}', 'test/n test/new/deep/x test/new/y.log'],
  ['files behind a rule for the whole folder', ['test/**'], 'echo test/ >>.gitignore; touch test/n', 'test/n'],
  ['files behind a rule that hides itself', ['test/**'], 'echo "*" >test/.gitignore; touch test/n', 'test/.gitignore test/n'],
  ['no cache that ignores itself', ['test/**'], 'mkdir test/.c; cd test/.c; echo "*" >.gitignore; touch CACHEDIR.TAG x', ''],
  ['a bare name at any depth, and an odd name', ['b', 'test/**'], 'echo 2 >src/b; touch test/$\'x\\ny\'', 'src/b test/x y'],
  ['no exception', ['test/**', '!test/n'], 'touch test/n test/m', 'test/m'],
  ['files outside the repository and in .git', ['../home/.gitconfig', '.git/hooks'], 'echo >>~/.gitconfig; touch .git/hooks/x', '../home/.gitconfig .git/hooks/x'],
])('--protect finds %s', async ([, protect, command, paths], { place }) => {
  place.sh(START);
  const checks = await open(place, { protect });
  place.sh(command);
  await checks.finish(false);
  expect(checks.run.checks.get('protected paths')).toMatchObject({ passed: !paths, output: paths.replaceAll(' ', '\n') });
  expect(fs.readdirSync(checks.workspace)).toEqual(['starting-state']);
});

test('--protect works outside git', async ({ place }) => {
  place.sh(`${START}; rm -rf .git`);
  const checks = await open(place, { protect: ['test/**', '*.snap'] });
  place.sh('chmod +x test/a; ln -s a test/n; echo 2 >src/b; rm src/b.snap; touch test/cache/old');
  await checks.finish(false);
  expect(checks.run.checks.get('protected paths').output).toBe('src/b.snap\ntest/a\ntest/n');
});

test('globs are from the working folder, through links, and a name that exists is no glob', async ({ place }) => {
  place.sh(`${START}; mkdir -p 'src/(shop)/[id]/page'; ln -s ../test src/link`);
  const checks = await open(place, {
    cwd: place.at('src'),
    protect: ['(shop)/[id]/**', 'link/*', './b', '/c', 'tset/**'],
  });
  const files = ['src/(shop)/[id]/.x', 'test/a', 'src/b', 'src/c', 'b', 'src/deep/b'];
  expect(files.map((file) => checks.isProtected(place.at(file)))).toEqual([true, true, true, true, false, false]);
  place.sh('echo 2 | tee test/a src/b b');
  await checks.finish(false);
  expect(checks.run.checks.get('protected paths').output).toBe('b\n../test/a');
  expect(checks.run.warnings).toEqual([expect.stringContaining('/c '), expect.stringContaining('tset/**')]);
});

test('a repository that can no longer be read does not pass', async ({ place }) => {
  place.sh(START);
  const checks = await open(place, { protect: ['test'], patch: place.at('../patch') });
  place.sh('rm -rf .git');
  await checks.finish(false);
  expect([...checks.run.checks.values()].map(({ passed }) => passed)).toEqual([false, false]);
});

test("the runner's own outputs count nowhere, but their neighbours do", async ({ place }) => {
  place.sh(START);
  const [junit, patch, outputDir, home] = ['junit.xml', 'run.patch', '.', '.home'].map(place.at);
  const checks = await open(place, { protect: ['**'], junit, patch, outputDir, home });
  place.sh(`echo 2 | tee junit.xml run.patch result.json ${checks.workspace}/x src/b`);
  await checks.finish(true);
  expect([checks.run.checks.get('protected paths').output, checks.run.patch.changed]).toEqual(['src/b', ['src/b']]);
});

test.for([
  ['text', '', `echo ${SECRET} >n`],
  ['context', `printf '${SECRET}\n1\n' >n`, 'echo 2 >>n'],
  ['a binary file', '', `(head -c 65530 /dev/zero; echo ${SECRET}) >n`],
  ['a deleted binary file', `printf '\\0${SECRET}' >n`, 'rm n'],
  ['UTF-16', '', `echo ${SECRET} | iconv -t utf-16 >n`],
])('a patch with a secret in %s is withheld, and no older one is left', async ([, before, during], { place }) => {
  place.sh(`echo '--- a\n+++ b' >../patch\n${before}`);
  const checks = await open(place, { patch: place.at('../patch') });
  place.sh(during);
  await checks.finish(false);
  expect(checks.run.checks.get('patch').reason).toContain('holds a secret');
  expect([place.exists('../patch'), checks.run.patch]).toEqual([false, undefined]);
});

test('a link made at the path of the patch is not followed', async ({ place }) => {
  place.sh(`${START}; mkdir ../other; echo mine >../other/patch`);
  const [plain, nested] = [
    await open(place, { patch: place.at('patch') }),
    await open(place, { patch: place.at('out/patch') }),
  ];
  place.sh('ln -s ../other/patch patch; rmdir out; ln -s ../other out');
  await Promise.all([plain.finish(false), nested.finish(false)]);
  expect([place.read('../other/patch'), plain.run.patch.changed]).toEqual(['mine\n', ['out']]);
  expect(nested.run.checks.get('patch').reason).toContain('became a link');
});

test('bad input is refused at the start', async ({ place }) => {
  await expect(open(place, { protect: ['test/**,docs/**'] })).rejects.toThrow('Repeat the flag');
  await expect(open(place, { protect: ['!src'] })).rejects.toThrow('only makes an exception');
  await expect(open(place, { patch: '/dev/null' })).rejects.toThrow('needs a regular file');
  await expect(open(place, { patch: place.cwd })).rejects.toThrow('it is a folder');
  await expect(open(place, { patch: place.at('p'), cwd: place.home })).rejects.toThrow('needs a git repository');
});

test('a protected change goes back to the agent only while --verify has attempts left', async ({ place }) => {
  place.sh(START);
  const verified = await open(place, { protect: ['test'], verify: ['true'], verifyAttempts: 2 });
  const plain = await open(place, { protect: ['test'] });
  place.sh('echo 2 >test/a');
  expect(await verified.review()).toContain('test/a');
  expect([await verified.review(), await plain.review()]).toEqual([undefined, undefined]);
});

test.for(['', 'rm -rf .git'])('a check that a later one makes stale runs again (%s)', async (before, { place }) => {
  place.sh(`${START}\n${before}`);
  const counted = 'echo >>../runs; grep 1 src/b';
  expect(await (await open(place, { verify: [counted, 'true'] })).review()).toBeUndefined();
  expect(place.read('../runs')).toBe('\n');
  expect(await (await open(place, { verify: [counted, 'echo 2 >src/b'] })).review()).toContain('exit code 1');
});
