// The ways to a model that need no stored key, and what each must be told.
import { UsageError } from '../../core/errors.ts';
import type { Environment } from '../../settings/settings.ts';

export type MethodName = 'anthropic' | 'openai' | 'aws' | 'google';

interface Method {
  /** Completes "signs in with …". */
  title: string;
  /** For identity federation: all are needed, and the first turns it on. */
  variables?: readonly [string, ...string[]];
}

export const METHODS: Record<MethodName, Method> = {
  anthropic: {
    title: "Anthropic's identity federation",
    variables: ['ANTHROPIC_FEDERATION_RULE_ID', 'ANTHROPIC_ORGANIZATION_ID'],
  },
  openai: {
    title: "OpenAI's identity federation",
    variables: ['OPENAI_IDENTITY_PROVIDER_ID', 'OPENAI_SERVICE_ACCOUNT_ID'],
  },
  aws: { title: 'AWS credentials' },
  google: { title: "Google's application default credentials" },
};

/** Whether the variables ask for this method's identity federation. */
export function isFederated(method: MethodName | undefined, env: Environment): boolean {
  const variable = method && METHODS[method].variables?.[0];
  return Boolean(variable && env[variable]?.trim());
}

/** The variables that may hold a job's identity token, and name a file that does. */
export function identityVariables(method: MethodName): { value: string; file: string } {
  const value = `${method.toUpperCase()}_IDENTITY_TOKEN`;
  return { value, file: `${value}_FILE` };
}

/** Whether a provider with no key can sign in. Federation that is only half set up is a `UsageError`. */
export function canSignIn(method: MethodName, env: Environment): boolean {
  const { title, variables } = METHODS[method];
  if (!variables) return true;
  if (!isFederated(method, env)) return false;
  const isSet = (name: string): boolean => Boolean(env[name]?.trim());
  const missing = variables.find((name) => !isSet(name));
  if (missing) throw new UsageError(`${variables[0]} is set, but ${title} also needs ${missing}.`);
  const { value, file } = identityVariables(method);
  if (isSet(value) || isSet(file) || ['ACTIONS_ID_TOKEN_REQUEST_URL', 'ACTIONS_ID_TOKEN_REQUEST_TOKEN'].every(isSet)) {
    return true;
  }
  throw new UsageError(
    `${title} needs the job's identity token. On GitHub, give the job the permission "id-token: write", which a fork's pull request cannot have. On GitLab, declare ${value} under id_tokens. Elsewhere, set that or ${file}.`,
  );
}
