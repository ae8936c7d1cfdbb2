import fs from 'node:fs';
import { Agent } from '../agent/agent.ts';
import type { Role, RunContext } from '../agent/capability.ts';
import { Conversation } from '../agent/conversation.ts';
import { messageOf } from '../core/errors.ts';
import type { OutcomeReported } from '../core/events.ts';
import { RESULT_LIMIT } from '../core/tool.ts';
import type { Task, TaskResult } from '../tasks/task.ts';
import { clip, fits } from '../text/cut.ts';
import { readExcerpt } from '../text/excerpt.ts';
import { toLogEntry } from './helper-log.ts';

const PARTIAL_WORK = { whole: 10_000, head: 0, tail: 10_000 };

/** The work of a helper's task: an agent with a fresh conversation. */
export async function runHelper(task: Task, prompt: string, engine: RunContext, role?: Role): Promise<TaskResult> {
  const { run } = engine;
  const { system, tools } = role ?? engine.roles().helper;
  const conversation = new Conversation();
  const write = (entry: string): void => {
    fs.appendFileSync(task.log, `${entry}\n\n`);
    task.activity.emit('output');
  };
  let reported: OutcomeReported | undefined;
  const unfollow = engine.follow(task.id, (event) => {
    conversation.apply(event);
    if (event.type === 'outcome_reported') reported = event;
    const entry = toLogEntry(event);
    if (entry) write(entry);
  });
  try {
    const agent = new Agent(engine, { id: task.id, system, tools, facts: engine.facts(), conversation });
    agent.tell('prompt', prompt);
    const answer = await agent.work(task.signal);
    const output = fits(answer, RESULT_LIMIT) ? answer : `${clip(answer, RESULT_LIMIT)}\n[All of it: ${task.log} ]`;
    const isRejected = run.reportCalls.rejected.some((call) => call.agent === task.id && call.tool === 'ReportOutcome');
    if (!isRejected && reported?.done !== false) return { state: 'done', exit_code: null, output };
    const problem = isRejected ? 'Its ReportOutcome was rejected.' : `It could not do its job: ${reported?.reason}`;
    return { state: 'failed', exit_code: null, output: `${problem}\n${output}` };
  } catch (error) {
    const { text } = readExcerpt(task.log, PARTIAL_WORK, engine.mask);
    const partial = `Its work so far:\n${text.trimEnd()}\n[Log: ${task.log} ]`;
    if (task.signal.aborted) {
      write('Stopped.');
      return { state: 'stopped', exit_code: null, output: partial };
    }
    write(`Failed: ${engine.mask.hide(messageOf(error))}`);
    return { state: 'failed', exit_code: null, output: `${messageOf(error)}\n${partial}` };
  } finally {
    unfollow();
    engine.tasks.handOver(task.id);
  }
}
