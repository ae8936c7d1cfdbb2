import { ToolError, UsageError } from '../core/errors.ts';
import { fitToSchema } from '../core/fit-to-schema.ts';
import type { Tool, ToolOutput } from '../core/tool.ts';

/** A tool of the caller's own, for the agent and its helpers. It needs no approval. */
export interface CustomTool {
  /** Up to 64 letters, digits, `_` and `-`. */
  name: string;
  description: string;
  /** A JSON Schema for an object. Arguments that do not fit it go back to the model. */
  parameters: Record<string, unknown>;
  /** The model reads what it returns, or the message of what it throws. `signal` is aborted when the call must stop. */
  // biome-ignore lint/suspicious/noExplicitAny: `parameters` gives the type, and callers name it as they like
  run(input: any, context: { signal: AbortSignal }): string | Promise<string>;
}

export async function toTool(tool: CustomTool): Promise<Tool> {
  const { name, description, parameters } = tool;
  if (!/^[\w-]{1,64}$/.test(name ?? '') || typeof tool.run !== 'function' || parameters?.type !== 'object') {
    throw new UsageError(
      `The custom tool ${JSON.stringify(name)} needs a name of up to 64 letters, digits, _ and -, parameters of type "object", and a run function.`,
    );
  }
  const { loadSchema } = await import('../checks/schema.ts');
  const { faultsOf } = await loadSchema(JSON.stringify(parameters)).catch((error) => {
    throw new UsageError(error.message.replace('--json-schema', `The schema of the custom tool ${name}`));
  });
  const call = async (given: unknown, signal: AbortSignal): Promise<ToolOutput> => {
    const input = faultsOf(given).length > 0 ? fitToSchema(given, parameters) : given;
    const faults = faultsOf(input);
    if (faults.length > 0)
      throw new ToolError(`Not run: ${faults.join('; ')}. ${name} takes ${JSON.stringify(parameters)}`);
    const result: unknown = await tool.run(input, { signal });
    return { text: typeof result === 'string' ? result : (JSON.stringify(result) ?? '') };
  };
  return {
    spec: { name, description, parameters },
    onlyReads: false,
    prepare: (input) => ({
      access: { external: 'trusted', content: JSON.stringify(input) },
      run: ({ signal }) => call(input, signal),
    }),
  };
}
