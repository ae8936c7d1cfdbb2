import path from 'node:path';
import { expect } from 'vitest';
import { takeSnapshot } from '../../src/git/snapshot.ts';
import { test } from '../support/place.ts';
import { gitIn } from '../support/spawn.ts';

const COMMIT = 'git add -A; git commit -qm more';
const SUBMODULE = `git init -q ../lib; (cd ../lib; echo 1 >l; echo 1 >kept.log; ${COMMIT})
  git -c protocol.file.allow=always submodule -q add ../lib lib; echo '*.log' >.gitignore; ${COMMIT}`;

const snap = (place, name = 'store') =>
  takeSnapshot({ git: gitIn(place), root: place.cwd, store: path.join(place.root, name), leavesOut: () => false });

// biome-ignore format: one case a row
test.for([
  ['nothing', 'echo dirty >a; echo new >n', 'touch a n d/b', []],
  ['a commit', '', `echo 2 >a; echo 1 >n; ${COMMIT}`, ['a', 'n']],
  ['a commit of earlier changes', 'echo 2 >a', COMMIT, []],
  ['a stash of earlier changes', 'echo 2 >a', 'git stash -q', ['a']],
  ['a mode, after core.fileMode is turned off', '', 'git config core.fileMode false; chmod +x a', ['a']],
  ['a file marked unchanged', '', 'git update-index --assume-unchanged a; echo 2 >a', ['a']],
  ['files marked before', 'git update-index --assume-unchanged a; git update-index --skip-worktree d/b', 'echo 2 | tee a d/b', ['a', 'd/b']],
  ['a file of the same size and time', '', 'cp -p a ../old; echo 2 >a; touch -r ../old a', ['a']],
  ['a tracked file that is ignored', 'echo a >.gitignore', 'echo 2 >a', ['a']],
  ['a new file in info/exclude', '', 'echo n >>.git/info/exclude; echo 1 >n', ['n']],
  ['no new ignored file', 'echo "*.log" >.git/info/exclude', 'echo 1 >n.log', []],
  ['an ignored file added by force', 'echo out >.gitignore', 'mkdir out; echo 1 | tee out/x out/y; git add -f out/x', ['out/x']],
  ['no old file whose rule is gone', 'echo old >.gitignore; echo 1 >old', ': >.gitignore', ['.gitignore']],
  ['a change behind a filter', '', 'git config filter.x.clean "echo 1"; echo "a filter=x" >.git/info/attributes; echo 2 >a', ['a']],
  ['a change behind ident', `echo '$Id$' >a; ${COMMIT}`, `echo 'a ident' >.gitattributes; echo '$Id: x $' >a`, ['.gitattributes', 'a']],
  ['a file that became a folder, and the reverse', '', 'rm -r a d; mkdir a; echo 1 | tee a/x d', ['a', 'a/x', 'd', 'd/b']],
  ['a folder that became a link', '', 'mv d e; ln -s e d', ['d', 'd/b', 'e/b']],
  ['a file that became a FIFO', '', 'rm a; mkfifo a', ['a']],
  ['a file that became a repository', '', `rm a; git init -q a; cd a; echo 1 >x; ${COMMIT}`, ['a', 'a/x']],
  ['a split index', 'git config core.splitIndex true; git update-index --split-index', `echo 2 >a; ${COMMIT}`, ['a']],
  ['a sparse checkout', 'git sparse-checkout set --cone --sparse-index other', 'echo 2 >a', ['a']],
  ['a merge in conflict', `git checkout -qb x; echo x >a; ${COMMIT}; git checkout -q main; echo y >a; ${COMMIT}; git merge x || true`, 'echo 2 >a', ['a']],
  ['a file to be added', 'echo 1 >n; git add -N n', 'echo 2 >a', ['a']],
  ['an empty repository', 'rm -rf .git; git init -q', 'echo 2 >a', ['a']],
  ['SHA-256', `rm -rf .git; git init -q --object-format=sha256; ${COMMIT}`, 'echo 2 >a', ['a']],
  ['a linked worktree', 'mv ../repo ../main; git -C ../main worktree add -q ../repo', 'echo 2 >a', ['a']],
  ['a submodule', SUBMODULE, `cd lib; echo 2 | tee l kept.log n; ${COMMIT}`, ['lib/kept.log', 'lib/l', 'lib/n']],
  ['no submodule that is only checked out', `${SUBMODULE}; git submodule -q deinit lib`, 'git submodule -q update --init', []],
  ['a nested repository', 'git init -q in; echo 1 | tee in/x in/y', 'echo 2 >in/x', ['in/x']],
  ['new nested repositories', '', 'git init -q in; git init -q in/most; echo 1 | tee in/x in/most/y', ['in/most/y', 'in/x']],
])('a snapshot sees %s', async ([, before, during, paths], { place }) => {
  place.sh(`mkdir d; echo 1 | tee a d/b; ${COMMIT}\n${before}`);
  const snapshot = await snap(place);
  place.sh(during);
  expect((await snapshot.changes()).paths.sort()).toEqual(paths);
});

