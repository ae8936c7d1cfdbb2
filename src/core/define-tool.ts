import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { ToolError } from './errors.ts';
import { fitToSchema } from './fit-to-schema.ts';
import type { Access, CallContext, PreparedCall, Tool, ToolOutput } from './tool.ts';

type Input<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

interface ToolDefinition<Entries extends v.ObjectEntries, Unlisted extends v.ObjectEntries> {
  name: string;
  description: string;
  input: Entries;
  /** Arguments that models know from other runners. They work, and take no room in what the model is shown. */
  unlisted?: Unlisted;
  /** Other names for arguments, each with the name that it stands for. */
  aliases?: Record<string, string>;
  onlyReads?: boolean;
  access?: (input: Input<Entries & Unlisted>) => Access;
  run: (input: Input<Entries & Unlisted>, context: CallContext) => Promise<ToolOutput> | ToolOutput;
}

function describeIssue(issue: v.GenericIssue): string {
  const name = v.getDotPath(issue);
  if (!name) return 'the arguments must be a JSON object';
  return issue.type === 'object' ? `${name} is missing` : `${name}: ${issue.message}`;
}

/** One definition gives a tool its types, its check and the JSON Schema that the model sees. */
export function defineTool<Entries extends v.ObjectEntries, Unlisted extends v.ObjectEntries = Record<never, never>>(
  definition: ToolDefinition<Entries, Unlisted>,
): Tool {
  const { name, description, onlyReads = false, aliases, access, run } = definition;
  const { type, properties, required } = toJsonSchema(v.object(definition.input));
  const parameters = { type, properties, required };
  const schema = v.object({ ...definition.input, ...definition.unlisted } as Entries & Unlisted);
  let accepted: Pick<typeof parameters, 'properties'> | undefined;
  return {
    spec: { name, description, parameters },
    onlyReads,
    prepare(input: unknown): PreparedCall {
      accepted ??= { properties: toJsonSchema(schema).properties };
      const parsed = v.safeParse(schema, fitToSchema(input, accepted, aliases));
      if (!parsed.success) {
        const problems = parsed.issues.map(describeIssue).join('; ');
        throw new ToolError(`Not run: ${problems}. ${name} takes ${JSON.stringify(parameters)}`);
      }
      return { access: access?.(parsed.output) ?? {}, run: async (context) => run(parsed.output, context) };
    },
  };
}
