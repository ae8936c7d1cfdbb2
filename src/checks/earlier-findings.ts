// A resumed agent remembers that its findings were recorded, and will not report them again.
import fs from 'node:fs';
import path from 'node:path';
import type { Finding } from '../core/events.ts';
import { isUnresolved } from '../core/outcome.ts';
import { readTranscript } from '../workspace/transcript.ts';
import { TRANSCRIPT_FILE } from '../workspace/workspace.ts';

/** What earlier runs of this conversation reported and left unresolved. */
export function readEarlierFindings(workspace: string): Finding[] {
  const findings = new Map<string, Finding>();
  if (!fs.existsSync(path.join(workspace, TRANSCRIPT_FILE))) return [];
  for (const event of readTranscript(workspace)) {
    if (event.type === 'finding' && !event.from_baseline) findings.set(event.finding.fingerprint, event.finding);
  }
  return [...findings.values()].filter(isUnresolved);
}
