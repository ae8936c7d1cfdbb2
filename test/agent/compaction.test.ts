import fc from 'fast-check';
import { expect, test } from 'vitest';
import { droppedItems, planCompaction } from '../../src/agent/compaction.ts';
import { Conversation, sizeOfAll } from '../../src/agent/conversation.ts';
import { NO_USAGE } from '../../src/core/reply.ts';

function addTurn(conversation, id, { words = '', result = '', content = '' }) {
  const call = { type: 'call', id, name: 'Bash', arguments: JSON.stringify({ command: `step ${id}${content}` }) };
  const blocks = [{ type: 'reasoning', opaque: {} }, { type: 'text', text: words }, call];
  conversation.apply({ type: 'reply', blocks, usage: NO_USAGE });
  conversation.apply({ type: 'tool_result', call_id: id, text: result });
}

function conversationOf(input) {
  const conversation = new Conversation();
  conversation.apply({ type: 'message', kind: 'prompt', text: 'THE PROMPT' });
  if (input) conversation.apply({ type: 'message', kind: 'input', text: input, file: '/input-1.txt' });
  return conversation;
}

/** Compacts as a run does where the model gives no summary. Returns what was saved to files. */
function compact(conversation, budget) {
  const saved = [];
  const save = (text) => `/saved/${saved.push(text)}`;
  const { summary, notes } = conversation;
  const recap = { summary, notes, findings: [], files: [], steps: droppedItems(conversation), running: [], save };
  conversation.apply({ type: 'compacted', ...planCompaction(conversation, recap, budget) });
  return saved;
}

test('any history comes within its budget, with its prompt, its last call answered and no reasoning', () => {
  const turn = fc.record({ words: fc.nat(3000), result: fc.nat(15_000), content: fc.nat(40_000) });
  const cases = [fc.nat(200_000), fc.array(turn, { maxLength: 25 }), fc.integer({ min: 20_000, max: 200_000 })];
  const property = fc.property(...cases, (input, turns, budget) => {
    const conversation = conversationOf('i'.repeat(input));
    for (const [at, { words, result, content }] of turns.entries()) {
      addTurn(conversation, `c${at}`, {
        words: 'w'.repeat(words),
        result: '😀'.repeat(result),
        content: 'c'.repeat(content),
      });
    }
    compact(conversation, budget);
    const { history } = conversation;
    // Cuts count code points, and sizes count UTF-16 units.
    expect(sizeOfAll(history.map((item) => ({ ...item, text: item.text?.replaceAll('😀', 'e') })))).toBeLessThanOrEqual(
      budget,
    );
    expect(history[0].text).toBe('THE PROMPT');
    expect(history.every(({ text = '' }) => text.isWellFormed())).toBe(true);
    expect(history.at(-1).call_id).toBe(history.at(-2)?.blocks?.at(-1).id);
    expect(JSON.stringify(history)).not.toContain('reasoning');
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

test('a result that the model has not seen stays whole, at the cost of input that it has seen', () => {
  const conversation = conversationOf('i'.repeat(12_000));
  addTurn(conversation, 'old', { result: 'o'.repeat(9000) });
  addTurn(conversation, 'new', { result: 'n'.repeat(21_000) });
  compact(conversation, 30_000);
  expect(conversation.history.at(-1).text).toBe('n'.repeat(21_000));
  expect(conversation.history[1].text).toMatch(/cut to fit.*\/input-1.txt/);
});

test('a result that cannot fit is cut, and saved whole', () => {
  const conversation = conversationOf('');
  addTurn(conversation, 'only', { result: 'n'.repeat(30_000) });
  expect(compact(conversation, 10_000)).toEqual(['n'.repeat(30_000)]);
  expect(conversation.history.at(-1).text).toContain('/saved/1');
});

test('notes that outgrow the window are all in a file that the recap names', () => {
  const conversation = conversationOf('');
  for (let at = 0; at < 500; at++) addTurn(conversation, `c${at}`, { words: `note ${at}: ${'x'.repeat(100)}` });
  const [saved] = compact(conversation, 20_000);
  expect(saved.match(/note \d+:/g)).toHaveLength(500);
  expect(conversation.recap.text).toMatch(/\/saved\/1.*note 498:/s);
});

test('a compaction that an earlier release stored keeps only the prompts, and its text outlasts the next', () => {
  const conversation = conversationOf('the input');
  addTurn(conversation, 'old', {});
  conversation.apply({ type: 'compacted', text: 'OLD DIGEST' });
  expect(conversation.history.map(({ text }) => text)).toEqual(['THE PROMPT', 'OLD DIGEST']);
  addTurn(conversation, 'new', {});
  compact(conversation, 20_000);
  expect(conversation.recap.text).toContain('OLD DIGEST');
});
