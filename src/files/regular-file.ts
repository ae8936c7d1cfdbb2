import fs from 'node:fs';
import { ToolError } from '../core/errors.ts';

/** Undefined where nothing is there. Anything but a file is refused, since to open a FIFO or a device can block. */
export function statRegularFile(file: string): fs.Stats | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isFile()) return stats;
  throw new ToolError(
    stats.isDirectory()
      ? `${file} is a folder. Give the path of a file, with its name.`
      : `${file} is a pipe, socket or device, not a regular file.`,
  );
}

export function missing(file: string): ToolError {
  return new ToolError(`${file} does not exist. Use Glob to find a file by its name, or Grep by its text.`);
}
