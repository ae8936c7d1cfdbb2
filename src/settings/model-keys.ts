import type { Settings } from './settings.ts';

/** The variables that can hold a model's key. Their values reach no command, under any name. */
export const MODEL_KEY_VARIABLES = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_CUSTOM_HEADERS',
  'ANTHROPIC_IDENTITY_TOKEN',
  'OPENAI_API_KEY',
  'OPENAI_IDENTITY_TOKEN',
  'OPENAI_CUSTOM_HEADERS',
  'BOLDCREATE_API_KEY',
  'GEMINI_API_KEY',
  'GOOGLE_API_KEY',
  'OPENROUTER_API_KEY',
  'OLLAMA_API_KEY',
  'AZURE_OPENAI_API_KEY',
  'AWS_BEARER_TOKEN_BEDROCK',
] as const;

/** A shorter value is a placeholder, as local servers take, and no secret. */
export const SHORTEST_KEY = 8;

export type ModelKeyVariable = (typeof MODEL_KEY_VARIABLES)[number];

const AWS_KEY_VARIABLES = [
  'AWS_ACCESS_KEY_ID',
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
  'AWS_WEB_IDENTITY_TOKEN_FILE',
  'AWS_CONTAINER_AUTHORIZATION_TOKEN',
];

/** The variables with which a run on Bedrock gets its credentials. Commands get them only with --pass-env. */
export function cloudKeyVariables({ env, model, fallbackModel, expectModel }: Partial<Settings>): string[] {
  const isOnBedrock = [model, fallbackModel, expectModel].some((name) => /^bedrock(\/|$)/i.test(name ?? ''));
  return isOnBedrock && !env?.AWS_BEARER_TOKEN_BEDROCK?.trim() ? AWS_KEY_VARIABLES : [];
}
