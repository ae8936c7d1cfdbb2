// Publishes stored runs in this process, to a forge on loopback.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { openDelivery } from '../../src/publish/delivery.ts';
import { readFinishedRun } from '../../src/publish/finished-run.ts';
import { readBaseline } from '../../src/publish/posted.ts';
import { chooseWays, publish } from '../../src/publish/publish.ts';
import { createMask } from '../../src/text/mask.ts';
import { TOKEN } from '../forges/serve.ts';
import { ended, started } from '../reports/runs.ts';

let clock = Date.now() - 1_000_000;

export const numbered = (count, change = {}) =>
  Array.from({ length: count }, (_, at) => `${change[at + 1] ?? `line ${at + 1}`}\n`).join('');

/** main has a.js, of 100 lines. The branch `change` alters its line 10 and adds b.js, of 50. */
export function pushChange(place) {
  place.write('a.js', numbered(100));
  place.sh('git add . && git commit -qm base && git push -q origin main && git checkout -qb change');
  place.write('a.js', numbered(100, { 10: 'eval(input)' }));
  place.write('b.js', numbered(50));
  place.sh('git add . && git commit -qm change && git push -q origin change');
}

export const found = (title, fields = {}) => ({
  type: 'finding',
  agent: 'main',
  finding: { title, severity: 'high', detail: 'why', fingerprint: title, state: 'new', ...fields },
});

/** Gives the run's folder. `edit` is a shell line whose changes become its patch. */
export function storeRun(place, events = [], { edit, answer = 'All is said.', patch } = {}) {
  const folder = fs.mkdtempSync(path.join(place.root, 'run-'));
  const text =
    patch ?? (edit && place.sh(`${edit}; git add -A; git diff --cached --binary --full-index; git reset -q --hard`));
  if (text) fs.writeFileSync(path.join(folder, 'changes.patch'), text);
  const written = text && {
    ...{ type: 'patch', file: '/gone', changed: ['some'], excerpt: '' },
    ...{ sha256: createHash('sha256').update(text).digest('hex'), commit: place.sh('git rev-parse HEAD').trim() },
  };
  const all = [
    started({ session_id: path.basename(folder) }),
    ...events,
    { type: 'answer', text: answer },
    written || [],
    ended,
  ];
  fs.writeFileSync(
    path.join(folder, 'transcript.jsonl'),
    all
      .flat()
      .map((each) => `${JSON.stringify({ ...each, at: ++clock })}\n`)
      .join(''),
  );
  return folder;
}

export function publisher(place, forgeEnv) {
  const env = { ...place.cleanEnv, GITHUB_TOKEN: TOKEN, GITLAB_TOKEN: TOKEN, ...forgeEnv };
  const said = [];
  const tell = (line) => said.push(line);
  const open = (choices) => openDelivery({ env, choices, signal: new AbortController().signal, say: tell, warn: tell });
  return {
    said,
    /** Gives the problems, as one text. */
    async publish(folder, flags) {
      const delivery = open(flags);
      const finished = readFinishedRun(place, folder, createMask([TOKEN]));
      return (await publish(finished, chooseWays(flags, delivery), delivery)).join('\n');
    },
    threads: async (choices = {}) => (await readBaseline(open(choices), 1)).findings,
  };
}
