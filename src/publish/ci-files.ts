import type { Environment } from '../settings/settings.ts';

const FOLDERS = /^\.(github|gitea|forgejo|gitlab|circleci|buildkite|woodpecker|teamcity|tekton|ci)(\/|$)/i;
const FILES =
  /(^|\/)(Jenkinsfile[^/]*|CODEOWNERS|(action|[^/]*\.gitlab-ci|\.travis|\.drone|\.woodpecker|\.?appveyor|\.?azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild|buildspec)\.ya?ml)$/i;

/** Whether a file says what CI runs, or who must approve. Pushing one could run a model's code with the CI's secrets. */
export function isCiFile(file: string, env: Environment): boolean {
  return FOLDERS.test(file) || FILES.test(file) || file === env.CI_CONFIG_PATH;
}
