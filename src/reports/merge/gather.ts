// Finds the jobs in the folders of several runs, batches or shards, and what is missing among them or there twice.
import path from 'node:path';
import { addToList } from '../../core/lists-by-key.ts';
import type { Ending } from '../../core/status.ts';
import { listManifests, type Manifest, nameFolders, readManifest } from '../../workspace/batch-folder.ts';
import { readTranscript } from '../../workspace/transcript.ts';
import { readFailedStart } from '../stored/stored-run.ts';
import { firstFew } from '../wording.ts';
import type { JobPlace } from './merged.ts';

interface Part extends Manifest {
  from: string;
}

const failure = (reason: string): Ending => ({ status: 'failed', reason });

/** `parts` are of one batch. One that was not split is its own only shard. */
function checkShards(parts: Part[], isAmongOthers: boolean): Ending[] {
  const total = parts[0]?.shard?.total ?? 1;
  const found = Array.from({ length: total }, (): string[] => []);
  for (const { shard, from } of parts) found[(shard?.index ?? 1) - 1]?.push(from);
  const missing = found.flatMap((folders, at) => (folders.length === 0 ? `${at + 1}/${total}` : []));
  const repeats = found.flatMap((folders, at) =>
    total > 1 && folders.length > 1
      ? failure(`Shard ${at + 1}/${total} is there more than once, in ${folders.join(' and ')}. Keep one.`)
      : [],
  );
  if (missing.length === 0) return repeats;
  const whose = isAmongOthers ? ` of the batch in ${parts[0]?.from}` : '';
  const which = `${firstFew(missing, 20).join(', ')}${whose}`;
  const fault = missing.length === 1 ? `Shard ${which} is missing` : `Shards ${which} are missing`;
  const hint = isAmongOthers
    ? 'All shards need the same jobs and the same N'
    : 'Run what is missing, or name its folder too';
  return [failure(`${fault}. ${hint}.`), ...repeats];
}

/** Jobs of the same names may have worked on another commit, or with other flags or files. */
function checkInputs(parts: Part[]): Ending[] {
  const [first, ...rest] = parts.filter(({ shard, inputs }) => inputs && shard && shard.total > 1);
  const other = rest.find(({ inputs }) => inputs !== first?.inputs);
  if (!first || !other) return [];
  const name = ({ shard, from }: Part): string => `${shard?.index}/${shard?.total} in ${from}`;
  return [
    failure(
      `Shards ${name(first)} and ${name(other)} had different inputs. Run all on the same commit and working tree, with the same job file and input files.`,
    ),
  ];
}

function nameRun(folder: string): string {
  const [start] = readTranscript(folder);
  const name = path.basename(folder);
  return start?.type === 'run_started' && start.session_id === name ? name.slice(0, 8) : name;
}

/** A name that comes again gets a number. */
function withOwnNames(places: JobPlace[]): JobPlace[] {
  const taken = new Set<string>();
  const named = places.map((place) => {
    let { name } = place;
    for (let number = 2; taken.has(name); number++) name = `${place.name} (${number})`;
    taken.add(name);
    return { ...place, name };
  });
  const folders = nameFolders([...taken]);
  const isEachApart = new Set(named.map(({ folder }) => folder.toLowerCase()).filter(Boolean)).size === named.length;
  return isEachApart ? named : named.map((place) => ({ ...place, folder: folders.get(place.name) ?? '' }));
}

/** A batch that could not start leaves its result beside whatever an earlier one wrote. */
export function failedStartIn(folder: string): Ending | undefined {
  const ending = readFailedStart(folder);
  return ending && { ...ending, reason: `What was to run in ${folder} did not start: ${ending.reason}` };
}

export function gather(folders: string[]): { places: JobPlace[]; problems: Ending[] } {
  const batches = new Map<string, Part[]>();
  const places = folders.flatMap((from): JobPlace[] => {
    const parts = listManifests(from).map((file) => ({ ...readManifest(file), from }));
    if (parts.length === 0) return [{ name: nameRun(from), folder: '', from, isJob: false }];
    return parts.flatMap((part) => {
      addToList(batches, `${part.plan} ${part.shard?.total}`, part);
      return part.jobs.map((job) => ({
        ...job,
        from: path.join(from, job.folder),
        isJob: true,
        unstarted: part.unstarted,
      }));
    });
  });
  const problems = [...batches.values()].flatMap((parts) => [
    ...checkShards(parts, batches.size > 1),
    ...checkInputs(parts),
    ...parts.flatMap((part) => [...part.problems, failedStartIn(part.from) ?? []].flat()),
  ]);
  return { places: withOwnNames(places), problems };
}
