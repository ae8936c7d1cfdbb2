import { UsageError } from '../core/errors.ts';
import type { Environment } from '../settings/settings.ts';
import { onOff } from '../settings/values.ts';

/** Each sets the variable of the same name. */
// biome-ignore format: grouped by provider
const CREDENTIAL_INPUTS = [
  'anthropic-api-key', 'anthropic-federation-rule-id', 'anthropic-organization-id', 'anthropic-service-account-id', 'anthropic-workspace-id',
  'openai-api-key', 'openai-identity-provider-id', 'openai-service-account-id',
] as const;

/** As in action.yml. */
// biome-ignore format: grouped by subject
export const INPUT_NAMES = [
  'prompt', 'prompt-file', 'input', 'input-file',
  ...CREDENTIAL_INPUTS, 'model',
  'mode', 'allowed-tools',
  'verify', 'protect', 'json-schema', 'fail-on', 'patch', 'sarif',
  'timeout', 'background-wait', 'command-timeout',
  'working-directory', 'args',
  'review', 'expect', 'baseline', 'failed-logs', 'trigger',
  'publish', 'from', 'key', 'comment', 'comment-key', 'github-token',
] as const;

export type InputName = (typeof INPUT_NAMES)[number];
/** One that was not given is empty. */
export type Inputs = Record<InputName, string>;

/** With these a command could set outputs, or the variables and PATH of later steps. */
const RUNNERS_OWN = /^(GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)|ACTIONS_RUNTIME_TOKEN|BOLDCREATE_ACTION_\w+)$/;

/** action.yml sets the first. Some runners add the second by themselves. */
function variablesOf(name: InputName): string[] {
  return [name.replaceAll('-', '_'), name].map((spelling) => `INPUT_${spelling.toUpperCase()}`);
}

export function readInputs(env: Environment): Inputs {
  const read = (name: InputName): string => {
    const values = variablesOf(name).map((variable) => env[variable]);
    const value = values.find(Boolean) ?? '';
    return name === 'input' || name === 'prompt' ? value : value.trim();
  };
  return Object.fromEntries(INPUT_NAMES.map((name) => [name, read(name)])) as Inputs;
}

export function isOn(inputs: Inputs, name: 'comment' | 'review'): boolean {
  const value = onOff.parse(inputs[name] || 'false');
  if (value !== undefined) return value;
  throw new UsageError(`The input ${name} must be ${onOff.expects}, not ${JSON.stringify(inputs[name])}.`);
}

/** The job's variables, without any input and without the runner's own. */
export function jobEnvironment(env: Environment): Environment {
  const inputs = INPUT_NAMES.flatMap(variablesOf);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !inputs.includes(name) && !RUNNERS_OWN.test(name)));
}

/** Print mode keeps the keys among these from every command. */
export function keyVariables(inputs: Inputs): Environment {
  const given = CREDENTIAL_INPUTS.filter((name) => inputs[name]);
  return Object.fromEntries(given.map((name) => [name.replaceAll('-', '_').toUpperCase(), inputs[name]]));
}
