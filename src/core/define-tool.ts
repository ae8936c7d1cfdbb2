import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { ToolError } from './errors.ts';
import { fitToSchema } from './fit-to-schema.ts';
import type { Access, CallContext, PreparedCall, Tool, ToolOutput } from './tool.ts';

type Input<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

interface ToolDefinition<Entries extends v.ObjectEntries> {
  name: string;
  description: string;
  input: Entries;
  onlyReads?: boolean;
  access?: (input: Input<Entries>) => Access;
  run: (input: Input<Entries>, context: CallContext) => Promise<ToolOutput> | ToolOutput;
}

function describeIssue(issue: v.GenericIssue): string {
  const name = v.getDotPath(issue);
  if (!name) return 'the arguments must be a JSON object';
  return issue.type === 'object' ? `${name} is missing` : `${name}: ${issue.message}`;
}

/** One definition gives a tool its types, its check and the JSON Schema that the model sees. */
export function defineTool<Entries extends v.ObjectEntries>(definition: ToolDefinition<Entries>): Tool {
  const { name, description, onlyReads = false, access, run } = definition;
  const schema = v.object(definition.input);
  const { type, properties, required } = toJsonSchema(schema);
  const parameters = { type, properties, required };
  return {
    spec: { name, description, parameters },
    onlyReads,
    prepare(input: unknown): PreparedCall {
      const parsed = v.safeParse(schema, fitToSchema(input, parameters));
      if (!parsed.success) {
        const problems = parsed.issues.map(describeIssue).join('; ');
        throw new ToolError(`Not run: ${problems}. ${name} takes ${JSON.stringify(parameters)}`);
      }
      return { access: access?.(parsed.output) ?? {}, run: async (context) => run(parsed.output, context) };
    },
  };
}
