import type { Tool as ListedTool } from '@modelcontextprotocol/client';
import { toParameters } from '../agent/tool-schema.ts';
import { messageOf, ToolError, UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import type { Spawn } from '../core/spawn.ts';
import type { PreparedCall, Tool } from '../core/tool.ts';
import type { Settings } from '../settings/settings.ts';
import { clip } from '../text/cut.ts';
import { findRoundedNumber } from '../text/exact-json.ts';
import type { ServerConfig } from './config.ts';
import type { Link } from './link.ts';
import { Server } from './server.ts';
import { StdioLink } from './stdio-link.ts';
import { toolNames } from './tool-names.ts';
import { type OutputSetup, Outputs } from './tool-output.ts';

const DESCRIPTION_CHARACTERS = 4000;
const TOLD_SCHEMA_CHARACTERS = 6000;

export interface McpSetup extends OutputSetup {
  settings: Pick<Settings, 'commandTimeout' | 'mcpStartTimeout' | 'sandbox'>;
  /** Starts a program as a command is started: in the sandbox, and with `env` on top of a command's variables. */
  launch: Spawn;
  proxiesFor(url: URL): { httpProxy: string; httpsProxy: string; noProxy: string } | undefined;
  signal: AbortSignal;
  warn(text: string): void;
  /** Takes work for the end of the run. */
  atClose(action: () => Promise<void>): void;
}

type Listed = Record<string, unknown> & { name: string };

async function createLink(config: ServerConfig, { launch, mask, proxiesFor }: McpSetup): Promise<Link> {
  if (config.type === 'stdio') return new StdioLink(config, launch, mask);
  return (await import('./remote-link.ts')).createRemoteLink(config, proxiesFor(config.url));
}

/** Sorted, so that the model's prompt cache holds whatever order a server lists them in. */
function usableTools(listed: unknown[]): Listed[] {
  const named = listed.filter((tool): tool is Listed => isObject(tool) && typeof tool.name === 'string');
  const callable = named.filter(({ execution }) => !isObject(execution) || execution.taskSupport !== 'required');
  return [...new Map(callable.map((tool) => [tool.name, tool])).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function tellSchema(schema: unknown): string {
  try {
    return `\n\nIts arguments must fit this JSON Schema: ${JSON.stringify(schema)}`;
  } catch {
    return '';
  }
}

function toTool(name: string, listed: Listed, server: Server, outputs: Outputs, { mask }: McpSetup): Tool {
  const { parameters, isWhole } = toParameters(listed.inputSchema);
  const about = [listed.description, listed.title].find((text) => typeof text === 'string' && text.trim());
  const description =
    clip(mask.hide(String(about ?? listed.name)), DESCRIPTION_CHARACTERS) +
    (isWhole ? '' : clip(mask.hide(tellSchema(listed.inputSchema)), TOLD_SCHEMA_CHARACTERS));
  // Without its output schema, so that a flaw in that cannot cost the result.
  const definition = { name: listed.name, inputSchema: parameters } as ListedTool;
  return {
    spec: { name, description, parameters },
    // The server's word lets calls overlap, but never spares them an approval.
    onlyReads: isObject(listed.annotations) && listed.annotations.readOnlyHint === true,
    prepare(input): PreparedCall {
      if (!isObject(input)) {
        throw new ToolError(
          `Not run: the arguments must be a JSON object. ${name} takes ${JSON.stringify(parameters)}`,
        );
      }
      if (findRoundedNumber(input) !== undefined) {
        throw new ToolError(
          'Not run: a whole number of over 15 digits would reach the server rounded. Put it in quotes.',
        );
      }
      return {
        access: { external: true, content: JSON.stringify(input) },
        run: async ({ signal }) => outputs.from(await server.call(definition, input, signal)),
      };
    },
  };
}

async function openServer(config: ServerConfig, outputs: Outputs, setup: McpSetup): Promise<Tool[]> {
  const { settings, mask, signal } = setup;
  const server = new Server({
    name: config.name,
    createLink: (): Promise<Link> => createLink(config, setup),
    startTimeoutMs: settings.mcpStartTimeout,
    callTimeoutMs: settings.commandTimeout,
    mask,
    signal,
  });
  setup.atClose(() => server.close());
  const connection = await server.open().catch((error) => {
    signal.throwIfAborted();
    const where = settings.sandbox && config.type === 'stdio' ? ' in the sandbox' : '';
    throw new UsageError(`The MCP server ${config.name} of --mcp-config did not start${where}: ${messageOf(error)}`);
  });
  const tools = usableTools(connection.tools);
  if (tools.length === 0) setup.warn(`The MCP server ${config.name} offers no tools.`);
  const names = toolNames(
    config.name,
    tools.map(({ name }) => name),
  );
  return tools.map((tool, at) => toTool(names[at] as string, tool, server, outputs, setup));
}

/** Starts all servers at once. One that does not start is a `UsageError`. */
export async function createMcpTools(servers: ServerConfig[], setup: McpSetup): Promise<Tool[]> {
  const outputs = new Outputs(setup);
  return (await Promise.all(servers.map((config) => openServer(config, outputs, setup)))).flat();
}
