// How each runner is started for a benchmark, and how it is asked to run a command.
import fs from 'node:fs';
import path from 'node:path';
import { boldcreate, KEY } from './measure.js';

const PROMPT = 'do the job';
const MODEL = 'claude-sonnet-5-5';

function configure(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

// Each in its leanest unattended mode, without its sandbox or telemetry.
const rivalsAt = (installed) => ({
  claude: (url) => ({
    argv: [installed('.bin/claude'), '--bare', '--dangerously-skip-permissions', '--model', MODEL, '-p', PROMPT],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      IS_SANDBOX: '1',
    },
  }),
  codex(url, home) {
    const settings = [
      'model = "bench"',
      'model_provider = "bench"',
      'check_for_update_on_startup = false',
      'analytics.enabled = false',
      'features.plugins = false',
      `model_providers.bench = { name = "bench", base_url = "${url}/v1", env_key = "OPENAI_API_KEY", wire_api = "responses" }`,
    ];
    configure(`${home}/.codex/config.toml`, settings.join('\n'));
    const native = installed('@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex');
    return {
      argv: [native, 'exec', '--dangerously-bypass-approvals-and-sandbox', PROMPT],
      env: { OPENAI_API_KEY: KEY },
    };
  },
  pi(url, home) {
    configure(`${home}/.pi/agent/models.json`, JSON.stringify({ providers: { anthropic: { baseUrl: url } } }));
    return {
      argv: [installed('.bin/pi'), '--offline', '--model', `anthropic/${MODEL}`, '-p', PROMPT],
      env: { ANTHROPIC_API_KEY: KEY },
    };
  },
});

/** `folder` is where the rivals were installed with npm. Without it there are none. */
export const findRivals = (folder) => (folder ? rivalsAt((file) => path.resolve(folder, 'node_modules', file)) : {});

export const ours = (...flags) => boldcreate(['-p', PROMPT, '--mode', 'auto', '--model', MODEL, ...flags]);

/** A call of whichever shell tool the runner offers. Undefined where it offers none. */
export function shellCall(tools, command) {
  const name = tools.find((tool) => /^(bash|exec_command)$/i.test(tool));
  const input = name === 'exec_command' ? { cmd: command, login: false, yield_time_ms: 30_000 } : { command };
  return name && { name, input };
}
