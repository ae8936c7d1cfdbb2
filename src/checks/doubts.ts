// What in the record speaks against the agent's yes, in words for a judge.
import type { Run } from '../core/run.ts';
import { clip, oneLine } from '../text/cut.ts';
import { commandsOf, describeCommand } from './record-facts.ts';

const OUTPUT_CHARACTERS = 1200;
/** English only. A match costs one small request, and a miss only that the yes is taken as it is. */
const ASKS_FOR_CHANGE =
  /(^|[.,:;!?\n] *|\b(?:and|then|please) )(add|bump|change|create|delete|fix|implement|move|remove|rename|replace|save|set|update|upgrade)\b/i;
const CLAIMS_CHANGE =
  /\b(added|bumped|changed|completed|created|deleted|fixed|implemented|moved|removed|renamed|replaced|saved|updated|upgraded|written|successfully)\b/i;

const ADMITS_FAILURE = /\bI( could ?n[o'’]t| can ?not| can['’]t|( was| am|['’]m) (unable|not able))\b/;

function ofLastCalls({ claim }: Run): string[] {
  return claim.setbacks.map(({ call, result }) => {
    const how = result.is_error ? 'failed' : 'found nothing';
    return `Its last step ${how}: ${call.name} ${oneLine(call.arguments, 300)}\n${clip(result.text, OUTPUT_CHARACTERS)}`;
  });
}

/** A command in the background fails after its call has returned, so the agent hears of that in a notice. */
function ofLastNotices(run: Run): string[] {
  return commandsOf(run)
    .filter(
      ({ state, started_as, toldAt = 0 }) =>
        state === 'failed' && started_as !== 'foreground' && toldAt > run.claim.workedAt,
    )
    .map((task) => `Its last step: ${describeCommand(task)}\n${clip(task.end?.output ?? '', OUTPUT_CHARACTERS)}`);
}

function ofUnchangedFiles({ prompt, answer, claim, changedFiles }: Run): string[] {
  const claimsChange = CLAIMS_CHANGE.test(`${answer} ${claim.reported?.reason}`);
  return changedFiles?.length === 0 && claimsChange && ASKS_FOR_CHANGE.test(prompt) ? ['It changed no file.'] : [];
}

const ofAnswer = ({ answer }: Run): string[] => (ADMITS_FAILURE.test(answer) ? ['Its answer admits a failure.'] : []);

export function findDoubts(run: Run, blindSpots: string[]): string[] {
  const unseen = run.changedFiles?.length ? [] : blindSpots;
  return [...ofLastCalls(run), ...ofLastNotices(run), ...ofUnchangedFiles(run), ...unseen, ...ofAnswer(run)].slice(-3);
}
