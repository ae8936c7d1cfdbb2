export type TaskId = `task-${number}`;
/** A helper goes by its task's ID. A judge gives a second opinion, or judges `--expect`. An agent's summaries have an ID of their own, since they are not its turns. */
export type AgentId = 'main' | TaskId | `judge-${number}` | `summary-${string}`;
