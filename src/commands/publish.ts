import { RunError, UsageError } from '../core/errors.ts';
import { ForgeError } from '../forges/api.ts';
import { watchForEndings } from '../processes/endings.ts';
import { type Delivery, needPullNumber, openDelivery } from '../publish/delivery.ts';
import { readFinishedRun } from '../publish/finished-run.ts';
import { readBaseline } from '../publish/posted.ts';
import { chooseWays, publish } from '../publish/publish.ts';
import { findSecrets } from '../safety/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { defuse, toJsonFile } from '../text/defuse.ts';
import type { Mask } from '../text/mask.ts';

function open(settings: Settings, mask: Mask, ending: AbortController): Delivery {
  watchForEndings(ending);
  // A reader that has gone is no reason to stop half way.
  process.stdout.on('error', () => {});
  return openDelivery({
    env: settings.env,
    choices: settings,
    signal: ending.signal,
    say: (line) => void process.stdout.write(`${defuse(mask.hide(line))}\n`),
    warn: (text) => void process.stderr.write(`${defuse(mask.hide(text))}\n`),
  });
}

/** Delivers a stored run to the forge. Exit 1 means that something could not be delivered. */
export async function runPublish(
  settings: Settings,
  reference: string | undefined,
  ending: AbortController,
): Promise<number> {
  if (!reference) throw new UsageError('Say which run to publish: its --output-dir, its workspace or its ID.');
  const { mask } = await findSecrets(settings);
  const finished = readFinishedRun(settings, reference, mask);
  const delivery = open(settings, mask, ending);
  const problems = await publish(finished, chooseWays(settings, delivery), delivery);
  for (const problem of problems) delivery.warn(problem);
  return problems.length > 0 ? 1 : 0;
}

/** Prints what earlier reviews posted on a pull request, for `--baseline`. */
export async function runThreads(settings: Settings, ending: AbortController): Promise<number> {
  const { mask } = await findSecrets(settings);
  const delivery = open(settings, mask, ending);
  const baseline = await readBaseline(delivery, needPullNumber(delivery, 'boldcreate threads')).catch((error) => {
    throw error instanceof ForgeError ? new RunError({ status: 'failed', reason: mask.hide(error.message) }) : error;
  });
  process.stdout.write(toJsonFile(baseline));
  return 0;
}
