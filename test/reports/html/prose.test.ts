import { expect, test } from 'vitest';
import { renderProse } from '../../../src/reports/html/prose.ts';

test('a name in double underscores keeps them', () => {
  const { text } = renderProse('**Skip** __proto__ in __init__.py', 100);
  expect(text).toBe('<p><strong>Skip</strong> __proto__ in __init__.py</p>');
});
