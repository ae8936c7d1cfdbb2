// The package mirrors that the user's own configuration names. The checkout has no say in them.
import path from 'node:path';
import { findRepositoryRoot, readSmallFile } from '../disk/checkout.ts';
import { expandHome, isWithin, realPath } from '../disk/real-path.ts';
import { type HostPattern, targetOf } from '../settings/hosts.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import type { Mask } from '../text/mask.ts';
import { redactFile, withoutUrlCredentials } from './redact-file.ts';

export interface Mirrors {
  hosts: HostPattern[];
  /** The configuration, less its credentials: the text of each file by its path, and the variables. */
  files: Map<string, string>;
  env: Environment;
  /** The proxy that an .npmrc names, as variables. */
  proxyEnv: Environment;
}

const MIRROR_VARIABLE =
  /^(p?npm_config_(.*:)?registry|(COREPACK_NPM|YARN|BUN_CONFIG)_REGISTRY|YARN_NPM_(AUDIT_REGISTRY|REGISTRY_SERVER)|(PIP|UV)_(EXTRA_)?INDEX(_URL)?|UV_DEFAULT_INDEX|(PIP|UV)_FIND_LINKS|PIP_AUDIT_OSV_URL|POETRY_(REPOSITORIES_\w+|PYPI_MIRROR)_URL|GO(PROXY|SUMDB|VULNDB)|CARGO_REGISTRIES_\w+_INDEX|BUNDLE_MIRROR__\w+|(TRIVY_DB_REPOSITORY|GRYPE_DB_UPDATE_URL))$/i;
const FILE_VARIABLE = /^(npm_config_(user|global)config|(PIP|UV)_CONFIG_FILE|GOENV)$/i;
const IN_HOME = '.npmrc .yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .bundle/config .composer/config.json';
const IN_CONFIG = 'pnpm/rc pnpm/config.yaml pip/pip.conf uv/uv.toml pypoetry/config.toml go/env composer/config.json';
const IN_SYSTEM = ['/etc/npmrc', '/etc/pip.conf', '/etc/xdg/pip/pip.conf', '/etc/uv/uv.toml'];
const PROXY_SETTING = /^[ \t]*(https?[-_]?)?proxy[ \t]*[=:][ \t"']*([^\s"']+).*$/gim;
const CERTIFICATE_SETTING = /^[ \t]*(?:cafile|cert|cainfo|(?:https)?caFilePath)\b[ \t=:"']+([^\r\n"']+)/gim;
/** A place to write, which the sandbox would not have. */
const FOLDER_SETTING = /^[ \t]*(cache([-_]?(dir|folder))?|store-?dir|logs-dir|globalFolder)[ \t]*[=:].*$/gim;

function configurationFiles({ cwd, env, userHome, addDir = [] }: Settings): string[] {
  const below = (folder: string, names: string): string[] => names.split(' ').map((name) => path.join(folder, name));
  const checkouts = [cwd, ...addDir].flatMap((folder) => {
    const root = findRepositoryRoot(folder);
    return realPath(root && !isWithin(root, userHome) ? root : folder);
  });
  return [
    ...below(userHome, IN_HOME),
    ...below(env.XDG_CONFIG_HOME || path.join(userHome, '.config'), IN_CONFIG),
    ...below(env.CARGO_HOME || path.join(userHome, '.cargo'), 'config config.toml'),
    ...IN_SYSTEM,
    ...Object.entries(env).flatMap(([name, file]) => (file && FILE_VARIABLE.test(name) ? file : [])),
  ].filter((file) => path.isAbsolute(file) && !checkouts.some((folder) => isWithin(folder, realPath(file))));
}

/** Composer and Bundler keep credentials under any host's name, so only what names a mirror is taken from them. */
function withoutHostCredentials(file: string, text: string): string {
  if (file.endsWith('.bundle/config')) return ['---', ...(text.match(/^BUNDLE_MIRROR__.*/gm) ?? [])].join('\n');
  if (!file.endsWith('.json')) return text;
  const keys = ['repositories', 'packagist', 'packagist.org', 'type', 'url', 'canonical'];
  try {
    const repositories = Object.values(JSON.parse(text).repositories ?? {});
    return JSON.stringify({ repositories }, keys);
  } catch {
    return '{}';
  }
}

function hostsIn(text: string): HostPattern[] {
  const urls = text.replace(/^[ \t]*[#;].*/gm, '').match(/https?:\/\/[^\s"',|;]+/gi) ?? [];
  return urls.filter((url) => URL.canParse(url)).map((url) => targetOf(new URL(url)));
}

/** The certificates in the home folder that the configuration names, without which a mirror would not be trusted. */
function certificatesIn(texts: string[], userHome: string): [file: string, text: string][] {
  return [...texts.join('\n').matchAll(CERTIFICATE_SETTING)].flatMap(([, named = '']) => {
    const file = expandHome(named.trim(), userHome);
    const text = isWithin(userHome, file) ? readSmallFile(file)?.toString() : undefined;
    return text && !text.includes('PRIVATE KEY') ? [[file, text]] : [];
  });
}

export function findMirrors(settings: Settings, mask: Mask): Mirrors {
  const files = new Map<string, string>();
  const proxyEnv: Environment = {};
  for (const file of configurationFiles(settings)) {
    const text = readSmallFile(file)
      ?.toString()
      .replace(/^\ufeff/, '')
      .replace(/\r\n?/g, '\n');
    if (text === undefined) continue;
    for (const [, scheme, url] of text.matchAll(PROXY_SETTING)) {
      proxyEnv[/https/i.test(scheme ?? '') ? 'HTTPS_PROXY' : 'HTTP_PROXY'] ??= url?.includes(':') ? url : undefined;
    }
    const kept = withoutHostCredentials(file, text).replace(PROXY_SETTING, '').replace(FOLDER_SETTING, '');
    files.set(file, redactFile('.npmrc', kept, mask));
  }
  const goProxy = /^GOPROXY=(.+)/m.exec([...files.values()].join('\n'))?.[1];
  const variables = Object.entries({ ...(goProxy && { GOPROXY: goProxy }), ...settings.env })
    .filter(([name]) => MIRROR_VARIABLE.test(name))
    .map(([name, value = '']) => [name, mask.hide(withoutUrlCredentials(value))] as const);
  const hosts = [...files.values(), ...variables.map(([, value]) => value)].flatMap(hostsIn);
  for (const [file, text] of certificatesIn([...files.values()], settings.userHome)) files.set(file, text);
  return { hosts, files, env: Object.fromEntries(variables), proxyEnv };
}
