import { type Payload, readPayload } from '../forges/ci-event.ts';
import type { Environment } from '../settings/settings.ts';

/** What the event behind this job means for a run. */
interface Trigger {
  /** Where the checkout may be a pull request's: a commit that its author did not write. */
  trustedCommit: string | undefined;
  isFromFork: boolean;
}

function findTrustedCommit(payload: Payload, ownCommit = ''): string | undefined {
  const { pull_request: pull, issue, merge_group: queued, workflow_run: earlier } = payload;
  if (pull) return pull.base?.sha ?? '';
  // These events name no base, but run on the default branch.
  const isAboutPull = issue?.pull_request !== undefined || earlier?.event?.startsWith('pull_request');
  return queued?.base_sha ?? (isAboutPull ? ownCommit : undefined);
}

export function readTrigger(env: Environment): Trigger {
  const payload = readPayload(env);
  return {
    trustedCommit: findTrustedCommit(payload, env.GITHUB_SHA),
    isFromFork: payload.pull_request?.head?.repo?.fork === true,
  };
}
