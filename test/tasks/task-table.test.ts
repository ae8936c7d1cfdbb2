import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect } from 'vitest';
import { EventStream } from '../../src/session/event-stream.ts';
import { composeNotice } from '../../src/tasks/notices.ts';
import { TaskTable } from '../../src/tasks/task-table.ts';
import { createTaskTools } from '../../src/tasks/task-tools.ts';
import { createMask } from '../../src/text/mask.ts';
import { test } from '../support/place.ts';

const HELPER = 'task-0';

function openTable(workspace) {
  const mask = createMask([]);
  const stream = new EventStream(mask, (error) => expect.unreachable(error));
  const { emit, run } = stream;
  const tasks = new TaskTable({ emit, run, nameLog: (id) => `${workspace}/tasks/${id}.log`, lastNumber: 0 });
  const [output, stop] = createTaskTools({ tasks, mask, commandTimeoutMs: 1000, countWait: (wait) => wait });
  const events = [];
  stream.listen((event) => tasks.onEvent(event));
  stream.listen((event) => events.push(event));
  emit({ type: 'run_started' });
  const finishers = new Map();
  const firstCauses = new Map();
  const cause = (task, what) => firstCauses.has(task.id) || firstCauses.set(task.id, what);

  const start = (owner, started_as) =>
    tasks.start({ kind: 'command', title: 'x', owner, call_id: 'c', state: 'running', started_as }, async (task) => {
      const state = await new Promise((resolve) => {
        finishers.set(task.id, resolve);
        task.signal.addEventListener('abort', () => resolve('stopped'));
      });
      // Like a real command, it takes a moment between its end and its result.
      await nextTurn();
      return { state, exit_code: null, output: `<${task.id}>` };
    });
  const use = async (tool, task, agent, extra) => {
    const { text, delivers } = await tool
      .prepare({ task_id: task.id, ...extra })
      .run({ agent, signal: new AbortController().signal });
    emit({ type: 'tool_result', agent, text, delivers: delivers && [delivers] });
  };
  const step = (agent) => {
    const notice = composeNotice(tasks, agent);
    if (notice) emit(notice);
  };
  const actions = {
    foreground: (_, agent) => start(agent, 'foreground'),
    background: (_, agent) => start(agent, 'background'),
    timeout: (task) =>
      task?.isLive && task.record.started_as === 'foreground' && task.change({ started_as: 'timed_out' }),
    end: (task) => task && cause(task, 'own') && finishers.get(task.id)('done'),
    wait: (task, agent) => task && use(output, task, agent, { wait_seconds: 0.001 }),
    stop: (task, agent) => task && cause(task, 'agent') && use(stop, task, agent),
    step: (_, agent) => step(agent),
    handOver: () => tasks.handOver(HELPER),
    signal: () => tasks.live().map((task) => cause(task, 'exit') && void task.stop('exit')),
    pause: () => nextTurn(),
  };
  return { tasks, events, actions, firstCauses, step };
}

test('whatever happens, each task ends once, by its first cause, and its owner is told once', async ({ place }) => {
  fs.mkdirSync(place.at('tasks'));
  const names = Object.keys(openTable(place.cwd).actions);
  const moves = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(), fc.constantFrom('main', HELPER)), {
    maxLength: 40,
    size: 'max',
  });
  const property = fc.asyncProperty(moves, async (list) => {
    const { tasks, events, actions, firstCauses, step } = openTable(place.cwd);
    for (const [name, pick, agent] of list) await actions[name](tasks.all()[pick % tasks.all().length], agent);
    actions.signal();
    await Promise.all(tasks.all().map(({ ended }) => ended));
    actions.handOver();
    step('main');

    for (const { id, record } of tasks.all()) {
      const ends = events.filter(({ type, task }) => type === 'task_ended' && task === id);
      expect(ends.map(({ stop_cause }) => stop_cause ?? 'own')).toEqual([firstCauses.get(id)]);
      if (record.started_as === 'foreground') continue;
      const told = events.filter(({ agent, delivers }) => agent === record.owner && delivers?.includes(id));
      expect(told[0].text).toContain(`<${id}>`);
      // The agent may ask again by itself, but no notice repeats what it knows.
      expect(told.slice(1).filter(({ kind }) => kind === 'notice')).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 42, numRuns: 300 });
});
