import type { Checked } from '../core/events.ts';
import type { Model } from '../core/model.ts';
import type { Run } from '../core/run.ts';
import type { Tool } from '../core/tool.ts';
import type { CheckExpectations } from './contract.ts';
import type { JudgeSetup } from './judge.ts';

export interface Judges {
  checkExpectations: CheckExpectations;
  askSecondOpinion(): Promise<void>;
}

interface JudgesSetup extends JudgeSetup {
  run: Run;
  expectations: string[];
  expectModel: Model;
  readTools: Tool[];
}

export function createJudges({ run, expectations, expectModel, readTools: tools, ...setup }: JudgesSetup): Judges {
  let count = 0;
  return {
    async checkExpectations(diff): Promise<Checked[]> {
      const checks: Checked[] = [];
      for (const expectation of new Set(expectations)) {
        const { judgeExpectation } = await import('./expect.ts');
        const engine = { ...setup.engine, model: expectModel };
        checks.push(
          await judgeExpectation(expectation, { run, diff, tools }, `judge-${++count}`, { ...setup, engine }),
        );
      }
      return checks.filter(({ passed }) => !passed);
    },
    async askSecondOpinion(): Promise<void> {
      const agent = `judge-${++count}` as const;
      if (setup.engine.model.recording?.hasReplyTo(agent, 'prompt') === false) return;
      await (await import('./second-opinion.ts')).askSecondOpinion(run, agent, setup);
    },
  };
}
