// Runs the Action's step from action.yml itself, as a runner would, with the build that the tests already have.
import fs from 'node:fs';
import path from 'node:path';
import YAML from 'yaml';
import { TOKEN } from '../forges/serve.ts';
import { KEY } from '../support/place.ts';

export const ROOT = path.join(import.meta.dirname, '../..');
export const ACTION = YAML.parse(fs.readFileSync(path.join(ROOT, 'action.yml'), 'utf8'));

/** By the runner's rules: the last value of a name wins. */
export function readOutputs(file) {
  const outputs = {};
  for (const lines = fs.readFileSync(file, 'utf8').split('\n'); lines.length > 1; ) {
    const [, name, sign, rest] = /^(.*?)(=|<<)(.*)$/.exec(lines.shift());
    outputs[name] =
      sign === '='
        ? rest
        : lines
            .splice(0, lines.indexOf(rest) + 1)
            .slice(0, -1)
            .join('\n');
  }
  return outputs;
}

export async function runAction(place, script, given, { env = {}, event = {}, during } = {}) {
  const inputs = { prompt: 'do the job', mode: 'auto', 'anthropic-api-key': KEY, 'github-token': TOKEN, ...given };
  const [step] = ACTION.runs.steps;
  const temp = fs.mkdtempSync(path.join(place.root, 'temp-'));
  const file = (name, content = '') => {
    fs.writeFileSync(path.join(temp, name), content);
    return path.join(temp, name);
  };
  const evaluate = (expression) => inputs[/inputs\.([\w-]+)/.exec(expression)[1]] ?? '';
  const commandFiles = ['OUTPUT', 'ENV', 'PATH', 'STATE', 'STEP_SUMMARY'].map((name) => [`GITHUB_${name}`, file(name)]);
  const run = await place.run(script, {
    via: step.run,
    during,
    env: {
      ...Object.fromEntries(commandFiles),
      ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, evaluate(value)])),
      ANTHROPIC_API_KEY: undefined,
      GITHUB_ACTIONS: 'true',
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_EVENT_PATH: file('event.json', JSON.stringify(event)),
      GITHUB_REPOSITORY: 'team/project',
      // No test may reach the real one.
      GITHUB_API_URL: 'invalid:',
      RUNNER_TEMP: temp,
      ...env,
    },
  });
  const summary = fs.readFileSync(path.join(temp, 'STEP_SUMMARY'), 'utf8');
  return { ...run, outputs: readOutputs(path.join(temp, 'OUTPUT')), summary };
}
