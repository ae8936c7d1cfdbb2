import type { Event, Message, RunStarted } from '../core/events.ts';
import type { AgentId, TaskId } from '../core/ids.ts';
import { type ReplyBlock, stopReasonOf } from '../core/reply.ts';
import type { Run } from '../core/run.ts';
import { uuidOf } from './result.ts';
import { toStreamEvents } from './stream-events.ts';
import { inputOf } from './wording.ts';

function toContent(block: ReplyBlock): object[] {
  if (block.type === 'call') return [{ type: 'tool_use', id: block.id, name: block.name, input: inputOf(block) }];
  return block.type === 'text' && block.text ? [{ type: 'text', text: block.text }] : [];
}

/** The caller knows its own folder, prompt and input. */
function isKnownToCaller({ agent, kind }: Message): boolean {
  return kind === 'facts' || (agent === 'main' && (kind === 'prompt' || kind === 'input'));
}

/** One line of `--output-format stream-json`. docs/reports.md lists the fields of each. */
export interface StreamLine {
  type: 'system' | 'assistant' | 'user' | 'stream_event';
  subtype?: 'hook_response' | 'init' | 'task' | 'check' | 'finding' | 'warning';
  [field: string]: unknown;
}

/** Room for the lines of one event, in the serial numbers from which their IDs are made. */
const MOST_LINES = 1024;

function initLine({ session_id, model, tools, cwd, permission_mode, offers }: RunStarted): StreamLine {
  const servers = new Set(tools.flatMap((tool) => /^mcp__(.+?)__/.exec(tool)?.[1] ?? []));
  return {
    ...{ type: 'system', subtype: 'init', session_id, model, tools, cwd, permissionMode: permission_mode },
    mcp_servers: [...servers].map((name) => ({ name, status: 'connected' })),
    ...(offers ?? { skills: [], slash_commands: [], agents: [] }),
  };
}

/** The lines of `--output-format stream-json` for an event that `run` already holds. The result line is not among them. */
export function toStreamLines(event: Event, run: Run, hasPartials = false): StreamLine[] {
  const lines = linesOf(event, run);
  const { message, session_id, parent_tool_use_id } = lines[0] ?? { type: 'system' };
  if (hasPartials && event.type === 'reply' && message) {
    const events = toStreamEvents(event, message as { stop_reason: string });
    lines.unshift(
      ...events.map((each): StreamLine => ({ type: 'stream_event', event: each, session_id, parent_tool_use_id })),
    );
  }
  const timestamp = new Date(event.at).toISOString();
  return lines.map((line, at) => ({ ...line, uuid: uuidOf(run, run.steps * MOST_LINES + at), timestamp }));
}

function linesOf(event: Event, run: Run): StreamLine[] {
  const session_id = run.start?.session_id;
  const parentOf = (agent: AgentId): string | null => run.tasks.get(agent as TaskId)?.call_id ?? null;
  const turn = (role: 'assistant' | 'user', agent: AgentId, message: object): StreamLine[] => [
    { type: role, message: { role, ...message }, session_id, parent_tool_use_id: parentOf(agent) },
  ];
  // A judge is part of a check, and a summary part of a compaction. Neither is a turn of the conversation.
  if ('agent' in event && /^(judge|summary)-/.test(event.agent)) return [];
  switch (event.type) {
    case 'run_started':
      return [initLine(event)];
    case 'reply':
      return turn('assistant', event.agent, {
        id: `msg_${uuidOf(run, run.steps * MOST_LINES)}`,
        type: 'message',
        model: event.model,
        content: event.blocks.flatMap(toContent),
        stop_reason: stopReasonOf(event),
        usage: event.usage,
      });
    case 'tool_result':
      return turn('user', event.agent, {
        content: [{ type: 'tool_result', tool_use_id: event.call_id, content: event.text, is_error: event.is_error }],
      });
    case 'message':
      if (isKnownToCaller(event)) return [];
      return turn('user', event.agent, { content: [{ type: 'text', text: event.text }] });
    case 'task_started':
    case 'task_changed':
    case 'task_ended': {
      const task = run.tasks.get(event.task);
      if (!task || (event.type === 'task_changed' && !event.state && !event.started_as)) return [];
      const { task: task_id, kind, title, state, started_as, call_id: tool_use_id, end } = task;
      const fields = { task_id, kind, title, state, started_as, exit_code: end?.exit_code ?? null, tool_use_id };
      return [{ type: 'system', subtype: 'task', session_id, ...fields }];
    }
    case 'check':
      return [
        { type: 'system', subtype: 'check', session_id, name: event.name, passed: event.passed, reason: event.reason },
      ];
    case 'hook': {
      const { event: hook_event, command: hook_name, outcome, exit_code, output } = event;
      return [
        { type: 'system', subtype: 'hook_response', session_id, hook_event, hook_name, outcome, exit_code, output },
      ];
    }
    case 'finding':
      return [{ type: 'system', subtype: 'finding', session_id, finding: event.finding }];
    case 'note':
      return event.level === 'warning' ? [{ type: 'system', subtype: 'warning', session_id, text: event.text }] : [];
    default:
      return [];
  }
}
