// Which changed files nobody needs to read. Marks come from the base, so that a change cannot hide a file by adding one.
import path from 'node:path';
import { joinRecords, splitRecords } from '../git/git.ts';
import { isCredentialName } from '../safety/credential-files.ts';
import { type DiffSetup, type FileDiff, readOutput } from './read-diff.ts';

const LOCK_FILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock cargo.lock go.sum go.work.sum
  poetry.lock uv.lock pdm.lock pipfile.lock pylock.toml pixi.lock conda-lock.yml gemfile.lock composer.lock mix.lock pubspec.lock
  podfile.lock package.resolved packages.lock.json paket.lock gradle.lockfile flake.lock .terraform.lock.hcl chart.lock
  module.bazel.lock renv.lock conan.lock`.split(/\s+/),
);
const GENERATED_NAME =
  /\.(min\.(m?js|css)|([cm]?js|css|d\.ts)\.map|pb\.(go|cc|h)|g\.dart|designer\.cs)$|_pb2(_grpc)?\.pyi?$/i;
/** A comment among a file's first lines, as generators write it. */
const GENERATED_MARK =
  /^(?:.*\n){0,4}[ \t]*(?:\/\/|#|\/?\*|--|<!--).*(?:@generated\b|generated\b.*\bdo not (?:edit|modify))/i;
const OPENING_BYTES = 1000;

type Attributes = Map<string, string>;

async function attributesAtBase({ ask, range, scratch }: DiffSetup, files: FileDiff[]): Promise<Attributes> {
  const env = { GIT_INDEX_FILE: path.join(scratch, 'base-index') };
  await ask(['-c', 'core.splitIndex=false', 'read-tree', range.base.tip], { env });
  const input = joinRecords(files.map(({ key }) => key));
  const names = ['linguist-generated', 'gitlab-generated', 'diff'];
  const records = splitRecords(await ask(['check-attr', '--cached', '-z', '--stdin', ...names], { env, input }));
  const attributes: Attributes = new Map();
  for (let at = 0; at < records.length; at += 3)
    attributes.set(`${records[at + 1]} ${records[at]}`, records[at + 2] ?? '');
  return attributes;
}

/** The blobs, among those of these files at the base, that say that they are generated. */
async function findMarkedBlobs(setup: DiffSetup, files: FileDiff[]): Promise<Set<string>> {
  const input = files.flatMap(({ oldBlob }) => (oldBlob ? `${oldBlob}\n` : [])).join('');
  const output = input ? await readOutput(setup, ['cat-file', '--batch'], {}, input) : Buffer.alloc(0);
  const marked = new Set<string>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const [blob = '', , size] = output.toString('latin1', at, start).split(' ');
    const end = start + Number(size ?? -1);
    if (GENERATED_MARK.test(output.toString('latin1', start, Math.min(end, start + OPENING_BYTES)))) marked.add(blob);
    at = end + 1;
  }
  return marked;
}

function isBinary({ patch }: FileDiff): boolean {
  return patch.includes(0) || patch.includes('\nBinary files ');
}

function opensWithMark({ status, patch }: FileDiff): boolean {
  const start = status === 'added' ? patch.indexOf('@@\n+') : -1;
  if (start === -1) return false;
  return GENERATED_MARK.test(patch.toString('latin1', start + 3, start + OPENING_BYTES).replace(/^\+/gm, ''));
}

/** Gives the function that says why a file is left out, if it is. */
export async function judgeFiles(setup: DiffSetup, files: FileDiff[]): Promise<(file: FileDiff) => string | undefined> {
  const texts = files.filter((file) => !isBinary(file));
  const [attributes, marked] = await Promise.all([attributesAtBase(setup, files), findMarkedBlobs(setup, texts)]);
  return (each) => {
    const name = path.basename(each.file);
    const has = (values: string[]): boolean =>
      ['linguist', 'gitlab'].some((forge) => values.includes(attributes.get(`${forge}-generated ${each.key}`) ?? ''));
    if (each.isUntracked && isCredentialName(name)) return 'untracked credentials';
    if (isBinary(each) || attributes.get(`diff ${each.key}`) === 'unset') return 'binary';
    if (has(['false', 'unset'])) return undefined;
    if (LOCK_FILES.has(name.toLowerCase())) return 'lock file';
    const isMarked = has(['true', 'set']) || marked.has(each.oldBlob ?? '') || opensWithMark(each);
    return isMarked || GENERATED_NAME.test(name) ? 'generated' : undefined;
  };
}
