import { Agent } from '../agent/agent.ts';
import type { Capability, RunContext } from '../agent/capability.ts';
import { canReadFiles, NO_READER } from '../agent/cut-input.ts';
import { type AskApproval, createGate } from '../agent/gate.ts';
import { type CheckLimits, capWarning, createLimits } from '../agent/limits.ts';
import { ChangeTracker } from '../checks/changes.ts';
import type { Cleanup } from '../core/cleanup.ts';
import { isDiskFull, UsageError } from '../core/errors.ts';
import { FORMAT_VERSION, type Note } from '../core/events.ts';
import type { Model } from '../core/model.ts';
import type { Tool } from '../core/tool.ts';
import { VERSION } from '../core/version.ts';
import { HelperWait } from '../helpers/helper-wait.ts';
import { openModel } from '../models/open-model.ts';
import { loadProject, offersOf } from '../project/project.ts';
import { recordSecretHashes } from '../reports/stored/secret-hashes.ts';
import { createApprovals } from '../safety/approvals.ts';
import { findSecrets, NEAREST_FOLDERS } from '../safety/secrets.ts';
import { permissionModeOf, type Settings } from '../settings/settings.ts';
import { TaskTable } from '../tasks/task-table.ts';
import { giveUpLogSpace } from '../workspace/log-space.ts';
import { openTranscript } from '../workspace/transcript.ts';
import { logFile, TASKS_FOLDER, type Workspace } from '../workspace/workspace.ts';
import { openCapabilities } from './capabilities.ts';
import { setAsideEarlierPatch } from './earlier-patch.ts';
import { EventStream, type Listener } from './event-stream.ts';
import { describeFolder, readClone } from './folder-facts.ts';
import { openContainment, openProcesses } from './processes.ts';
import { planUnlisted } from './read-only.ts';
import { readPast, removeOldReports } from './resume.ts';
import { castRoles } from './roles.ts';
import type { Session } from './session.ts';
import { writeSystemPrompts } from './system-prompt.ts';
import { fillToolbox } from './toolbox.ts';

export interface SessionSetup {
  settings: Settings;
  workspace: Workspace;
  /** When the run began, by `performance.now()`. */
  startedAt: number;
  /** Aborted, with the error that says why, when the run must end. */
  ending: AbortController;
  /** Aborted when work must stop. That is at the ending, or just before the deadline. */
  work: AbortSignal;
  /** Takes all that the session opens. */
  cleanup: Cleanup;
  listener: Listener;
  customTools?: Tool[];
  /** What the front end adds to the run. */
  openOwn?(context: RunContext): Capability;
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
  const { ending, work: signal, cleanup, ask, onText, customTools = [] } = setup;
  const { id, folder: workspace } = setup.workspace;
  const { containment, git } = openContainment(setup.settings, workspace, cleanup);
  const project = await loadProject(setup.settings, git, id);
  const { settings } = project;
  const isUnattended = ask === undefined;
  const onFailure = (error: unknown): void => {
    if (isDiskFull(error)) giveUpLogSpace(workspace);
    ending.abort(error);
  };
  const clone = readClone(settings, signal);
  const mcp = settings.mcpConfig && (await (await import('./mcp-setup.ts')).prepareMcp(settings));
  const secrets = await findSecrets(settings, mcp?.variables, { mostFolders: NEAREST_FOLDERS });
  const { refreshSecrets } = secrets;
  const stream = new EventStream(secrets.mask, setup.startedAt, onFailure);
  const { emit, run, mask, follow } = stream;
  const note = (level: Note['level'], text: string): void => void emit({ type: 'note', level, text });
  const warn = (text: string): void => note('warning', text);
  settings.warnings.forEach(warn);
  const processes = await openProcesses({ settings, containment, workspace, secrets, warn, onFailure, cleanup });
  const { shell, launch, runCommand, runProgram, atClose } = processes;
  const { spawn } = containment;

