import { UsageError } from '../core/errors.ts';
import type { Environment } from '../settings/settings.ts';
import { isFederated } from './credentials/methods.ts';
import { keyVariable, PROVIDERS, type Provider, type ServerName } from './providers.ts';

export interface ServedName {
  provider: ServerName;
  id: string;
  /** It was written as `ID[1m]`, which is Claude Code's way to ask for a window of a million tokens. */
  hasLongWindow?: boolean;
}

/** The default local model has an empty ID. */
export type ModelName = ServedName | { provider: 'local'; id: string };

const ALIASES = new Map([
  ['sonnet', 'claude-sonnet-5-6'],
  ['opus', 'claude-opus-5-6'],
  ['haiku', 'claude-haiku-5-5'],
  ['fable', 'claude-fable-5-2'],
]);

const FAMILIES: [RegExp, ServerName][] = [
  [/^claude-/i, 'anthropic'],
  [/^gpt-/i, 'openai'],
  [/^gemini-/i, 'gemini'],
];

const SERVERS = Object.entries(PROVIDERS) as [ServerName, Provider][];
const PROVIDER_NAMES = [...SERVERS.map(([name]) => name), 'local' as const];

const WAYS_IN = `No model is set up. Choose a way in:
  Anthropic      set ANTHROPIC_API_KEY
  OpenAI         set OPENAI_API_KEY
  CI, no key     see docs/credentials.md for identity federation, Bedrock and Vertex
  your server    set BOLDCREATE_BASE_URL and pass --model compatible/ID
  Ollama         --model ollama/ID
  no key         --model local (downloads an open model and runs it on this machine)
Keys can also go in ~/.boldcreate/.env, or in a file named with --dotenv.`;

const LONG_WINDOW = /\[1m\]$/i;

/** Gateways and clouds have IDs of their own, which Claude Code's variables give for each alias. */
function servedName(provider: ServerName, written: string, env: Environment): ServedName {
  const alias = written.replace(LONG_WINDOW, '').toLowerCase();
  const isAlias = ALIASES.has(alias) && (PROVIDERS[provider] as Provider).sells === 'anthropic';
  const variable = `ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`;
  const meant = isAlias ? env[variable]?.trim() || (provider !== 'bedrock' && ALIASES.get(alias)) : written;
  if (!meant) {
    throw new UsageError(
      `On Bedrock, ${alias} has an ID for each region. Write bedrock/global.anthropic.${ALIASES.get(alias)} or the like, or set ${variable}.`,
    );
  }
  const hasLongWindow = LONG_WINDOW.test(written) || LONG_WINDOW.test(meant);
  return { provider, id: meant.replace(LONG_WINDOW, ''), hasLongWindow };
}

function defaultModel(provider: ServerName, env: Environment): string | undefined {
  const { sells, everydayModel }: Provider = PROVIDERS[provider];
  return (sells === 'anthropic' && env.ANTHROPIC_MODEL?.trim()) || everydayModel;
}

/** `flag` names the option in messages. */
export function parseModelName(text: string, flag: string, env: Environment): ModelName {
  const [first = '', ...rest] = text.split('/');
  const provider = PROVIDER_NAMES.find((name) => name === first.toLowerCase());
  if (provider === 'local') return { provider, id: rest.join('/') };
  if (provider) {
    const chosen = rest.join('/') || defaultModel(provider, env);
    if (chosen) return servedName(provider, chosen, env);
    throw new UsageError(`${flag} ${text} names no model; write ${provider}/ID.`);
  }
  if (ALIASES.has(text.replace(LONG_WINDOW, '').toLowerCase())) return servedName('anthropic', text, env);
  const family = FAMILIES.find(([pattern]) => pattern.test(text));
  if (family) return servedName(family[1], text, env);
  throw new UsageError(
    `${flag} ${JSON.stringify(text)} names no provider that BoldCreate knows. Write PROVIDER/ID, with one of: ${PROVIDER_NAMES.join(', ')}.`,
  );
}

/** The model that was asked for, or the everyday model of the key that is set. Never a keyless one by itself. */
export function chooseModel(text: string | undefined, env: Environment): ModelName {
  if (text) return parseModelName(text, '--model', env);
  const [provider, row] = SERVERS.find(([, each]) => keyVariable(each, env) || isFederated(each.signIn, env)) ?? [];
  if (!provider || !row) throw new UsageError(WAYS_IN);
  const chosen = defaultModel(provider, env);
  if (chosen) return servedName(provider, chosen, env);
  throw new UsageError(`${keyVariable(row, env)} is set, but no model: pass --model ${provider}/ID.\n${WAYS_IN}`);
}
