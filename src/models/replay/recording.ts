// What a replay needs of a transcript.
import { UsageError } from '../../core/errors.ts';
import type { Message, Replied, RunStarted, ToolResult } from '../../core/events.ts';
import type { AgentId, TaskId } from '../../core/ids.ts';
import type { ReplyBlock } from '../../core/reply.ts';
import type { Ending } from '../../core/status.ts';
import { readTranscript } from '../../workspace/transcript.ts';

export interface RecordedReply {
  reply: Replied;
  /** The tasks whose ends the agent was told of since its reply before. */
  heardOf: TaskId[];
  /** What led to this reply. */
  cause?: Message['kind'] | 'results';
}

export interface Recording {
  starts: RunStarted[];
  steps: Map<AgentId, RecordedReply[]>;
  /** The call that started each task. Calls keep their IDs in a replay, while tasks may be numbered anew. */
  callOf: Map<TaskId, string>;
  /** Tasks that did not end by themselves. */
  stopped: Set<TaskId>;
  /** Given where a limit cut the recorded run short. */
  cutShort?: Ending;
}

/** People write and edit recordings by hand. */
function isWhole({ blocks, stop }: Replied): boolean {
  const textsOf = (block: ReplyBlock): unknown[] => {
    if (block?.type === 'reasoning') return [];
    return block?.type === 'text' ? [block.text] : [block?.id, block?.name, block?.arguments];
  };
  const hasStop = ['end', 'cut', 'pause'].includes(stop);
  return hasStop && Array.isArray(blocks) && blocks.flatMap(textsOf).every((text) => typeof text === 'string');
}

/** What an agent was told since its last reply. */
type LeadUp = Omit<RecordedReply, 'reply'>;

function addToLeadUp(leadUps: Map<AgentId, LeadUp>, event: Message | ToolResult): void {
  const leadUp = leadUps.get(event.agent) ?? { heardOf: [] };
  leadUp.heardOf.push(...(event.delivers ?? []));
  // A prompt or a closing message asks for an answer of its own, whatever comes with it.
  const kind = event.type === 'message' ? event.kind : 'results';
  if (!leadUp.cause || kind === 'closing' || kind === 'prompt') leadUp.cause = kind;
  leadUps.set(event.agent, leadUp);
}

function addStep({ steps }: Recording, reply: Replied, leadUp: LeadUp = { heardOf: [] }): void {
  const ofAgent = steps.get(reply.agent) ?? [];
  ofAgent.push({ reply, ...leadUp });
  steps.set(reply.agent, ofAgent);
}

export function readRecording(folder: string): Recording {
  const recording: Recording = { starts: [], steps: new Map(), callOf: new Map(), stopped: new Set() };
  const leadUps = new Map<AgentId, LeadUp>();
  for (const event of readTranscript(folder)) {
    switch (event.type) {
      case 'run_started':
        recording.starts.push(event);
        recording.cutShort = undefined;
        break;
      case 'fault':
        if (event.limit) recording.cutShort = { status: event.status, reason: event.reason, limit: event.limit };
        break;
      case 'task_started':
        recording.callOf.set(event.task, event.call_id);
        break;
      case 'task_ended':
        if (event.stop_cause) recording.stopped.add(event.task);
        break;
      case 'message':
      case 'tool_result':
        addToLeadUp(leadUps, event);
        break;
      case 'reply':
        if (!isWhole(event)) throw new UsageError(`Cannot replay ${folder}: a reply in it is damaged.`);
        addStep(recording, event, leadUps.get(event.agent));
        leadUps.delete(event.agent);
        break;
    }
  }
  if (!recording.steps.has('main')) throw new UsageError(`Cannot replay ${folder}: that run has no model reply.`);
  return recording;
}
