import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import { defineTool } from '../core/define-tool.ts';
import { ToolError } from '../core/errors.ts';
import type { Tool } from '../core/tool.ts';
import type { FileToolDeps } from './deps.ts';

const MOST_PARTS = 256;

const described = (text: string): v.GenericSchema<string> => v.pipe(v.string(), v.description(text));
const wholeNumber = v.pipe(v.number(), v.integer());
const count = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));

/** Refuses a path that no system has, since judging it takes time that grows with the square of its length. */
function bounded(file: string): string {
  if (file.split(/[\\/]/, MOST_PARTS + 1).length <= MOST_PARTS) return file;
  throw new ToolError(`Not run: the path has over ${MOST_PARTS} parts.`);
}

/** A pattern may start outside the folder, as `/etc/*.conf` and `../lib/**` do. That start is what the call reads. */
function placeGlob(pattern: string, folder = '.'): { folder: string; pattern: string } {
  if (!path.isAbsolute(pattern) && !/^(\.\/)*\.\.\//.test(pattern)) return { folder, pattern };
  const start = /^[^*?[{(]*\//.exec(pattern)?.[0] ?? '';
  return { folder: path.isAbsolute(start) ? start : `${folder || '.'}/${start}`, pattern: pattern.slice(start.length) };
}

export function createFileTools(deps: FileToolDeps): Tool[] {
  const at = (file: string): string => path.resolve(deps.cwd, file);
  /** The path of something that should be there. A slip in its name is answered with the right one. */
  async function existing(file: string): Promise<string> {
    if (!fs.existsSync(at(file))) (await import('./similar-path.ts')).suggestSimilarPath(at(file), deps);
    return at(file);
  }
  return [
    defineTool({
      name: 'Read',
      description: `Read a text file as numbered lines, up to 2000 at a time${deps.takesImages ? ', view an image' : ''}, or list a folder. offset is the first line, from 1. Paths may be relative to the working folder.`,
      input: { file_path: v.string(), offset: v.optional(wholeNumber), limit: v.optional(wholeNumber) },
      onlyReads: true,
      access: ({ file_path }) => ({ reads: bounded(file_path) }),
      run: async ({ file_path, ...range }, { signal }) =>
        (await import('./read.ts')).readFile(await existing(file_path), range, deps, signal),
    }),
    defineTool({
      name: 'Write',
      description:
        'Create a new file, with its folders. It erases all that an existing file holds, so change one with Edit.',
      input: { file_path: v.string(), content: v.string() },
      access: ({ file_path, content }) => ({ writes: bounded(file_path), content }),
      run: async ({ file_path, content }) => (await import('./change.ts')).writeFile(at(file_path), content),
    }),
    defineTool({
      name: 'Edit',
      description:
        'Change a file: replaces old_string with new_string. Copy old_string with its indentation and without line numbers. It must occur exactly once, unless replace_all is set.',
      input: {
        file_path: v.string(),
        old_string: v.string(),
        new_string: v.string(),
        replace_all: v.optional(v.boolean()),
      },
      access: ({ file_path, new_string }) => ({ writes: bounded(file_path), content: new_string }),
      run: async ({ file_path, ...edit }) =>
        (await import('./change.ts')).editFile(await existing(file_path), edit, deps.mayRead(at(file_path))),
    }),
    defineTool({
      name: 'Glob',
      description:
        'List files by name, such as src/**/*.{ts,tsx}. A pattern with no slash matches at any depth. Skips what .gitignore ignores.',
      input: { pattern: v.string(), path: v.optional(described('Folder to search')) },
      onlyReads: true,
      access: (input) => ({ reads: bounded(placeGlob(input.pattern, input.path).folder || '.') }),
      async run(input, { signal }) {
        const { folder, pattern } = placeGlob(input.pattern, input.path);
        return (await import('./search.ts')).findFiles(at(folder), pattern, deps, signal);
      },
    }),
    defineTool({
      name: 'Grep',
      description:
        'Search inside files with a ripgrep regular expression. -i ignores case, and -C adds that many lines around each match. Gives path:line:text. Skips binary files and what .gitignore ignores.',
      input: {
        pattern: v.string(),
        path: v.optional(described('File or folder to search')),
        glob: v.optional(described('Only these files, such as *.py')),
        '-i': v.optional(v.boolean()),
        '-C': v.optional(wholeNumber),
        output_mode: v.optional(v.picklist(['content', 'files_with_matches', 'count'])),
      },
      unlisted: {
        ...{ '-A': count, '-B': count, head_limit: count, offset: count },
        ...{ type: v.optional(v.string()), multiline: v.optional(v.boolean()) },
      },
      aliases: { context: '-C' },
      onlyReads: true,
      access: (input) => ({ reads: bounded(input.path || '.') }),
      async run({ path: place = '.', ...query }, { signal }) {
        const output = await (await import('./grep.ts')).findLines(await existing(place), query, deps, signal);
        return { ...output, searched: at(place) };
      },
    }),
  ];
}