test("the user's repository stays as it is, and none of its programs run", async ({ place }) => {
  place.sh(`echo 1 | tee a b; ${COMMIT}; echo 2 >b; echo 1 | tee untracked ignored; echo ignored >.gitignore; echo '* filter=x diff=x' >.gitattributes
    printf '#!/bin/sh\ntouch ${place.root}/ran\n' >.git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
    for name in core.fsmonitor diff.external diff.x.textconv filter.x.clean; do git config $name $PWD/.git/hooks/post-index-change; done
    git config diff.noprefix true; git config color.ui always`);
  const repository = () => place.sh('find .git -type f | sort | xargs cksum');
  const before = repository();
  const snapshot = await snap(place);
  place.sh('echo 3 >a; touch .git/index');
  await (await snapshot.changes()).writePatch(place.at('../patch'));
  expect(place.read('../patch')).toMatch(/^diff --git a\/a b\/a\n.*\n-1\n\+3\n$/s);
  expect([repository(), place.exists('../ran')]).toEqual([before, false]);
  snapshot.remove();
  expect(place.exists('../store')).toBe(false);
});

test.skipIf(process.getuid() === 0)('a change behind a folder that was shut is not passed over', async ({ place }) => {
  place.sh(`mkdir d; echo 1 >d/a; ${COMMIT}; mkdir -m 0 volume`);
  const snapshot = await snap(place);
  expect((await snapshot.changes()).paths).toEqual([]);
  place.sh('echo 2 >d/a; chmod 0 d');
  await expect(snapshot.changes().finally(() => place.sh('chmod 700 d volume'))).rejects.toThrow('Permission denied');
});

test('with autocrlf, a patch holds the changed line alone and applies', async ({ place }) => {
  place.sh(`git config core.autocrlf true; printf '1\r\n2\r\n' | tee a b; ${COMMIT}; cp -r . ../copy`);
  const snapshot = await snap(place);
  place.sh(`printf '1\r\n3\r\n' >a; touch b`);
  await (await snapshot.changes()).writePatch(place.at('../patch'));
  expect(place.read('../patch')).toMatch(/\n 1\n-2\n\+3\n$/);
  place.sh('cd ../copy; git apply ../patch; cmp a ../repo/a');
});

const LFS = `printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize 2\\n' $(sha256sum | cut -c -64)`;

// A file dated ahead is one that git reads again each time, as it does those of a fresh checkout.
test.for([
  ['lfs', 'ago', LFS],
  ['lfs', '', LFS],
  ['crypt', 'ago', 'tr 1 x'],
  ['crypt', '', 'tr 1 x'],
])('behind the filter %s, dated an hour %s, only real changes count', async ([name, when, clean], { place }) => {
  place.write('../clean', clean);
  place.sh(`git config filter.${name}.clean 'sh ${place.root}/clean'; echo '? filter=${name}' >.gitattributes
    echo 1 | tee a b c d e; touch -d '1 hour ${when}' ?; ${COMMIT}; echo 3 | tee d e; cp -a . ../copy`);
  const snapshot = await snap(place);
  place.sh('echo 2 >a; touch b d; chmod +x c');
  const changes = await snapshot.changes();
  expect(changes.paths).toEqual(['a', 'c']);
  await changes.writePatch(place.at('../patch'));
  expect(place.sh('cd ../copy; git apply --include=a ../patch; cat a')).toBe('2\n');
  place.sh('echo 1 >e');
  expect((await snapshot.changes()).paths).toContain('e');
});
