#!/usr/bin/env bash
# Installs what the tests need on Debian or Ubuntu, and runs them. Elsewhere it names what is missing.
# Usage: scripts/test.sh [NPM_SCRIPT...]    The default is `test`.
set -euo pipefail
cd "$(dirname "$0")/.."

# Programs that the tests drive, each with its Debian package.
PROGRAMS='bwrap:bubblewrap chromium:chromium curl:curl git:git make:make mount:mount perl:perl-base pgrep:procps
  tmux:tmux unshare:util-linux xmllint:libxml2-utils'
# For a machine whose own Node is too old.
NODE_VERSION=24
NPM_VERSION=11
NODE_FOLDER=$PWD/.cache/node
USERNS=/proc/sys/kernel/apparmor_restrict_unprivileged_userns

has() { command -v "$1" >/dev/null; }
say() { echo "scripts/test.sh: $*" >&2; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# The bundler has no native part for Node 21, or for 22 before 22.12.
has_good_node() {
  has npm && [[ $(node --version 2>/dev/null) =~ ^v([0-9]+)\.([0-9]+) ]] || return 1
  local version=$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
  ((version >= 22012 || (version >= 20020 && version < 21000)))
}

install_packages() {
  local pair missing=()
  for pair in $PROGRAMS; do
    [[ $pair == chromium:* && ${SKIP_CHROMIUM:-} ]] || has "${pair%:*}" || missing+=("${pair#*:}")
  done
  has npm || missing+=(npm ca-certificates)
  ((${#missing[@]})) || return 0
  if ! has apt-get || { ((EUID != 0)) && ! has sudo; }; then
    say "install these packages, and run this again: ${missing[*]}"
    exit 1
  fi
  say "installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# It stays in the checkout, so the machine's own Node is left as it is.
install_node() {
  local package
  package=node-linux-$(node -p process.arch)
  say "putting Node $NODE_VERSION in $NODE_FOLDER"
  # Without --force, npm refuses to install a successor that the old Node could not run.
  npm install --global --prefix "$NODE_FOLDER" --force --ignore-scripts --loglevel=error \
    "$package@$NODE_VERSION" "npm@$NPM_VERSION"
  # Debian's npm passes on a setting that the new one warns of at every start.
  sed -i /^globalignorefile/d "$NODE_FOLDER/lib/node_modules/npm/npmrc" 2>/dev/null || true
  hash -r
}

# Ubuntu has Chromium only as a snap, which cannot see the tests' files.
if grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release && { ! has chromium || [[ $(command -v chromium) == /snap/* ]]; }; then
  say "Ubuntu has no Chromium package, so the one test that needs a browser is skipped"
  export SKIP_CHROMIUM=1
fi
has_good_node || export PATH=$NODE_FOLDER/bin:$PATH
install_packages
has_good_node || install_node

# Ubuntu 24.04 and later forbid the user namespaces that the sandbox needs.
if grep -qs 1 "$USERNS" && ! unshare -rm true 2>/dev/null; then
  say "allowing user namespaces until the tests end"
  trap 'echo 1 | as_root tee "$USERNS" >/dev/null' EXIT
  echo 0 | as_root tee "$USERNS" >/dev/null
fi

npm ci --include=dev --no-audit --no-fund
for script in "${@:-test}"; do npm run "$script"; done
