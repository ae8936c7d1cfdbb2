// What a real model would bill for the same scripted work, and how long slow commands keep it waiting. See
// docs/performance.md.
//
//   node bench/cost.js [--rivals DIR] [WORK...]
import { parseArgs } from 'node:util';
import { onItsOwn } from '../test/support/scripted-model.ts';
import { makeScratch, measure } from './measure.js';
import { findRivals, ours, shellCall } from './runners.js';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { rivals: { type: 'string' } } });

const BYTES_PER_TOKEN = 4;
/** Against plain input, as Anthropic prices its cache. */
const PRICE = { cached: 0.1, fresh: 1.25 };
const SUMMARY = 'What has been done up to here. '.repeat(130);

const listing = (turn) =>
  `seq -f 'export const field${turn}_%g = convert(record, { attempts: 3, name: "some everyday source code" });' 60`;
const colouredTests = (turn) =>
  `seq 60 | xargs -I@ printf '\\033[32m\\033[1mPASSED\\033[0m \\033[2mtests/test_${turn}.py::case_@\\033[0m \\033[36m[@%%]\\033[0m\\n'`;
const progressBar = (turn) => `printf '\\rdownloading wheel ${turn}: %3s%% [##########          ]' $(seq 100); echo`;
const ROUND = [listing, listing, colouredTests, listing, progressBar];
const job = (turns) => Array.from({ length: turns }, (_, turn) => [ROUND[turn % ROUND.length](turn)]);
const slowReads = (turn) => [...'abcd'].map((part) => `sleep 1 && git status --short && echo ${turn}${part}`);

/** Each is a list of turns, with the figure that counts. A turn is the commands of one reply. */
const WORK = {
  'job-15': { turns: job(15), unit: 'tokens' },
  'job-150': { turns: job(150), unit: 'tokens' },
  'slow-reads': { turns: [1, 2, 3].map(slowReads), unit: 'ms' },
};

/** A request as the blocks that a cache compares, in order. */
function blocksOf({ tools, system, instructions, messages, input }) {
  const said = (messages ?? input).flatMap((message) => (Array.isArray(message.content) ? message.content : message));
  const withoutMarkers = (key, value) => (key === 'cache_control' ? undefined : value);
  return [tools, system ?? instructions, ...said].map((block) => JSON.stringify(block ?? '', withoutMarkers));
}

function billFor(blocks, earlier) {
  let isCached = true;
  let bytes = 0;
  for (const [at, block] of blocks.entries()) {
    isCached &&= block === earlier[at];
    bytes += block.length * (isCached ? PRICE.cached : PRICE.fresh);
  }
  return bytes / BYTES_PER_TOKEN;
}

function answerWith(tools) {
  const outcome = { name: 'ReportOutcome', input: { done: true, reason: 'all is done', answer: 'finished' } };
  return tools.includes(outcome.name) ? { calls: [outcome] } : { text: 'finished' };
}

async function sample(name, launch, turns) {
  const left = [...turns];
  let [tokens, earlier] = [0, []];
  const script = ({ body, raw, tools }) => {
    const blocks = blocksOf(body);
    tokens += billFor(blocks, earlier);
    earlier = blocks;
    // A runner goes by this count to decide when to compact.
    const inputTokens = Math.ceil(raw.length / BYTES_PER_TOKEN);
    if (tools.length === 0 || /summar(y|i[sz]e)/i.test(blocks.at(-1))) return { text: SUMMARY, inputTokens };
    const calls = left.shift()?.map((command) => shellCall(tools, command));
    return { ...(calls ? { calls } : answerWith(tools)), inputTokens };
  };
  const scratch = makeScratch();
  try {
    const { code, stderr, wallMs } = await measure(scratch, launch, onItsOwn(script));
    if (code !== 0 || left.length > 0) throw new Error(`${name} did not do the work:\n${stderr.slice(-2000)}`);
    return { tokens, ms: wallMs };
  } finally {
    scratch.remove();
  }
}

const rivals = findRivals(values.rivals);
const table = [];
for (const work of positionals.length > 0 ? positionals : Object.keys(WORK)) {
  const { turns, unit } = WORK[work];
  const row = { work, unit };
  for (const [name, launch] of Object.entries({ boldcreate: ours(), ...rivals })) {
    row[name] = Math.round((await sample(name, launch, turns))[unit]);
  }
  const best = Math.min(...Object.keys(rivals).map((name) => row[name]));
  table.push({ ...row, ...(values.rivals && { ratio: (row.boldcreate / best).toFixed(2) }) });
}
console.table(table);
