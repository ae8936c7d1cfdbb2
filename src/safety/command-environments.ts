import { cloudKeyVariables, MODEL_KEY_VARIABLES, SHORTEST_KEY } from '../settings/model-keys.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import type { Mask } from '../text/mask.ts';
import { hardenForListed } from './listed-environment.ts';
import { isIdentityName, isSecretName } from './secret-names.ts';
import { confidentialParts } from './secret-values.ts';

export interface CommandEnvironments {
  /** For commands: no model key. An identity token needs --pass-env, and in the sandbox so does any secret. */
  commandEnv: Environment;
  /** For listed commands: no secret at all. */
  listedEnv: Environment;
}

type VariableTest = (name: string, value: string) => boolean;

function without(env: Environment, isDropped: VariableTest): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name, value = '']) => !isDropped(name, value)));
}

export function modelKeysIn(layers: Environment[]): [name: string, key: string][] {
  return layers
    .flatMap((layer) => MODEL_KEY_VARIABLES.map((name): [string, string] => [name, layer[name]?.trim() ?? '']))
    .filter(([, key]) => key.length >= SHORTEST_KEY);
}

/** Tells the variables that hold a model key of `layers`, under any name. */
function holdsModelKey(layers: Environment[]): VariableTest {
  const names: readonly string[] = MODEL_KEY_VARIABLES;
  const keys = modelKeysIn(layers);
  return (name, value) => names.includes(name) || keys.some(([, key]) => value.includes(key));
}

/** The names of the variables that a command must not read in the runner's own process. */
export function guardedNames(env: Environment): string[] {
  const holdsKey = holdsModelKey([env]);
  return Object.keys(env).filter(
    (name) => holdsKey(name, env[name] ?? '') || isIdentityName(name) || isSecretName(name),
  );
}

export function toCommandEnvironments(
  settings: Pick<Settings, 'env' | 'envFiles'> & Partial<Settings>,
  mask: Mask,
): CommandEnvironments {
  const { env, envFiles, sandbox, passEnv = [] } = settings;
  const cloudKeys = cloudKeyVariables(settings);
  const keyless = without(env, holdsModelKey([env, ...envFiles]));
  const secretless = without(
    keyless,
    (name, value) => isIdentityName(name) || confidentialParts([name, value]).length > 0 || mask.find(value).length > 0,
  );
  const isWithheld = (name: string): boolean =>
    cloudKeys.includes(name) || (sandbox ? !(name in secretless) : isIdentityName(name));
  return {
    commandEnv: without(keyless, (name) => isWithheld(name) && !passEnv.includes(name)),
    listedEnv: hardenForListed(secretless),
  };
}
