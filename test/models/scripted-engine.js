// Takes the place of node-llama-cpp and its weights. Its model calls Bash once, then repeats what it was given.
import fs from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';

export async function resolveModelFile(uri, { download, onProgress }) {
  if (download === false) throw new Error('not downloaded yet');
  for (const downloadedSize of [0, 1, 2e6, 4e6]) onProgress({ totalSize: 4e6, downloadedSize });
  return uri;
}

const sequence = { contextSize: 4096, tokenMeter: { usedInputTokens: 0, usedOutputTokens: 0 } };
const model = { createContext: async () => ({ getSequence: () => sequence }) };

export const getLlama = async () => ({ loadModel: async () => model });

export class LlamaChat {
  model = model;
  sequence = sequence;
  chatWrapper = {
    generateContextState: ({ chatHistory }) => ({
      contextText: { tokenize: () => JSON.stringify(chatHistory).split(/ |\\n/) },
    }),
  };

  async generateResponse(history, { functions }) {
    fs.writeSync(1, 'noise from a library');
    const [, first, ...rest] = history;
    const prompt = first.text.split('</folder>').at(-1).trim();
    if (prompt.includes('crash')) process.kill(process.pid, 'SIGKILL');
    if (prompt.includes('hang') && !fs.existsSync('hung')) {
      fs.writeFileSync('hung', '');
      await pause(600_000);
    }
    const [call] = rest.at(-1).response;
    const metadata = { stopReason: 'eogToken' };
    if (rest.at(-2)?.text?.includes('[The run is about to end')) {
      const params = { done: true, reason: 'it ran' };
      return { response: '', functionCalls: [{ functionName: 'ReportOutcome', params }], metadata };
    }
    if (!call && rest.length === 1) {
      const params = { command: prompt, run_in_background: null };
      return { response: '', functionCalls: [{ functionName: 'Bash', params }], metadata };
    }
    const seen = {
      call,
      key: process.env.ANTHROPIC_API_KEY,
      optional: functions.Bash.params.properties.run_in_background,
    };
    return { response: JSON.stringify(seen), metadata };
  }
}
