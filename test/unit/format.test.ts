import { expect, test } from 'vitest';
import { GIB, MIB } from '../../core/gke/quantity.ts';
import { firstFew, formatBytes } from '../../renderer/lib/format.ts';

test.for([
  [0, '0 B'],
  [21, '21 B'],
  [1536, '1.5 KiB'],
  [5_000_000, '4.8 MiB'],
  [103.4 * MIB, '103 MiB'],
  [12.5 * GIB, '12.5 GiB'],
  [2048 * 1024 * GIB, '2,048 TiB'],
] as const)('%d bytes show as %s', ([bytes, text]) => {
  expect(formatBytes(bytes)).toBe(text);
});

test('a long list of names says how many it leaves out', () => {
  expect([2, 3].map((most) => firstFew(['a', 'b', 'c'], most))).toEqual(['a, b and 1 more', 'a, b, c']);
});
