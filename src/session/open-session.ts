import { Agent } from '../agent/agent.ts';
import { canReadFiles, NO_READER } from '../agent/cut-input.ts';
import type { Engine } from '../agent/engine.ts';
import { type AskApproval, createGate } from '../agent/gate.ts';
import { type CheckLimits, createLimits } from '../agent/limits.ts';
import { createOutcomeTool } from '../agent/report-outcome.ts';
import { ChangeTracker } from '../checks/changes.ts';
import { openChecks } from '../checks/checks.ts';
import { createJudges } from '../checks/judges.ts';
import { UsageError } from '../core/errors.ts';
import { FORMAT_VERSION, type Note } from '../core/events.ts';
import { VERSION } from '../core/version.ts';
import { createFileTools } from '../files/file-tools.ts';
import { readInstructions } from '../git/instructions.ts';
import { createAgentTool } from '../helpers/agent-tool.ts';
import { HelperWait } from '../helpers/helper-wait.ts';
import { openModel } from '../models/open-model.ts';
import { recordSecretPrints } from '../reports/stored/secret-prints.ts';
import { createApprovals } from '../safety/approvals.ts';
import { findSecrets } from '../safety/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { createBashTool } from '../shell/bash-tool.ts';
import { TaskTable } from '../tasks/task-table.ts';
import { createTaskTools } from '../tasks/task-tools.ts';
import { openTranscript } from '../workspace/transcript.ts';
import { TASKS_FOLDER, type Workspace } from '../workspace/workspace.ts';
import { type Equipment, openEquipment } from './equipment.ts';
import { EventStream, type Listener } from './event-stream.ts';
import type { Mcp } from './mcp-setup.ts';
import { readPast, removeOldReports } from './resume.ts';
import type { Session } from './session.ts';
import { writeSystemPrompts } from './system-prompt.ts';
import { chooseTools } from './toolbox.ts';

export interface SessionSetup {
  settings: Settings;
  workspace: Workspace;
  /** Aborted, with the error that says why, when the run must end. */
  ending: AbortController;
  /** Aborted when work must stop. That is at the ending, or just before the deadline. */
  work: AbortSignal;
  listener: Listener;
  /** Whether some input is too large to be shown whole. */
  hasCutInput?: boolean;
  /** A limit that this run shares with others. */
  sharedLimit?: CheckLimits;
  /** Given where there is a person, which makes the session interactive. */
  ask?: AskApproval;
  onText?: (textSoFar: string) => void;
}

/** Wires model, tools, tasks and workspace together. Bad settings throw before anything is recorded. */
export async function openSession(setup: SessionSetup): Promise<Session> {
  const { settings, workspace, ending } = setup;
  const onFailure = (error: unknown): void => ending.abort(error);
  const mcp = settings.mcpConfig && (await (await import('./mcp-setup.ts')).prepareMcp(settings));
  const secrets = await findSecrets(settings, mcp?.variables);
  const stream = new EventStream(secrets.mask, onFailure);
  const equipment = await openEquipment({
    settings,
    workspace: workspace.folder,
    secrets,
    emit: stream.emit,
    onFailure,
  });
  try {
    return await assemble(setup, stream, equipment, mcp);
  } catch (error) {
    await equipment.close();
    throw error;
  }
}

