// Where tools keep their caches in the read-only sandbox, whose home folder is empty.
import fs from 'node:fs';
import path from 'node:path';
import { entriesOf, statOf } from '../disk/real-path.ts';
import type { Environment } from '../settings/settings.ts';
import type { SandboxLayout } from './sandbox-layout.ts';

/** Audits have the network, so they take no setting or program from a place that other commands can write. */
export const auditHomeOf = ({ cache }: SandboxLayout): string => path.join(path.dirname(cache), 'audits');

const corepackHomeOf = ({ userHome }: SandboxLayout): string => path.join(userHome, '.cache/node/corepack');

function cacheVariables(cache: string): Environment {
  const at = (name: string): string => path.join(cache, name);
  return {
    XDG_CACHE_HOME: cache,
    XDG_STATE_HOME: at('state'),
    npm_config_cache: at('npm'),
    PIP_CACHE_DIR: at('pip'),
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    UV_CACHE_DIR: at('uv'),
    POETRY_CACHE_DIR: at('pypoetry'),
    RUFF_CACHE_DIR: at('ruff'),
    MYPY_CACHE_DIR: at('mypy'),
    GOCACHE: at('go-build'),
    YARN_INSTALL_STATE_PATH: at('yarn-install-state.gz'),
    YARN_ENABLE_TELEMETRY: '0',
  };
}

/** The user's own git settings are hidden, and with them the leave to read a checkout that another user owns. */
function trustingCheckouts(env: Environment): Environment {
  const at = Number(env.GIT_CONFIG_COUNT) || 0;
  const setting = { [`GIT_CONFIG_KEY_${at}`]: 'safe.directory', [`GIT_CONFIG_VALUE_${at}`]: '*' };
  return { ...env, ...setting, GIT_CONFIG_COUNT: String(at + 1) };
}

export function plainVariables(layout: SandboxLayout, env: Environment): Environment {
  return {
    ...trustingCheckouts(env),
    ...cacheVariables('/tmp/.cache'),
    TMPDIR: '/tmp',
    // The checkout's code may run here, and Python must find a script's neighbours.
    PYTHONSAFEPATH: undefined,
    ...(statOf(corepackHomeOf(layout)) && { COREPACK_HOME: corepackHomeOf(layout) }),
  };
}

/** The user's package stores are read-only, so an audit fetches what it lacks into stores of its own. */
export function auditVariables(layout: SandboxLayout, env: Environment): Environment {
  const at = (name: string): string => path.join(auditHomeOf(layout), name);
  const goModules = path.join(layout.userHome, 'go/pkg/mod/cache/download');
  return {
    ...trustingCheckouts(env),
    ...cacheVariables(at('cache')),
    TMPDIR: at('tmp'),
    NODE_USE_ENV_PROXY: '1',
    COREPACK_HOME: at('corepack'),
    COREPACK_ENABLE_AUTO_PIN: '0',
    PNPM_HOME: at('pnpm'),
    YARN_GLOBAL_FOLDER: at('yarn'),
    YARN_CACHE_FOLDER: at('yarn-cache'),
    POETRY_VIRTUALENVS_IN_PROJECT: statOf(path.join(env.PWD ?? '', '.venv')) ? undefined : 'false',
    CARGO_HOME: at('cargo'),
    GOMODCACHE: at('go-modules'),
    GOFLAGS: `${env.GOFLAGS ?? ''} -modcacherw`.trim(),
    ...(statOf(goModules) && { GOPROXY: `file://${goModules},${env.GOPROXY || 'https://proxy.golang.org,direct'}` }),
  };
}

/** Comes before the first audit, which could leave links there for the runner to follow. */
export function prepareAuditHome(layout: SandboxLayout, settingsFiles: Map<string, string>): void {
  const home = auditHomeOf(layout);
  fs.rmSync(home, { recursive: true, force: true });
  for (const name of ['tmp', 'cargo', 'cache']) fs.mkdirSync(path.join(home, name), { recursive: true, mode: 0o700 });
  for (const [file, text] of settingsFiles) {
    if (/cargo[^/]*\/config(\.toml)?$/.test(file)) fs.writeFileSync(path.join(home, 'cargo/config.toml'), text);
  }
  // The versions of pnpm and Yarn that Corepack already has need not be fetched again.
  const [theirs, ours] = [path.join(corepackHomeOf(layout), 'v1'), path.join(home, 'corepack/v1')];
  for (const tool of entriesOf(theirs)) {
    fs.mkdirSync(path.join(ours, tool.name), { recursive: true });
    for (const { name } of entriesOf(path.join(theirs, tool.name))) {
      fs.symlinkSync(path.join(theirs, tool.name, name), path.join(ours, tool.name, name));
    }
  }
}
