import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import type { RunContext } from '../agent/capability.ts';
import { filesInCommit } from '../checks/finding-files.ts';
import { defineTool } from '../core/define-tool.ts';
import { ToolError } from '../core/errors.ts';
import type { Tool } from '../core/tool.ts';
import { readFile } from '../files/read.ts';

const LARGEST_MB = 64;

/** Read, for the files of a commit that is not checked out. */
export function createReadHeadTool(root: string, head: string, context: RunContext): Tool {
  const { git, workspace, mask, mayRead } = context;
  const findFile = filesInCommit(git, root, head);
  return defineTool({
    name: 'ReadHead',
    description: "Reads a file as it is after the change, with line numbers. file_path is from the repository's root.",
    input: { file_path: v.string(), offset: v.optional(v.number()), limit: v.optional(v.number()) },
    onlyReads: true,
    async run({ file_path, ...range }, { signal }) {
      const named = path.resolve(root, file_path);
      if (!mayRead(named)) throw new ToolError(`Refused: a rule denies reading ${file_path}.`);
      const source = await findFile(named);
      if (!source) throw new ToolError(`${file_path} is no file in that commit.`);
      if (source.size > LARGEST_MB * 2 ** 20) throw new ToolError(`${file_path} is over ${LARGEST_MB} MB.`);
      const copy = path.join(workspace, `head-${crypto.randomUUID()}`);
      try {
        fs.writeFileSync(copy, await source.read(), { mode: 0o600 });
        return { text: (await readFile(copy, range, { mask, takesImages: false, mayRead }, signal)).text };
      } catch (error) {
        throw error instanceof ToolError ? new ToolError(error.message.replaceAll(copy, file_path)) : error;
      } finally {
        fs.rmSync(copy, { force: true });
      }
    },
  });
}
