import { UsageError } from '../core/errors.ts';
import type { Model } from '../core/model.ts';
import type { Settings } from '../settings/settings.ts';
import { findRun } from '../workspace/workspace.ts';
import type { ModelDeps } from './deps.ts';
import { endpointOf } from './endpoint.ts';
import { openLink } from './link.ts';
import { chooseModel, type ModelName, parseModelName } from './model-name.ts';
import { withRetries } from './retry.ts';

/** Its `reply` makes a single try, and may reject with a `TransientError`. */
export async function openWithoutRetries(name: ModelName, settings: Settings, deps: ModelDeps): Promise<Model> {
  if (name.provider !== 'local') return openLink(name, endpointOf(name, settings.env), settings, deps);
  const { LocalModel } = await import('./local/local-model.ts');
  return new LocalModel(name.id, settings, deps);
}

/** The model that the settings ask for. Bad settings are a `UsageError`, and no request is made. */
export async function openModel(settings: Settings, deps: ModelDeps): Promise<Model> {
  if (settings.replay) {
    const { openReplay } = await import('./replay/replay.ts');
    const replay = openReplay(findRun(settings, settings.replay), deps.run);
    deps.note('info', `This is a replay of ${settings.replay}: its replies are served again, and no model is asked.`);
    return replay;
  }
  const first = await openWithoutRetries(chooseModel(settings.model, settings.env), settings, deps);
  const fallback = settings.fallbackModel
    ? await openWithoutRetries(
        parseModelName(settings.fallbackModel, '--fallback-model', settings.env),
        { ...settings, price: undefined },
        deps,
      )
    : undefined;
  if (fallback && !fallback.hasPrice && Number.isFinite(settings.maxBudgetUsd)) {
    throw new UsageError(
      `--max-budget-usd cannot be kept, since the price of ${fallback.name} is not known. Use --max-total-tokens.`,
    );
  }
  return withRetries(first, fallback, deps.note);
}
