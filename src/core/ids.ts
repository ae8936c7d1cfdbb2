export type TaskId = `task-${number}`;
/** A helper goes by its task's ID. A judge gives a second opinion, or judges `--expect`. */
export type AgentId = 'main' | TaskId | `judge-${number}`;
