import parseDiff from 'parse-diff';
import type { FileDiff } from './forge.ts';

function linesOf(chunks: parseDiff.Chunk[]): FileDiff['lines'] {
  const lines: FileDiff['lines'] = new Map();
  for (const [hunk, { changes }] of chunks.entries()) {
    // "\ No newline at end of file" comes as a copy of the line before it.
    for (const change of changes.filter(({ content }) => !content.startsWith('\\'))) {
      const text = change.content.slice(1);
      if (change.type === 'add') lines.set(change.ln, { hunk, text });
      if (change.type === 'normal') lines.set(change.ln2, { hunk, text, oldLine: change.ln1 });
    }
  }
  return lines;
}

/** From the hunks of one file. A forge leaves them out for a binary or very large one. */
export function readHunks(path: string, oldPath: string, hunks = ''): [string, FileDiff] {
  return [path, { oldPath, lines: linesOf(parseDiff(`--- a/file\n+++ b/file\n${hunks}`)[0]?.chunks ?? []) }];
}

/** Git may write the bytes of a name in octal. */
const unescapeName = (name: string): string =>
  name.replace(/(?:\\[0-7]{3})+/g, (run) =>
    Buffer.from(
      run
        .split('\\')
        .slice(1)
        .map((digits) => Number.parseInt(digits, 8)),
    ).toString(),
  );

/** From a diff as git prints it. */
export function readWholeDiff(diff: string): Map<string, FileDiff> {
  return new Map(
    parseDiff(diff).map(({ from = '', to = '', chunks }) => [
      unescapeName(to),
      { oldPath: unescapeName(from), lines: linesOf(chunks) },
    ]),
  );
}
