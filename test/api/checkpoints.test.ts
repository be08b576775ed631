import { randomUUID } from 'node:crypto';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PERSISTENT_DISK, shareVolume } from '../../core/kube/volumes.ts';
import { drydock } from '../support/cli.ts';
import { startEmulator, type Emulator } from '../support/emulator.ts';
import { until } from '../support/until.ts';

let emulator: Emulator;
beforeEach(async () => {
  emulator = await startEmulator();
  await emulator.create({ name: 'c', nodePools: [{ name: 'web', initialNodeCount: 2 }] });
});
afterEach(async () => {
  vi.restoreAllMocks();
  await emulator.dispose();
});

const cli = (...args) => drydock([...args, '--data-dir', emulator.dataDir]);
const begin = (path, body) => emulator.app(`${emulator.route('c')}${path}`, body);
const act = async (path, body) => emulator.finish(await begin(path, body));
const refusal = async (path, body) =>
  (await emulator.send('POST', `/drydock/v1${emulator.route('c')}${path}`, body)).body.error;
const listed = async () => (await emulator.app(`${emulator.route('c')}/checkpoints`)).map(({ name }) => name);
const resize = (nodeCount) => emulator.change('POST', `${emulator.path('c')}/nodePools/web:setSize`, { nodeCount });
async function declared() {
  const { etag: _etag, ...cluster } = await emulator.cluster('c');
  return { cluster, nodes: (await emulator.detail('c')).nodes.map(({ name }) => name) };
}

test('a reset brings back settings, pools and nodes, from a checkpoint or as created', async () => {
  const created = await declared();
  await emulator.change('POST', `${emulator.path('c')}/nodePools`, { nodePool: { name: 'jobs', initialNodeCount: 1 } });
  const saved = await declared();
  expect((await cli('checkpoint', 'c', 'two-pools')).code).toBe(0);
  await emulator.change('DELETE', `${emulator.path('c')}/nodePools/jobs`);
  await emulator.change('PUT', `${emulator.path('c')}/nodePools/web`, { machineType: 'e2-standard-4' });
  await emulator.change('PUT', emulator.path('c'), { update: { desiredVerticalPodAutoscaling: { enabled: true } } });

  expect(await cli('reset', 'c', 'two-pools', '--yes')).toMatchObject({ code: 0, stderr: '' });
  expect(await declared()).toEqual(saved);
  expect(await cli('reset', 'c', '--yes')).toMatchObject({ code: 0, stderr: '' });
  expect(await declared()).toEqual(created);
  expect((await cli('checkpoints', 'c')).stdout).toMatch(/^two-pools .* 3 +0 +0 B$/m);
});

test('a reset keeps the address and the credentials that a later rotation gave', async () => {
  await act('/save-checkpoint', { name: 'before' });
  await emulator.change('POST', `${emulator.path('c')}:startIpRotation`, { rotateCredentials: true });
  await emulator.change('POST', `${emulator.path('c')}:completeIpRotation`, {});
  const { endpoint, masterAuth } = await emulator.cluster('c');
  await act('/reset', { checkpoint: 'before' });
  expect(await emulator.cluster('c')).toMatchObject({ endpoint, masterAuth, status: 'RUNNING' });
});

test('a reset lifts a later stockout, so that its nodes start, and brings back a saved one', async () => {
  const states = async () => (await emulator.detail('c')).nodes.map(({ state }) => state);
  const stockouts = () => emulator.host.manager.context.store.clusters.list()[0].state.stockouts;
  const whole = await states();
  await resize(1);
  await begin('/stockout', { resource: 'e2' });
  await act('/save-checkpoint', { name: 'short' });
  await act('/reset', {});
  expect([stockouts(), await states()]).toEqual([undefined, whole]);
  await act('/reset', { checkpoint: 'short' });
  expect(stockouts()).toMatchObject([{ resource: 'e2' }]);
});

test('with no terminal to ask on, a reset needs --yes', async () => {
  await resize(3);
  expect(await cli('reset', 'c')).toMatchObject({ code: 1, stderr: expect.stringMatching(/discarded.*add --yes/) });
  expect((await declared()).nodes).toHaveLength(3);
});

test('bad requests are refused with their cause, and change nothing', async () => {
  await act('/save-checkpoint', { name: 'one' });
  await resize(1);
  for (const name of ['', '-a', 'a/b', 'a b', 'x'.repeat(64)])
    expect((await refusal('/save-checkpoint', { name })).message).toContain('1 to 63 letters');
  expect(await refusal('/save-checkpoint', { name: 'one' })).toMatchObject({ code: 409 });
  for (const checkpoint of ['two', ''])
    expect((await refusal('/reset', { checkpoint })).message).toMatch(/^Not found: checkpoint .* It has one\.$/);
  expect(await refusal('/reset', { name: 'one' })).toMatchObject({ code: 400 });
  await emulator.app('/settings', { nodeBudget: 1 });
  expect((await refusal('/reset', { checkpoint: 'one' })).message).toContain('node budget is 1');
  await act('/stop', {});
  expect((await refusal('/reset', { checkpoint: 'one' })).message).toContain('is stopped');
  expect([await listed(), (await declared()).nodes.length]).toEqual([['one'], 1]);
});

test('a checkpoint can be deleted while its cluster is stopped, and all go with the cluster', async () => {
  for (const name of ['one', 'two']) await act('/save-checkpoint', { name });
  await act('/stop', {});
  expect((await cli('checkpoints', 'c', '--delete', 'one')).code).toBe(0);
  expect(await listed()).toEqual(['two']);
  await emulator.change('DELETE', emulator.path('c'));
  const { resources } = emulator.host.manager.context.store;
  expect(['checkpoints', 'clusters-as-created'].flatMap((kind) => resources.list(kind, ''))).toEqual([]);
});

test('a reset that Drydock closed on goes on at the next start, and one that failed can be run again', async () => {
  await act('/save-checkpoint', { name: 'one' });
  const saved = await declared();
  await resize(4);
  vi.spyOn(emulator.steps.nodes, 'remove').mockRejectedValueOnce(new Error('It broke.'));
  expect(await emulator.outcome(await begin('/reset', { checkpoint: 'one' }))).toMatch(/It broke[^]*run it again/);

  const held = vi
    .spyOn(emulator.steps.nodes, 'ensure')
    .mockImplementation(
      (_cluster, _node, { signal }) =>
        new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))),
    );
  const operation = await begin('/reset', { checkpoint: 'one' });
  await until(() => held.mock.calls.length > 0);
  await emulator.restart();
  await emulator.finish(operation);
  expect(await declared()).toEqual(saved);
});

test.each([
  ['/save-checkpoint', { name: 'one' }],
  ['/reset', {}],
])('%s waits for a snapshot or a backup that is reading a disk', async (path, body) => {
  const { disks, monitor, store, operations } = emulator.host.manager.context;
  const copying = Promise.withResolvers();
  const read = vi.spyOn(monitor.engine.disks, 'read').mockReturnValue(copying.promise);
  const volume = shareVolume(
    { name: `pvc-${randomUUID()}`, claim: {}, storageClass: { provisioner: PERSISTENT_DISK } },
    '/disk',
  );
  const reading = disks.read(store.clusters.list()[0].id, volume, async () => {});
  await until(() => read.mock.calls.length > 0);
  const operation = await begin(path, body);
  const meanwhile = await operations.settled(operation.name, 300);
  copying.resolve();
  await Promise.all([reading, emulator.finish(operation)]);
  expect(meanwhile.status).toBe('RUNNING');
});
