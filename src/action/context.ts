import type { Environment } from '../settings/settings.ts';
import type { Mask } from '../text/mask.ts';
import type { Evidence } from './evidence.ts';
import type { Inputs } from './inputs.ts';
import type { Outputs } from './outputs.ts';

/** One use of the Action. */
export interface ActionContext {
  env: Environment;
  inputs: Inputs;
  /** Private to this use. */
  folder: string;
  mask: Mask;
  cancel: AbortSignal;
  warn(text: string): void;
  setOutputs(outputs: Outputs): void;
}

/** What the step has to do, once the forge has been asked. */
export interface Work {
  inputs: Inputs;
  /** More flags for the run. */
  flags: string[];
  /** The run of an earlier job, in place of a new one. */
  earlier?: Evidence;
  /** Returns what could not be delivered. */
  deliver(evidence: Evidence): Promise<string[]>;
}
