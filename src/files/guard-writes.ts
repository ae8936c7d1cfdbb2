import path from 'node:path';
import type { Capability } from '../agent/capability.ts';
import type { CallContext, PreparedCall, Tool, ToolOutput } from '../core/tool.ts';
import type { FileKnowledge, KnowledgeDeps } from './file-knowledge.ts';

const WATCHED = { Read: 'read', Write: 'write', Edit: 'edit' } as const;

/** The file tools, with Write kept from replacing what its agent has not seen. */
export function guardWrites(tools: Tool[], deps: KnowledgeDeps): Required<Pick<Capability, 'tools' | 'onEvent'>> {
  let knowledge: Promise<FileKnowledge> | undefined;
  const guarded = tools.map((tool) => {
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
  return {
    tools: guarded,
    onEvent(event): void {
      if (event.type === 'compacted') void knowledge?.then((known) => known.forgetCutLines(event));
    },
  };
}
