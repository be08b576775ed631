import { expect, test } from 'vitest';
import { sizeText } from '../../../core/gke/wording.ts';

test.each([
  [0, '0 B'],
  [1023, '1,023 B'],
  [1536, '1.5 KiB'],
  [2 ** 20 - 1, '1 MiB'],
  [5_000_000, '4.8 MiB'],
  [3 * 2 ** 30, '3 GiB'],
  [2 ** 51, '2,048 TiB'],
])('%i bytes read as %s', (bytes, text) => {
  expect(sizeText(bytes)).toBe(text);
});
