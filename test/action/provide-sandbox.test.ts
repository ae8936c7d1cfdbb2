// The runner's programs are stand-ins that keep a record, so nothing on this machine is installed or changed.
import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { test } from '../support/place.ts';
import { ROOT } from './run-action.ts';

const SUDO = `#!/bin/bash
shift 3; echo "$1 $2" >>calls
case "$1 $2" in
  'apt-get update') : >updated ;;
  'apt-get install') [[ -e updated ]] && /bin/cp spare bin/bwrap ;;
  sysctl*) : >allowed ;;
esac`;

function provide(place, env, sudo = SUDO) {
  place.write('bin/sudo', sudo);
  place.write('spare', '#!/bin/bash\n[[ -e allowed ]]');
  place.sh('chmod +x bin/sudo spare; : >calls');
  const { status, stdout } = spawnSync('/bin/bash', [`${ROOT}/scripts/action/provide-sandbox.sh`], {
    cwd: place.cwd,
    env: { PATH: place.at('bin'), RUNNER_ENVIRONMENT: 'github-hosted', RUNNER_OS: 'Linux', ...env },
    encoding: 'utf8',
  });
  expect(status).toBe(0);
  return `${place.read('calls')}${stdout}`;
}

test('a hosted runner gets bubblewrap and namespaces, once, and no other machine is touched', ({ place }) => {
  for (const env of [
    { RUNNER_ENVIRONMENT: 'self-hosted' },
    { RUNNER_OS: 'macOS' },
    { BOLDCREATE_UNLISTED: 'refuse' },
  ]) {
    expect(provide(place, env)).toBe('');
  }
  expect(provide(place, {}, '#!/bin/bash\nexit 1')).toMatch(/^::warning .*no sandbox/);
  expect(provide(place, {})).toBe('apt-get install\napt-get update\napt-get install\nsysctl -qw\n');
  expect(provide(place, {})).toBe('');
});
