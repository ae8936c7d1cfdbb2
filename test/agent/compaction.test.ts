import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digest } from '../../src/agent/compaction.ts';
import { Conversation, sizeOf } from '../../src/agent/conversation.ts';

const usage = { input_tokens: 0, output_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
const sizeOfAll = ({ history }) => history.reduce((sum, item) => sum + sizeOf(item), 0);

function conversationOf(inputSize, resultSizes) {
  const conversation = new Conversation();
  conversation.apply({ type: 'message', kind: 'prompt', text: 'THE PROMPT' });
  if (inputSize) conversation.apply({ type: 'message', kind: 'input', text: 'i'.repeat(inputSize) });
  for (const [at, size] of resultSizes.entries()) {
    const blocks = [{ type: 'call', id: `c${at}`, name: 'Bash', arguments: `{"command":"step ${at}"}` }];
    conversation.apply({ type: 'reply', blocks, usage });
    conversation.apply({ type: 'tool_result', call_id: `c${at}`, text: '😀'.repeat(size) });
  }
  return conversation;
}

test('compaction always shrinks, keeps the prompt, and comes to an end', () => {
  const property = fc.property(fc.nat(200_000), fc.array(fc.nat(15_000), { maxLength: 40 }), (inputSize, sizes) => {
    const conversation = conversationOf(inputSize, sizes);
    for (let rounds = 0, text = digest(conversation, []); text; text = digest(conversation, [])) {
      const before = sizeOfAll(conversation);
      conversation.apply({ type: 'compacted', text });
      expect(sizeOfAll(conversation)).toBeLessThan(before);
      expect(text.isWellFormed()).toBe(true);
      expect(++rounds).toBeLessThan(20);
    }
    expect(conversation.history[0].text).toBe('THE PROMPT');
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

test('a digest fits the window, and holds the latest steps and the running tasks', () => {
  const { history } = conversationOf(0, Array(200).fill(2000));
  const text = digest(
    { history, inputFiles: [] },
    [{ record: { task: 'task-7', kind: 'command', title: 'npm start' } }],
    8000,
  );
  expect([...text].length).toBeLessThan(7000);
  expect(text).toContain('step 199');
  expect(text).not.toContain('step 0"');
  expect(text).toContain('task-7 (command: npm start)');
});

test('a history that is mostly images is worth compacting', () => {
  const { history } = conversationOf(0, [5, 5, 5]);
  const image = { media_type: 'image/png', data: 'UElY' };
  const withImages = history.map((item) => (item.type === 'tool_result' ? { ...item, image } : item));
  expect(digest({ history, inputFiles: [] }, [])).toBeUndefined();
  expect(digest({ history: withImages, inputFiles: [] }, [])).toContain('step 2');
});
