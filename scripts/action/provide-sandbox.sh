#!/usr/bin/env bash
# Gives GitHub's hosted Linux runners a working bubblewrap. Such a machine serves one job, so it is ours to change.
# A self-hosted runner and a job's container are left as they are. Whatever fails here, the run goes on and says what it lacks.
[[ ${RUNNER_ENVIRONMENT:-} == github-hosted && ${RUNNER_OS:-} == Linux ]] || exit 0
[[ ${BOLDCREATE_UNLISTED:-} != refuse || ${INPUT_ARGS:-} == *--sandbox* ]] || exit 0

works() { bwrap --unshare-user --unshare-all --ro-bind / / --proc /proc true; }
as_root() { sudo -n timeout 90 "$@"; }
install() { as_root apt-get install -y -qq --no-install-recommends bubblewrap; }

provide() {
  works && return
  # A container has the runner's own programs mounted here.
  [[ ! -d /__e ]] || return 0
  # The image's package lists are often fresh enough.
  command -v bwrap || install || { as_root apt-get update -qq && install; }
  # Ubuntu 24.04 forbids the namespaces that it needs.
  works || { as_root sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 && works; }
}

provide </dev/null >/dev/null 2>&1 ||
  echo "::warning title=BoldCreate::bubblewrap could not be set up, so there is no sandbox. Run 'boldcreate doctor' to see why."
