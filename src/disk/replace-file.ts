// A file is filled beside its place and then renamed, so that no reader sees half. A link there is replaced, not followed.
import fs from 'node:fs';
import path from 'node:path';

interface Replacement {
  descriptor: number;
  commit(): void;
  /** Always call it. Without a commit, the old file stays. */
  close(): void;
}

export function openReplacement(file: string, mode = 0o666): Replacement {
  const draft = path.join(path.dirname(file), `.boldcreate-${Math.random().toString(36).slice(2)}.tmp`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = fs.openSync(draft, 'wx', mode);
  return {
    descriptor,
    commit: (): void => fs.renameSync(draft, file),
    close(): void {
      fs.closeSync(descriptor);
      fs.rmSync(draft, { force: true });
    },
  };
}

/** With `old`, the new file gets that owner and mode. */
export function replaceFile(file: string, content: string | Buffer, old?: fs.Stats): void {
  const { descriptor, commit, close } = openReplacement(file, old && 0o600);
  try {
    fs.writeFileSync(descriptor, content);
    if (old) {
      fs.fchownSync(descriptor, old.uid, old.gid);
      fs.fchmodSync(descriptor, old.mode);
    }
    commit();
  } finally {
    close();
  }
}
