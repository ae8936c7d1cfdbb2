const LARGEST_SEARCHED = 2 ** 21;
const LONGEST_SHOWN = 4000;
const LEAST_LIKENESS = 0.35;
/** What a line has beyond the wanted text counts for little, since that text may be only a part of it. */
const WEIGHT_OF_EXTRA = 0.2;

function triplesOf(line: string): string[] {
  const text = line.replace(/\s+/g, '').toLowerCase();
  return Array.from({ length: Math.max(0, text.length - 2) }, (_, at) => text.slice(at, at + 3));
}

/** The first of the `count` neighbouring lines that share the most runs of three characters with `wanted`. */
function findNearest(lines: string[], wanted: string[], count: number): number | undefined {
  const triples = wanted.flatMap((line) => [...new Set(triplesOf(line))]);
  const known = new Set(triples);
  const scores = lines.map((line) => {
    const own = [...new Set(triplesOf(line))];
    return { shared: own.filter((triple) => known.has(triple)).length, all: own.length };
  });
  let [shared, all, best] = [0, 0, LEAST_LIKENESS];
  let first: number | undefined;
  for (const [at, score] of scores.entries()) {
    shared += score.shared - (scores[at - count]?.shared ?? 0);
    all += score.all - (scores[at - count]?.all ?? 0);
    const matched = Math.min(shared, triples.length);
    const likeness = matched / (triples.length + WEIGHT_OF_EXTRA * (all - matched));
    if (at >= count - 1 && likeness > best) [best, first] = [likeness, at - count + 1];
  }
  return first;
}

/** The lines of `text` that are most like `wanted`, numbered as Read does. Empty where none is much like it. */
export function showNearestMatch(text: string, wanted: string): string {
  if (text.length > LARGEST_SEARCHED) return '';
  const lines = text.split(/\r?\n/);
  const wantedLines = wanted.trim().split('\n');
  const count = Math.min(wantedLines.length, lines.length);
  const first = findNearest(lines, wantedLines, count);
  if (first === undefined) return '';
  const shown = lines.slice(first, first + count).map((line, at) => `${first + at + 1}\t${line}`);
  // Lines are never cut here, since half of a secret would not be masked.
  if (shown.join('\n').length > LONGEST_SHOWN) return `\nThe nearest match starts at line ${first + 1}.`;
  return `\nThe nearest match is:\n${shown.join('\n')}`;
}
