import { UsageError } from '../core/errors.ts';
import type { Model } from '../core/model.ts';
import { type Run, totalTokens } from '../core/run.ts';
import type { Ending, Limit } from '../core/status.ts';
import type { Settings } from '../settings/settings.ts';
import { plural } from '../text/units.ts';

const UNATTENDED_TURNS = 500;
const UNATTENDED_BUDGET_USD = 25;

/** The limit that forbids another request, given the turns that one agent has had. Cost and tokens are the whole run's. */
export type CheckLimits = (turns: number) => Ending | undefined;

const OTHER_CAPS = 'state its price with --price IN,OUT, or set --max-total-tokens';

/** What to tell the user of an unattended run that will be held to a guessed price, if this one will. */
export function capWarning({ maxBudgetUsd, maxTotalTokens }: Settings, { unpriced }: Model): string | undefined {
  if (!unpriced || maxBudgetUsd !== undefined || maxTotalTokens !== undefined) return undefined;
  return `The price of ${unpriced} is unknown, so the run is limited to the tokens that $${UNATTENDED_BUDGET_USD} would buy at the dearest known price. To change that, ${OTHER_CAPS}.`;
}

export function createLimits(settings: Settings, model: Model, run: Run, isUnattended: boolean): CheckLimits {
  if (Number.isFinite(settings.maxBudgetUsd) && !model.hasPrice) {
    throw new UsageError(
      `The price of ${model.name} is unknown, so --max-budget-usd cannot be kept. State it with --price IN,OUT, or use --max-total-tokens instead.`,
    );
  }
  const maxTurns = settings.maxTurns ?? (isUnattended ? UNATTENDED_TURNS : Infinity);
  const budget = settings.maxBudgetUsd ?? (isUnattended ? UNATTENDED_BUDGET_USD : Infinity);
  const maxTokens = settings.maxTotalTokens ?? Infinity;
  // A limit on tokens that the user chose takes the place of the one that a guessed price gives.
  const isGuessing = settings.maxTotalTokens === undefined || settings.maxBudgetUsd !== undefined;
  const reached = (limit: Limit, what: string, advice: string): Ending => ({
    status: 'incomplete',
    limit,
    reason: `The limit of ${what} was reached before the job was done; ${advice}.`,
  });
  return (turns) => {
    if (run.pricedUsd >= budget) return reached('budget', `$${budget}`, 'raise --max-budget-usd');
    if (isGuessing && run.pricedUsd + run.assumedUsd >= budget) {
      return reached(
        'tokens',
        `$${budget} in tokens, at the dearest known price for a model that has none,`,
        OTHER_CAPS,
      );
    }
    if (totalTokens(run) >= maxTokens) return reached('tokens', plural(maxTokens, 'token'), 'raise --max-total-tokens');
    return turns >= maxTurns ? reached('turns', plural(maxTurns, 'turn'), 'raise --max-turns') : undefined;
  };
}
