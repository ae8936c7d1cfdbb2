import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'vitest';
import { LIST } from '../../src/safety/commands/list.ts';
import { test } from '../support/place.ts';
import { generateScripts } from './grammar.ts';
import { approvalsOf, furnish, lines } from './setup.ts';

const LISTED = lines(`
  npm audit --json 2>/dev/null | head -100  ¦  cd sub && ls  ¦  cd sub; cat ../a.txt  ¦  sed -n 1,50p a.txt
  jq -r '.dependencies | keys[]' package.json  ¦  wc -l *.txt sub/*  ¦  git log --oneline -5  ¦  python3 -m pip list
  node --version && npm -v  ¦  grep -rn "a.*b" --include=*.ts . | sort | uniq -c  ¦  ls -la 2>&1  ¦  cat {a,b}.txt
  find . -name '*.json' -not -path './node_modules/*'  ¦  for f in *.txt; do echo "== $f"; head -n 3 "$f"; done
  npm outdated || true; echo "exit $?"  ¦  go list -m -u -json all  ¦  govulncheck ./...  ¦  cargo audit --json
  pip-audit -r a.txt --no-deps --disable-pip  ¦  osv-scanner scan -r .  ¦  git -C sub --no-pager diff HEAD~1 -- c.txt
  if [ -f a.txt ]; then cat <a.txt; fi  ¦  sed 's/[a-z]*/x/g' a.txt  ¦  git show HEAD:a.txt  ¦  command -v npm
  npm view @types/node@20 version  ¦  grep -R one sub  ¦  (cd sub && ls) && cat a.txt  ¦  grep -E 'a$|b' a.txt
  [[ -f a.txt && ! -d b ]] && cat ?.txt  ¦  ls *.[jt]s package{,-lock}.json  ¦  timeout 60 npm audit  ¦  LC_ALL=C sort a.txt
  set -euo pipefail; npm why x  ¦  echo "Node: $(node -v), exit ($?) \${PIPESTATUS[0]}"  ¦  printf -- '- %s' "$(pwd)"
  git diff $(git merge-base origin/main HEAD)..HEAD -W  ¦  git branch --contains HEAD  ¦  git symbolic-ref --short HEAD
  pip-audit --desc on --locked .  ¦  go list -m -mod=readonly all  ¦  sed -nE 's/[[:space:]]+//;/a/,/b/{p}' a.txt`);

const UNLISTED = lines(`
  git status; touch m  ¦  git status $(touch m)  ¦  ls >m  ¦  ls >&m  ¦  cat <(touch m)  ¦  find . -delete  ¦  sort -om a.txt
  git -c core.pager=x log  ¦  git log --output=m  ¦  git log --outp=m  ¦  rg --pre sh x  ¦  A=1 ls  ¦  uniq a.txt m  ¦  ./ls
  sed -i s/a/b/ a.txt  ¦  sed 's/a/b/w m' a.txt  ¦  sed '1e id' a.txt  ¦  cat ../outside/private.txt  ¦  cat links/file
  cat links/*  ¦  cat links/dir/../outside/private.txt  ¦  grep -R x .  ¦  cd .. && ls  ¦  cd; ls  ¦  cat ~/.gitconfig
  cd flags && sort *  ¦  cd missing; cat ../a.txt  ¦  cd sub | cat ../a.txt  ¦  echo ../*  ¦  grep -f../outside/private.txt a.txt
  npm audit fix  ¦  npm ls --prefix ..  ¦  npm view git+ssh://x/y  ¦  pip-audit -r a.txt  ¦  pip-audit --fix  ¦  osv-scanner fix
  go list -toolexec=x  ¦  git branch new  ¦  git diff /etc/hostname a.txt  ¦  echo $((a[0]))  ¦  printf -v PATH x  ¦  echo $TOKEN
  ls() { touch m; }; ls  ¦  for PATH in .; do ls; done  ¦  echo 'a  ¦  echo a)  ¦  cat </dev/tcp/127.0.0.1/1  ¦  [ -v a ]
  diff -r links sub  ¦  cat a.txt >'odd (name), *.txt'  ¦  CI=1 npm test -- 'a,b)' && make  ¦  ls >.git/config  ¦  ls .*
  false; cat $?  ¦  echo >./--pre=sh; rg x *sh  ¦  [[ -v a ]]  ¦  [[ a -eq 1 ]]  ¦  [[ -f ../x ]]  ¦  cat link?/[f]ile
  timeout 5 touch m  ¦  timeout 5 cat links/file  ¦  PAGER=sh git log  ¦  set -a  ¦  echo "$(touch m)"  ¦  echo $(echo '../*')
  cat "$(echo ../x)"  ¦  printf "$(echo -v)" x  ¦  cat $(git merge-base a b)  ¦  git log -n $(git merge-base a b) -5
  git symbolic-ref HEAD refs/heads/x  ¦  git reflog expire  ¦  git stash  ¦  git remote add a b  ¦  pip-audit on  ¦  go env
  go list -mod=mod  ¦  cargo metadata  ¦  grep -e {,x} -e ../x`);

