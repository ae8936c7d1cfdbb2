// Why a process cannot start, where the cause lies with the run and not with BoldCreate.
import fs from 'node:fs';
import os from 'node:os';
import { codeOf, ToolError } from '../core/errors.ts';

/** Enough to start a child, and then still to reach the model, sweep and write the reports. */
const SPARE_DESCRIPTORS = 48;
const HINT = 'Wait for background commands to end, or stop some.';

/** Refuses where one more child would take the descriptors that the run itself needs. */
export function checkSpareDescriptors(): void {
  const opened: number[] = [];
  try {
    while (opened.length < SPARE_DESCRIPTORS) opened.push(fs.openSync(os.devNull, 'r'));
  } catch {
    throw new ToolError(`the limit on open files (ulimit -n) is nearly reached. ${HINT}`);
  } finally {
    for (const descriptor of opened) fs.closeSync(descriptor);
  }
}

/** Node reports a missing folder as a missing program. */
export function explainSpawnError(error: unknown, cwd?: string): unknown {
  if (cwd && !fs.existsSync(cwd)) return new ToolError(`the working folder ${cwd} no longer exists.`);
  return codeOf(error) === 'EAGAIN' ? new ToolError(`the limit on processes is reached. ${HINT}`) : error;
}
