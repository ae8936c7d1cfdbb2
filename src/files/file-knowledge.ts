// What each agent has seen of each file, which decides whether it may replace all of one.
import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import { ToolError } from '../core/errors.ts';
import type { Compacted } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import { coversAll, type LineSpan, shortenSpan } from '../core/input-coverage.ts';
import type { Model } from '../core/model.ts';
import type { CallContext, ToolOutput } from '../core/tool.ts';
import { readSmallFile } from '../disk/checkout.ts';
import { realPath, statOf } from '../disk/real-path.ts';
import { type KeepDeps, keepOldContent } from './keep-old-content.ts';

export type KnowledgeDeps = KeepDeps & { settings: { cwd: string }; model?: Pick<Model, 'recording'> };
type Work = () => Promise<ToolOutput>;

interface View {
  version: string;
  spans: LineSpan[];
}

interface FileRecord {
  views: Map<AgentId, View>;
  lastWriter?: AgentId;
  /** The version that Write gave it, which the transcript holds. */
  written?: string;
}

const whole = (): LineSpan => [1, Infinity];

/** A text that changes with the content. Undefined where there is nothing to lose. */
function versionOf(file: string): string | undefined {
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size === 0) return undefined;
  const bytes = readSmallFile(file);
  return bytes ? createHash('sha256').update(bytes).digest('hex') : `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}

function objection({ views, lastWriter }: FileRecord, agent: AgentId, version: string): string | undefined {
  const view = views.get(agent);
  if (!view) return lastWriter && lastWriter !== agent ? 'another agent has changed it. Read it first' : undefined;
  if (view.version !== version) return 'it has changed since you last read or wrote it. Read it again';
  return coversAll(view.spans) ? undefined : 'you have read only a part of it. Read the rest';
}

export class FileKnowledge {
  readonly #deps: KnowledgeDeps;
  readonly #records = new Map<string, FileRecord>();
  /** No other agent's change may come between a check and its write. */
  readonly #inTurn = pLimit(1);

  constructor(deps: KnowledgeDeps) {
    this.#deps = deps;
  }

  async read(file: string, { agent }: CallContext, work: Work): Promise<ToolOutput> {
    const version = versionOf(file);
    const output = await work();
    const { read, image } = output;
    if (version === undefined) return output;
    const { views } = this.#recordOf(file);
    const known = views.get(agent);
    const spans = known?.version === version ? known.spans : [];
    if (read || image) spans.push(read ? [read.from, read.to ?? Infinity] : whole());
    views.set(agent, { version, spans });
    return output;
  }

  edit(file: string, { agent }: CallContext, work: Work): Promise<ToolOutput> {
    return this.#inTurn(async () => {
      const record = this.#recordOf(file);
      const view = record.views.get(agent);
      const wasCurrent = view !== undefined && view.version === versionOf(file);
      const output = await work();
      if (wasCurrent) view.version = versionOf(file) ?? '';
      // An edit shows nothing of what another agent did to the rest.
      else if (!view && record.lastWriter && record.lastWriter !== agent) {
        record.views.set(agent, { version: versionOf(file) ?? '', spans: [] });
      }
      record.lastWriter = agent;
      return output;
    });
  }

  write(file: string, { agent, signal }: CallContext, work: Work): Promise<ToolOutput> {
    return this.#inTurn(async () => {
      const record = this.#recordOf(file);
      const version = versionOf(file);
      const reason = version && !this.#deps.model?.recording?.isFromFirstRelease && objection(record, agent, version);
      if (reason) throw new ToolError(`${file} was not replaced: ${reason}, or use Edit.`);
      const kept = version && version !== record.written && (await keepOldContent(realPath(file), this.#deps, signal));
      signal.throwIfAborted();
      const output = await work();
      record.lastWriter = agent;
      record.written = versionOf(file);
      record.views.set(agent, { version: record.written ?? '', spans: [whole()] });
      return kept
        ? { ...output, text: `${output.text} Git did not have its old content, which is in ${kept}` }
        : output;
    });
  }

  forgetCutLines({ agent, cut_reads = [] }: Compacted): void {
    for (const cut of cut_reads) shortenSpan(this.#recordOf(cut.file).views.get(agent)?.spans ?? [], cut);
  }

  #recordOf(file: string): FileRecord {
    const real = realPath(file);
    const record = this.#records.get(real) ?? { views: new Map() };
    this.#records.set(real, record);
    return record;
  }
}