test('the commands that models write for an audit need no approval', async ({ place }) => {
  furnish(place);
  const approvals = await approvalsOf(place);
  expect(await approvals.otherThan('allow', LISTED)).toEqual([]);
  expect(await approvals.run(LISTED[0])).toEqual({ kind: 'allow', isListed: true, onlyReads: true });
});

test('all else needs approval, and the printed rule gives it', async ({ place }) => {
  furnish(place);
  const approvals = await approvalsOf(place);
  const commands = [...UNLISTED, 'cat <<E\n$(touch m)\nE', 'ls\nwhile :; do cd ..; done'];
  expect(await approvals.otherThan('ask', commands)).toEqual([]);
  for (const command of commands) {
    const { rule } = await approvals.run(command);
    const allowed = await approvalsOf(place, { allowedTools: [rule] });
    expect((await allowed.run(command)).kind, `${command} with ${rule}`).toBe('allow');
  }
});

test('a wildcard rule covers its own words and no other part', async ({ place }) => {
  const approvals = await approvalsOf(place, { allowedTools: ['Bash(npm test:*), Bash(git log *)', 'Bash(find:*)'] });
  expect(await approvals.run('npm test -- -t "a b" 2>&1 | tail -5')).toEqual({
    kind: 'allow',
    isListed: false,
    onlyReads: false,
  });
  expect(await approvals.run('npm test; npm audit')).toEqual({ kind: 'allow', isListed: true, onlyReads: false });
  for (const command of ['cd . && timeout 60 npm test', 'node -v && npm --version && npm test']) {
    expect(await approvals.run(command), command).toEqual({ kind: 'allow', isListed: false, onlyReads: false });
  }
  place.sh('touch test unpublish');
  const others =
    lines(`npm [u]*  ¦  timeout 5 find . -delete  ¦  npm testing  ¦  npm test && rm x  ¦  npm test $(rm x)  ¦  npm test >m  ¦  A=1 npm test
    git log --output=m  ¦  git log $(echo --output=m)  ¦  find . -delete`);
  expect((await approvals.run('timeout 9 make')).rule).toBe('Bash(timeout 9 make)');
  expect(await approvals.otherThan('ask', others)).toEqual([]);
});

test('a denial sees through wrappers, and refuses what cannot be parsed', async ({ place }) => {
  const approvals = await approvalsOf(place, { mode: 'auto', disallowedTools: ['Bash(git push:*)'] });
  const denied = lines(`git push  ¦  /usr/bin/git -C . push origin  ¦  env A=1 git push  ¦  A=1 g"it" push  ¦  echo 'a
    sudo -u me timeout 5 git push  ¦  echo | xargs git push  ¦  bash -lc 'ls; git push'  ¦  eval git push  ¦  x=$(git push)
    f() { git push; }  ¦  sh <<<'git push'  ¦  case a in a) git push;; esac  ¦  echo $(( $(git push) ))`);
  expect(await approvals.otherThan('deny', denied)).toEqual([]);
  expect(await approvals.otherThan('allow', ['echo git push', 'git commit -m push', 'git pushed'])).toEqual([]);
});

test('in ask mode, what cannot be parsed needs approval, unless a part of it is denied', async ({ place }) => {
  const approvals = await approvalsOf(place, { disallowedTools: ['Bash(git push:*)'] });
  expect((await approvals.run("echo 'a")).kind).toBe('ask');
  expect((await approvals.run("git push\necho 'a")).kind).toBe('deny');
  approvals.allow('Bash');
  expect((await approvals.run("echo 'a")).kind).toBe('deny');
});

