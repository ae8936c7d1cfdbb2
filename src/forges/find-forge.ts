import { UsageError } from '../core/errors.ts';
import type { Environment } from '../settings/settings.ts';
import type { Forge } from './forge.ts';
import { openGitea } from './gitea.ts';
import { openGitHub } from './github.ts';
import { openGitLab } from './gitlab.ts';

const GITHUB_API = 'https://api.github.com';

function need(env: Environment, ...names: string[]): string {
  const value = names.map((name) => env[name]?.trim()).find(Boolean);
  if (value) return value;
  throw new UsageError(
    `The forge cannot be reached without ${names.join(' or ')}. Set it; docs/publish.md lists the variables.`,
  );
}

function address(env: Environment, name: string): string | undefined {
  const url = env[name]?.trim().replace(/\/+$/, '');
  if (!url || (URL.canParse(url) && /^https?:/i.test(url))) return url || undefined;
  throw new UsageError(`${name} must be an address that starts with https:// or http://.`);
}

function findGitLab(env: Environment, apiUrl: string, signal: AbortSignal): Forge {
  // A fork's pipeline has a project of its own.
  const project = need(env, 'CI_MERGE_REQUEST_PROJECT_ID', 'CI_PROJECT_ID', 'CI_PROJECT_PATH');
  const page = address(env, 'CI_MERGE_REQUEST_PROJECT_URL') ?? address(env, 'CI_PROJECT_URL');
  const gitUrl = `${page ?? `${apiUrl.replace(/\/api\/v4$/, '')}/${env.CI_PROJECT_PATH ?? project}`}.git`;
  return openGitLab({ apiUrl, gitUrl, project, token: need(env, 'GITLAB_TOKEN'), signal });
}

/** The forge that the CI's usual variables name. A token goes only to the server that they name, never to a default one. */
export function findForge(env: Environment, signal: AbortSignal): Forge {
  const gitlabApi = address(env, 'CI_API_V4_URL');
  if (gitlabApi) return findGitLab(env, gitlabApi, signal);
  const project = need(env, 'GITHUB_REPOSITORY');
  if (!/^[\w.-]+\/[\w.-]+$/.test(project)) {
    throw new UsageError(`GITHUB_REPOSITORY must be OWNER/NAME, not ${JSON.stringify(project)}.`);
  }
  const [givenApi, givenServer] = [address(env, 'GITHUB_API_URL'), address(env, 'GITHUB_SERVER_URL')];
  const isGitea = Boolean(env.GITEA_ACTIONS) || /\/api\/v1$/.test(givenApi ?? '');
  const isPublic = !isGitea && (givenServer ?? 'https://github.com') === 'https://github.com';
  const apiUrl = givenApi ?? (isPublic ? GITHUB_API : need(env, 'GITHUB_API_URL'));
  const server = givenServer ?? apiUrl.replace(/\/api\/v[13]$/, '').replace('://api.', '://');
  const connection = { apiUrl, gitUrl: `${server}/${project}.git`, project, signal };
  return isGitea
    ? openGitea({ ...connection, token: need(env, 'GITEA_TOKEN', 'GITHUB_TOKEN') })
    : openGitHub({ ...connection, token: need(env, 'GITHUB_TOKEN', 'GH_TOKEN') });
}
