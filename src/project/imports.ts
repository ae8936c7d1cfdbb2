// `@path` in Markdown, as Claude Code reads it.
import path from 'node:path';
import type { OpenedFile, Source } from './source.ts';

const MOST_IMPORTS = 500;

/** The text in runs of whole lines, each of which is prose or one fenced block. */
function splitAtFences(text: string): { isCode: boolean; text: string }[] {
  const runs = [{ isCode: false, text: '' }];
  let fence: string | undefined;
  for (const line of text.split(/^/m)) {
    const [, marks, rest = ''] = /^[ \t]*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    const closes = fence !== undefined && marks?.startsWith(fence) && !rest.trim();
    if (!fence && marks && !rest.includes('`')) {
      fence = marks;
      runs.push({ isCode: true, text: '' });
    }
    (runs.at(-1) as { text: string }).text += line;
    if (!closes) continue;
    fence = undefined;
    runs.push({ isCode: false, text: '' });
  }
  return runs;
}

/** An HTML comment that starts a line is a note among the authors. */
export function dropComments(text: string): string {
  const drop = (prose: string): string =>
    prose.replace(/(?<![^\n])[ \t]*<!--.*?(-->|$)/gs, (whole, end) => (end ? '' : whole));
  return splitAtFences(text)
    .map((run) => (run.isCode ? run.text : drop(run.text)))
    .join('')
    .trim();
}

/** The paths that a text imports, as they are written. */
export function findImports(text: string): string[] {
  const prose = splitAtFences(text).flatMap((run) => (run.isCode ? [] : run.text));
  const words = prose
    .join('\n')
    .replace(/``[^\n]{1,500}?``|`[^`\n]*`/g, ' ')
    .matchAll(/(?<![^\s(*[])@((?:\\ |[^\s#\]])+)/g);
  const paths = [...words].map(([, word = '']) => word.replaceAll('\\ ', ' ').replace(/[.,;:!?)*"']{1,8}$/, ''));
  return [...new Set(paths)].filter(Boolean).slice(0, MOST_IMPORTS);
}

/** Most words after an @ are people, packages or decorators, and their absence is not worth a warning. */
const looksLikeFile = (written: string): boolean => /^(\.\.?|~)\/|\.(md|txt)$/i.test(written);

/** Opens an import from the first folder that has it. Throws where a file was meant, and cannot be had. */
export async function openImport(source: Source, written: string, folders: string[]): Promise<OpenedFile | undefined> {
  // `@/components` is an alias in code.
  if (written.startsWith('/') && !looksLikeFile(written)) return undefined;
  if (written.startsWith('~')) throw new Error('It leads out of the repository.');
  for (const folder of folders) {
    const opened = await source.open(path.resolve(folder, written), true);
    if (opened) return opened;
  }
  if (looksLikeFile(written) && !written.endsWith('/')) throw new Error('There is no such file.');
  return undefined;
}
