#!/usr/bin/env bash
# Makes a release: a commit on top of HEAD that also holds dist/ and ripgrep, and the tag vVERSION on it.
# It moves no branch, leaves the working tree and the index as they are, and pushes nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

# Those of GitHub's hosted runners. On any other, the Action builds itself.
PLATFORMS='linux-x64 linux-arm64 darwin-x64 darwin-arm64 win32-x64 win32-arm64'

fail() {
  echo "scripts/release.sh: $*" >&2
  exit 2
}
install() { npm ci --ignore-scripts --include=optional --prefer-offline --no-audit --no-fund --loglevel=error "$@" >&2; }

(($# == 0)) || fail "it takes no arguments. The version is that of package.json."
[[ -z $(git status --porcelain --untracked-files=no) ]] || fail "commit your changes first, since a release is built from HEAD."
source=$(git rev-parse HEAD)
repository=$(git rev-parse --absolute-git-dir)
tag=v$(node -p 'require("./package.json").version')
! git show-ref --quiet --verify "refs/tags/$tag" || fail "the tag $tag exists. Raise the version in package.json."
git var GIT_COMMITTER_IDENT >/dev/null

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/tree" "$work/ripgrep"
git archive "$source" | tar -x -C "$work/tree"
cd "$work/tree"

install --include=dev
node scripts/build.js
node scripts/build-types.js

# Each comes through the lock file, so npm checks its hash.
for platform in $PLATFORMS; do
  install --omit=dev --os="${platform%-*}" --cpu="${platform#*-}"
  [[ -d node_modules/@vscode/ripgrep-$platform ]] || fail "npm installed no ripgrep for $platform. It must be version 10 or later."
  cp -R node_modules/@vscode/. "$work/ripgrep"
done
rm -rf node_modules
mkdir node_modules
mv "$work/ripgrep" node_modules/@vscode
chmod +x node_modules/@vscode/*/bin/*

in_release() { GIT_INDEX_FILE=$work/index git --git-dir="$repository" --work-tree=. -c core.autocrlf=false "$@"; }
in_release read-tree "$source"
in_release add --force dist node_modules
commit=$(in_release commit-tree -p "$source" -m "Release $tag" "$(in_release write-tree)")
in_release tag -a -m "Release $tag" "$tag" "$commit"
echo "Tagged $commit as $tag. To publish it: git push origin $tag"
