import { expect, test } from 'vitest';
import { Turns } from '../../core/timing/turns.ts';

test("one key's work runs in order, past a failure, and holds up no other key", async () => {
  const turns = new Turns();
  const begun: string[] = [];
  const first = Promise.withResolvers<void>();
  const failing = turns.take('a', () => (begun.push('first'), first.promise));
  const later = ['second', 'third'].map((name) => turns.take('a', async () => begun.push(name)));
  expect(begun).toEqual(['first']);

  await turns.take('b', async () => begun.push('other'));
  expect([turns.isBusy('a'), turns.isBusy('b')]).toEqual([true, false]);

  first.reject(new Error('It broke.'));
  await expect(failing).rejects.toThrow('It broke.');
  await Promise.all(later);
  expect(begun).toEqual(['first', 'other', 'second', 'third']);
  expect(turns.isBusy('a')).toBe(false);
});