async function assemble(setup: SessionSetup, stream: EventStream, equipment: Equipment, mcp?: Mcp): Promise<Session> {
  const { settings, work: signal, ask, onText } = setup;
  const { id, folder: workspace } = setup.workspace;
  const { emit, run, mask, follow } = stream;
  const { spawn } = equipment.containment;
  const isUnattended = ask === undefined;
  const note = (level: Note['level'], text: string): void => void emit({ type: 'note', level, text });
  const warn = (text: string): void => note('warning', text);

  const past = readPast(workspace);
  const tasks = new TaskTable({ emit, run, workspace, lastNumber: past.lastTaskNumber });
  const wait = new HelperWait(tasks, emit, isUnattended ? settings.backgroundWait : Infinity);
  const model = await openModel(settings, { note, spawn, run });
  const expectModel =
    settings.expectModel && !settings.replay
      ? await openModel({ ...settings, model: settings.expectModel }, { note, spawn, run })
      : model;
  createLimits(settings, expectModel, run, isUnattended);
  const ownLimit = createLimits(settings, model, run, isUnattended);
  const checkLimits: CheckLimits = (turns) => setup.sharedLimit?.(turns) ?? ownLimit(turns);
  const stopCommands = (): Promise<void> => tasks.stop(tasks.all(), 'checks');
  const { runCommand } = equipment;
  const checks = await openChecks(settings, { emit, run, workspace, mask, runCommand, stopCommands, signal });

  const changes = new ChangeTracker(settings, { emit, workspace, signal });

  const mayRead = (file: string): boolean => approvals.mayRead(file);
  const workTools = [
    createBashTool({ shell: equipment.shell, tasks, mask, timeoutMs: settings.commandTimeout }),
    ...createTaskTools({ tasks, mask, commandTimeoutMs: settings.commandTimeout, countWait: wait.count }),
    ...createFileTools({ cwd: settings.cwd, mask, takesImages: model.takesImages, mayRead, spawn }),
    ...((await mcp?.start({ equipment, model, workspace, mask, signal, warn })) ?? []),
  ];
  const outcomeTool = createOutcomeTool(emit, isUnattended && !settings.jsonSchema);
  const toolNames = [...[...workTools, outcomeTool, ...checks.mainTools].map(({ spec }) => spec.name), 'Agent'];
  const isOffered = chooseTools(settings.tools, toolNames, warn);
  const approvals = await createApprovals(settings, { workspace, toolNames, warn, isProtected: checks.isProtected });
  const gate = createGate({ approvals, tasks, emit, ask });
  const engine: Engine = { model, emit, mask, tasks, checkLimits, gate, beforeChange: changes.beforeChange };

  const system = await writeSystemPrompts(settings, {
    isUnattended,
    approvals: approvals.briefing(),
    checks: checks.briefing,
    instructions: await readInstructions(settings),
  });
  const helperTools = [...workTools.filter(isOffered), createOutcomeTool(emit, true), ...checks.helperTools];
  const agentTool = createAgentTool(
    { engine, run, system: system.helper, tools: helperTools, follow },
    wait,
    settings.maxHelpers,
  );
  const tools = [...[...workTools, agentTool].filter(isOffered), outcomeTool, ...checks.mainTools];
  const readTools = tools.filter(({ spec }) => ['Read', 'Glob', 'Grep'].includes(spec.name));
  const judges = createJudges({
    engine,
    follow,
    signal,
    run,
    expectations: settings.expect ?? [],
    expectModel,
    readTools,
  });
  if (setup.hasCutInput && !canReadFiles(tools))
    throw new UsageError(`The input is too large to be shown whole, and ${NO_READER}`);

  signal.throwIfAborted();
  removeOldReports(workspace);
  recordSecretPrints(workspace, mask);
  stream.listen(openTranscript(workspace));
  stream.listen((event) => tasks.onEvent(event));
  stream.listen((event) => changes.onEvent(event));
  stream.listen(setup.listener);
  emit({
    type: 'run_started',
    format_version: FORMAT_VERSION,
    version: VERSION,
    session_id: id,
    workspace,
    cwd: settings.cwd,
    pid: process.pid,
    model: model.name,
    mode: settings.mode,
    tools: tools.map(({ spec }) => spec.name),
    interactive: !isUnattended,
    auto_continue: settings.backgroundAutoContinue,
    needs_outcome: isUnattended && model.recording?.needsOutcome !== false,
    fail_on: settings.failOn,
    replay_of: settings.replay,
  });
  const { conversation, lostTasks } = past;
  follow('main', (event) => conversation.apply(event));
  const main = new Agent(engine, {
    id: 'main',
    system: system.main,
    tools,
    conversation,
    isAnswered: checks.isAnswered,
    onText,
  });
  if (lostTasks.size > 0) {
    main.tell(
      'guidance',
      `[These tasks stopped with the earlier run: ${[...lostTasks].join(', ')}. Logs: ${workspace}/${TASKS_FOLDER} ]`,
    );
  }
  return {
    settings,
    workspace,
    run,
    emit,
    mask,
    main,
    tasks,
    wait,
    approvals,
    checks,
    changes,
    judges,
    model,
    equipment,
  };
}
