import type { Event } from '../core/events.ts';
import { callsOf, textOf } from '../core/reply.ts';
import { clip, oneLine } from '../text/cut.ts';

const indent = (text: string): string => text.trimEnd().replace(/^/gm, '    ');

/** What one of a helper's events adds to its log, which is an account for people and for the main agent. */
export function toLogEntry(event: Event): string | undefined {
  switch (event.type) {
    case 'message':
      if (event.kind === 'facts') return undefined;
      return `${event.kind === 'prompt' ? 'Job' : 'Told'}:\n${indent(clip(event.text, 4000))}`;
    case 'reply': {
      const calls = callsOf(event.blocks).map((call) => `> ${call.name} ${oneLine(call.arguments, 500)}`);
      return [textOf(event.blocks).trim(), ...calls].filter(Boolean).join('\n') || undefined;
    }
    case 'tool_result':
      return indent(`${event.is_error ? 'Error: ' : ''}${clip(event.text, 1500)}`);
    case 'compacted':
      return '(The conversation was shortened.)';
    default:
      return undefined;
  }
}
