import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Installation } from '../../core/server/app/installation.ts';
import { Listeners } from '../../core/timing/listeners.ts';
import { startEmulator } from '../support/emulator.ts';

test('a status that waits for the engine while Drydock closes is dropped without a word', async () => {
  const emulator = await startEmulator();
  const images = Promise.withResolvers();
  const monitor = {
    runtime: 'api-only',
    status: { reachable: true },
    engine: { images: { list: () => images.promise } },
    clusters: new Map([['unknown', {}]]),
  };
  const [log, feed] = [vi.fn<() => void>(), { statusChanges: new Listeners(), publish: vi.fn<() => void>() }];
  const installation = new Installation({ ...emulator.host.manager.context, monitor, log }, feed);
  const asked = installation.status();
  feed.statusChanges.emit();
  await emulator.dispose();
  images.resolve([]);
  await expect(asked).rejects.toThrow('Drydock is closing.');
  await nextTurn();
  expect([log.mock.calls, feed.publish.mock.calls]).toEqual([[], []]);
});
