import type { ApprovalAnswer, ApprovalRequest, AskApproval } from '../agent/gate.ts';
import type { AgentId } from '../core/ids.ts';

/** The answer that a line gives, if all of it is one of y, yes, n and no. */
export function typedAnswer(line: string): 'once' | 'no' | undefined {
  if (/^y(es)?$/i.test(line.trim())) return 'once';
  return /^no?$/i.test(line.trim()) ? 'no' : undefined;
}

/** The calls that wait for a person's answer, oldest first. */
export class Questions {
  readonly #open = new Map<ApprovalRequest, (answer: ApprovalAnswer) => void>();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  readonly ask: AskApproval = (request) =>
    new Promise((resolve) => {
      const withdraw = (): void => this.answer(request, 'no');
      request.signal.addEventListener('abort', withdraw);
      this.#open.set(request, (answer) => {
        request.signal.removeEventListener('abort', withdraw);
        resolve(answer);
      });
      this.#onChange();
    });

  of(agent: AgentId): ApprovalRequest | undefined {
    return [...this.#open.keys()].find((request) => request.agent === agent);
  }

  answer(request: ApprovalRequest, answer: ApprovalAnswer): void {
    this.#open.get(request)?.(answer);
    this.#open.delete(request);
    // The new rule may allow the others too.
    if (answer === 'session') this.judgeAgain();
    this.#onChange();
  }

  judgeAgain(): void {
    for (const request of [...this.#open.keys()]) this.answer(request, 'again');
  }
}