  const past = readPast(workspace);
  const nameLog = (task: string): string => logFile(workspace, task);
  const tasks = new TaskTable({ emit, run, nameLog, lastNumber: past.lastTaskNumber });
  const wait = new HelperWait(tasks, emit, isUnattended ? settings.backgroundWait : Infinity);
  const changes = new ChangeTracker(settings, { emit, workspace, signal, git });
  const modelDeps = { note, spawn, run, cleanup, mask, credentials: new Map() };
  const model = await openModel(settings, modelDeps);
  const ownLimit = createLimits(settings, model, run, isUnattended);
  const warnOfCap = (each: Model): void => {
    const warning = isUnattended && capWarning(settings, each);
    if (warning) warn(warning);
  };
  warnOfCap(model);
  const context: RunContext = {
    ...{ settings, workspace, run, signal, isUnattended, model, emit, mask, tasks, warn, follow },
    ...{ spawn, launch, git, runCommand, runProgram, atClose },
    beforeChange: changes.beforeChange,
    listChanges: () => changes.update().then(() => run.changedFiles ?? []),
    checkLimits: (turns) => setup.sharedLimit?.(turns) ?? ownLimit(turns),
    async openModel(name: string): Promise<Model> {
      const price = name === settings.model ? settings.price : undefined;
      const other = await openModel({ ...settings, model: name, price }, modelDeps);
      // Throws where a budget could not be kept with it.
      createLimits(settings, other, run, isUnattended);
      if (other.unpriced !== model.unpriced) warnOfCap(other);
      return other;
    },
    isListedReading: async (command) =>
      (await import('../safety/commands/only-reads.ts')).isListedReading(command, settings.cwd, settings.env),
    refreshSecrets,
    // A command's output is masked after a refresh of its own.
    gate: (call) => (call.access.runs ? gate(call) : refreshSecrets().then(() => gate(call))),
    interceptors: () => capabilities,
    mayRead: (file) => approvals.mayRead(file),
    roles: () => roles,
    facts: () => facts,
  };

  const capabilities = await openCapabilities(context, { shell, wait, mcp, customTools, project });
  if (setup.openOwn) capabilities.unshift(setup.openOwn(context));
  const toolbox = fillToolbox(capabilities, context);
  const isProtected = (file: string): boolean => capabilities.some((each) => each.isProtected?.(file));
  const unlisted = isUnattended ? await planUnlisted(settings, containment, model) : undefined;
  const openReadOnly = unlisted?.are === 'sandboxed' ? processes.readOnly.open : undefined;
  const approvals = await createApprovals(settings, {
    workspace,
    git,
    toolNames: toolbox.names,
    warn,
    isProtected,
    openReadOnly,
    byRulesAlone: model.recording?.isFromFirstRelease,
  });
  const gate = createGate({ approvals, tasks, emit, ask });
  const system = await writeSystemPrompts(context, approvals.briefing(), capabilities);
  const facts = describeFolder(settings, await clone, context);
  const roles = await castRoles(
    {
      main: { system: system.main, tools: toolbox.main },
      helper: { system: system.helper, tools: toolbox.helper },
    },
    project,
  );
  if (setup.hasCutInput && !canReadFiles(roles.main.tools)) {
    throw new UsageError(`The input is too large to be shown whole, and ${NO_READER}`);
  }

  signal.throwIfAborted();
  removeOldReports(workspace);
  if (settings.patch) setAsideEarlierPatch(settings.patch, workspace, settings.home);
  recordSecretHashes(workspace, mask);
  stream.listen(openTranscript(workspace, cleanup));
  stream.listen((event) => tasks.onEvent(event));
  stream.listen((event) => changes.onEvent(event));
  stream.listen(setup.listener);
  for (const { onEvent } of capabilities) if (onEvent) stream.listen(onEvent);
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
    unlisted,
    tools: roles.main.tools.map(({ spec }) => spec.name),
    interactive: !isUnattended,
    auto_continue: settings.backgroundAutoContinue,
    needs_outcome: isUnattended && model.recording?.needsOutcome !== false,
    fail_on: settings.failOn,
    replay_of: settings.replay,
    resumable: settings.sessionPersistence === false ? false : undefined,
    permission_mode: permissionModeOf(settings),
    offers: offersOf(project),
  });
  const { conversation, lostTasks } = past;
  follow('main', (event) => conversation.apply(event));
  const main = new Agent(context, { id: 'main', ...roles.main, facts, conversation, onText });
  if (lostTasks.size > 0) {
    main.tell(
      'guidance',
      `[These tasks stopped with the earlier run: ${[...lostTasks].join(', ')}. Logs: ${workspace}/${TASKS_FOLDER} ]`,
    );
  }
  return { ...context, main, wait, approvals, capabilities, changes, processes, project };
}
