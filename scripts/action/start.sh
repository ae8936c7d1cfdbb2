#!/usr/bin/env bash
# The Action's one step: finds a Node that is new enough, builds with it unless dist/ is there, and starts the Action.
# The job's variables go on to the agent's commands, so the work is done in subshells, which change none.
set -uo pipefail

set_status() {
  printf 'status=%s\nexit-code=%s\n' "$1" "$2" >>"${GITHUB_OUTPUT:-/dev/null}"
}

give_up() {
  echo "::error title=BoldCreate::$3"
  set_status "$1" "$2"
  exit "$2"
}

# The runner keeps a Node for JavaScript actions beside the program that started this step, and at /__e in a container.
list_nodes() (
  shopt -s nullglob
  worker=$(readlink "/proc/$PPID/exe" 2>/dev/null || ps -o comm= -p "$PPID" 2>/dev/null)
  printf '%s\n' "$(command -v node)" "${worker%/*}"/../externals/node*/bin/node /__e/node*/bin/node \
    "${RUNNER_TOOL_CACHE:-/opt/hostedtoolcache}"/node/*/*/{bin/node,node.exe}
)

find_node() (
  while read -r node; do
    [[ $(NODE_OPTIONS='' "$node" --version 2>/dev/null </dev/null) =~ ^v([0-9]+)\.([0-9]+) ]] || continue
    version=$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
    # npm leaves the bundler's native part out on Node 21, and on 22 before 22.12.
    ((version >= 22012 || (version >= 20020 && version < 21000))) && echo "$node" && return
  done <<<"$(list_nodes)"
  return 1
)

# ripgrep is the one library that is not in the bundle, and a release holds it only for the usual platforms.
has_ripgrep() (
  cd "$1" && NODE_OPTIONS='' "$BOLDCREATE_ACTION_NODE" -e 'import("@vscode/ripgrep")' 2>/dev/null
)

find_entry() {
  root=${BASH_SOURCE[0]%/*}/../..
  if [[ -f $root/dist/action.cjs ]] && has_ripgrep "$root"; then
    echo "$root/dist/action.cjs"
  else
    NODE_OPTIONS='' exec "$BOLDCREATE_ACTION_NODE" "$root/scripts/action/build.js" "$(list_nodes)"
  fi
}

# This stands only if the job is cancelled before the run starts.
set_status interrupted 130
trap 'exit 130' INT TERM

BOLDCREATE_ACTION_NODE=$(find_node) ||
  give_up usage_error 2 "BoldCreate needs Node 20.20, or 22.12 or later, and found none. Add actions/setup-node before this step."
# Unlike $(…), `read` lets a cancel through at once.
trap 'kill $! 2>/dev/null; exit 130' INT TERM
read -r BOLDCREATE_ACTION_ENTRY < <(find_entry) ||
  give_up internal_error 70 "BoldCreate could not be built; the lines above say why."

"$BASH" "${BASH_SOURCE[0]%/*}/provide-sandbox.sh" & wait $!

# The token goes by stdin, since a command could read it from the environment of a process above it.
exec env -u INPUT_GITHUB_TOKEN -u INPUT_GITHUB-TOKEN \
  "$BOLDCREATE_ACTION_NODE" "$BOLDCREATE_ACTION_ENTRY" <<<"${INPUT_GITHUB_TOKEN:-}"
