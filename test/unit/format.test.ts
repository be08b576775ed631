import { expect, test } from 'vitest';
import { firstFew } from '../../renderer/lib/format.ts';

test('a long list of names says how many it leaves out', () => {
  expect([2, 3].map((most) => firstFew(['a', 'b', 'c'], most))).toEqual(['a, b and 1 more', 'a, b, c']);
});
