import path from 'node:path';
import type { CallContext, PreparedCall, Tool, ToolOutput } from '../core/tool.ts';
import type { FileKnowledge, KnowledgeDeps } from './file-knowledge.ts';

const WATCHED = { Read: 'read', Write: 'write', Edit: 'edit' } as const;

/** The file tools, with Write kept from replacing what its agent has not seen. */
export function guardWrites(tools: Tool[], deps: KnowledgeDeps): Tool[] {
  let knowledge: Promise<FileKnowledge> | undefined;
  return tools.map((tool) => {
    const action = WATCHED[tool.spec.name as keyof typeof WATCHED];
    if (!action) return tool;
    const prepare = (input: unknown): PreparedCall => {
      const call = tool.prepare(input);
      const file = path.resolve(deps.settings.cwd, call.access.writes ?? call.access.reads ?? '');
      const run = async (context: CallContext): Promise<ToolOutput> => {
        knowledge ??= import('./file-knowledge.ts').then(({ FileKnowledge }) => new FileKnowledge(deps));
        return (await knowledge)[action](file, context, () => call.run(context));
      };
      return { ...call, run };
    };
    return { ...tool, prepare };
  });
}
