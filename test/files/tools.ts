import { createFileTools } from '../../src/files/file-tools.ts';
import { createMask } from '../../src/text/mask.ts';
import { spawn } from '../support/spawn.ts';

export const SECRET = 'token-5f1c0a77e2b94d36';

export function toolsIn({ cwd }, { signal = new AbortController().signal, ...deps } = {}) {
  const tools = createFileTools({
    cwd,
    mask: createMask([SECRET]),
    takesImages: true,
    mayRead: () => true,
    spawn,
    env: { PATH: process.env.PATH },
    ...deps,
  });
  const prepare = (name, input) => tools.find(({ spec }) => spec.name === name).prepare(input);
  const output = (name, input) => prepare(name, input).run({ signal });
  return { tools, prepare, output, call: async (name, input) => (await output(name, input)).text };
}
