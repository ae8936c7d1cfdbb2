// Loaded only with --mcp-config. It lends the MCP tools what other capabilities already have.
import type { RunContext } from '../agent/capability.ts';
import type { Tool } from '../core/tool.ts';
import { readImage } from '../files/image.ts';
import { readMcpConfig } from '../mcp/config.ts';
import { variablesOf } from '../mcp/config-secrets.ts';
import { createMcpTools } from '../mcp/mcp-tools.ts';
import { proxiesFor } from '../models/proxies.ts';
import type { Environment, Settings } from '../settings/settings.ts';

export interface Mcp {
  /** What the servers are given. The secrets among it must be known before anything is recorded. */
  variables: Environment[];
  start(context: RunContext): Promise<Tool[]>;
}

export async function prepareMcp(settings: Settings): Promise<Mcp> {
  const servers = await readMcpConfig(settings);
  return {
    variables: servers.flatMap(variablesOf),
    start: ({ model, ...context }) =>
      createMcpTools(servers, {
        ...context,
        readImage: model.takesImages ? readImage : undefined,
        proxiesFor: (url) => proxiesFor(url, settings.env),
      }),
  };
}
