import fs from 'node:fs';
import { expect } from 'vitest';
import { createCopy, freezeTree } from '../../src/git/private-copy.ts';
import { takeSnapshot } from '../../src/git/snapshot.ts';
import { test } from '../support/place.ts';
import { gitIn } from '../support/spawn.ts';

const { signal } = new AbortController();
const STATE = `find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort | cat -v
  git status --short --branch; git log --oneline --all; git tag; git remote -v`;

async function copyOf(place, tree = '.') {
  const root = place.at(tree);
  const { shadow } = await takeSnapshot({
    git: gitIn(place),
    root,
    store: place.at('../store'),
    leavesOut: () => false,
  });
  const files = (await shadow.git(['ls-files', '-z'])).split('\0').slice(0, -1);
  const original = await freezeTree({
    git: gitIn(place),
    root,
    files,
    folder: place.at('../original'),
    standsAlone: false,
    signal,
  });
  const refresh = createCopy(gitIn(place), original, place.at('../copy'));
  await refresh(signal);
  return () => refresh(signal);
}

test('a copy is the tree byte for byte, and is so again whatever a job did to it', async ({ place }) => {
  place.sh(`mkdir a b c; echo 1 >a/f; echo 2 >b/f; echo 3 >c/f; echo 4 >kept; echo 5 >same-size; ln -s a/f link
    printf 'x\\r\\n' >crlf; echo '* text=auto' >.gitattributes; echo 1 >$'bad\\xff name'; echo 1 >run; chmod +x run
    git add -A; git commit -qm one; git tag v1; git remote add origin 'https://example.com/a "b".git'
    echo staged >>a/f; git add a/f; echo dirty >>a/f; echo 1 >untracked; mkdir ../outside; touch ../outside/safe`);
  const refresh = await copyOf(place);
  const state = place.sh(STATE);
  expect(place.sh(`cd ../copy; ${STATE}`)).toBe(state);
  const { ctimeMs } = fs.statSync(place.at('../copy/kept'));
  place.sh(`cd ../copy; git commit -qam two; git tag -d v1; git remote remove origin; git gc -q --prune=now
    mv a t; mv b a; mv t b; rm -r c; ln -s ../outside c; rm link run; mkdir -p run/x ro/ro; chmod 500 ro
    echo 6 >same-size; touch -r ../repo/same-size same-size`);
  await refresh();
  expect([place.sh(`cd ../copy; ${STATE}`), place.sh(STATE)]).toEqual([state, state]);
  expect(place.sh('ls ../outside')).toBe('safe\n');
  expect(fs.statSync(place.at('../copy/kept')).ctimeMs).toBe(ctimeMs);
});

test('a shallow, detached worktree with a submodule is copied with both histories', async ({ place }) => {
  place.sh(`git init -q ../lib; (cd ../lib; echo 1 >f; git add f; git commit -qm lib)
    git commit -q --allow-empty -m old; git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib; git commit -qm new
    git clone -q --depth 1 "file://$PWD" ../shallow; cd ../shallow; git worktree add -q --detach ../linked
    cd ../linked; git -c protocol.file.allow=always submodule -q update --init`);
  await copyOf(place, '../linked');
  const seen = place.sh(
    'cd ../copy; echo 2 >lib/f; git log --format=%s; git -C lib log --format=%s; git status --short',
  );
  expect(seen).toMatch(/^new\nlib\n [mM] lib\n$/);
  expect(place.read('../linked/lib/f')).toBe('1\n');
});