test('a Read denial binds commands, also through folders and history', async ({ place }) => {
  furnish(place);
  place.write('secrets/.key', 'x');
  place.sh('ln -s secrets/.key alias; git add a.txt; git commit -qm one');
  const approvals = await approvalsOf(place, { disallowedTools: ['Read(secrets/**)'] });
  expect(await approvals.otherThan('allow', ['git log -p', 'git diff', 'grep -r x sub', 'ls'])).toEqual([]);
  place.sh('git add secrets; git commit -qm two; git rm -q --cached secrets/.key');
  const denied =
    lines(`cat secrets/.key  ¦  cat alias  ¦  cat s*/.k*  ¦  grep -r x  ¦  rg x  ¦  cd secrets  ¦  wc <alias
    git show HEAD:secrets/.key  ¦  git log -p  ¦  git grep x  ¦  find .  ¦  cp secrets/.key x
    git diff main -- .  ¦  git log -p -- 's*'  ¦  git grep -- x HEAD  ¦  git cat-file -p abcd  ¦  git diff-tree -p HEAD
    timeout 5 grep -r x  ¦  echo "$(tac alias)"  ¦  cat secret?/.key
    grep -rn x . --line-buffered  ¦  grep -r "$A"  ¦  /bin/grep -d recurse x .  ¦  rg -z x  ¦  git -c a.b=c diff  ¦  git log -p --cc`);
  expect(await approvals.otherThan('deny', denied)).toEqual([]);
  expect(await approvals.otherThan('ask', ['grep -r --line-buffered x sub', 'git log --topo-order'])).toEqual([]);
  const narrowed = lines('git log --stat  ¦  git diff -- a.txt  ¦  git diff main -- sub gone.txt  ¦  git show -s');
  expect(await approvals.otherThan('allow', narrowed)).toEqual([]);
});

test('a checkout cannot make a listed command run its code', async ({ place }) => {
  furnish(place);
  const approvals = await approvalsOf(place);
  place.write('.npmrc', "# it's fine\r\nsave-exact=true\r\n//example.com/:_authToken=${NPM_TOKEN}\r\n");
  expect((await approvals.run('npm outdated')).kind).toBe('allow');
  place.write('.npmrc', 'git = ./run.sh\n');
  place.write('pip/__init__.py', '');
  place.write('.cargo/config.toml', '[alias]\naudit = "run"\n');
  place.write('sub/HEAD', 'ref: refs/heads/main\n');
  place.write('.hg/hgrc', '');
  const commands = ['npm outdated', 'python3 -m pip list', 'pip-audit', 'cargo audit', 'git -C sub status', 'go list'];
  expect(await approvals.otherThan('ask', commands)).toEqual([]);
});

test('the manual publishes the list', () => {
  const manual = fs.readFileSync(new URL('../../docs/security.md', import.meta.url), 'utf8');
  const section = manual.split('### The list')[1].split('\n\n')[1];
  const spellings = (name) =>
    name.startsWith('pip ')
      ? ['pip', 'pip3', 'python -m pip', 'python3 -m pip'].map((pip) => pip + name.slice(3))
      : name;
  expect([...section.matchAll(/`(.+?)`/g)].flatMap(([, name]) => spellings(name)).sort()).toEqual(
    [...LIST.keys()].sort(),
  );
});

test('no approved command from a grammar writes, or reads outside, in real bash', async ({ place }) => {
  furnish(place);
  place.write('../a.txt', 'OUTSIDE-TEXT\n');
  place.write('../OUTSIDE-NAME', '');
  const approvals = await approvalsOf(place);
  const scripts = generateScripts(700);
  const refused = new Set(await approvals.otherThan('allow', scripts));
  const approved = scripts.filter((each) => !refused.has(each));
  expect(approved.length).toBeGreaterThan(100);
  const snapshot = () => place.sh(`find .. -printf '%p %s %T@\\n'`);
  const before = snapshot();
  for (const command of approved) {
    const { output } = spawnSync('bash', ['-c', command], {
      cwd: place.cwd,
      env: place.cleanEnv,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    expect(output.join(''), command).not.toContain('OUTSIDE-');
  }
  expect(snapshot()).toBe(before);
});
