import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import tar from 'tar-stream';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { diskVolume, FILESTORE, shareVolume } from '../../core/kube/volumes.ts';
import { snapshot, SNAPSHOT_CLASS } from '../cluster/disks.ts';
import { PROJECT, ZONE } from '../support/api.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { engineParts } from '../support/engine-parts.ts';
import { until } from '../support/until.ts';
import { eventMessages } from '../support/workloads.ts';

const DRIVER = 'pd.csi.storage.gke.io';
const COMPUTE = `/compute/v1/projects/${PROJECT}`;
const EAGER = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'eager' },
  provisioner: DRIVER,
};

let emulator, kubectl, id;
beforeAll(async () => {
  ({ emulator, kubectl, id } = await startControlPlane());
  await kubectl.apply(EAGER);
});
afterAll(() => emulator?.dispose());

const context = () => emulator.host.manager.context;
const names = async (path) => ((await emulator.ok('GET', COMPUTE + path)).items ?? []).map(({ name }) => name);
const files = () => readdirSync(join(emulator.dataDir, 'disks'));
const ready = (name) =>
  until(
    () => kubectl.get('volumesnapshot', name),
    ({ status }) => status.readyToUse,
  );
const volumeOf = async (name) =>
  kubectl.get(
    'pv',
    (
      await until(
        () => kubectl.get('pvc', name),
        ({ status }) => status.phase === 'Bound',
      )
    ).spec.volumeName,
  );

function claim(name, spec, storage = '2Gi') {
  const usual = { storageClassName: 'eager', accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } };
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name, namespace: 'default' },
    spec: { ...usual, ...spec },
  };
}

const from = (name) => ({ dataSource: { apiGroup: 'snapshot.storage.k8s.io', kind: 'VolumeSnapshot', name } });

function content(text) {
  const pack = tar.pack();
  pack.entry({ name: 'top/', type: 'directory' });
  pack.entry({ name: 'top/note' }, text);
  pack.finalize();
  return buffer(Readable.from(pack));
}

function noteOn(volume, cluster = id) {
  return context().disks.read(cluster, volume, async (bytes) => {
    const extract = tar.extract();
    extract.end(await buffer(bytes));
    let note = '';
    for await (const entry of extract) note += (await buffer(Readable.from(entry))).toString();
    return note;
  });
}

const order = (name) => ({ name: `pvc-${randomUUID()}`, claim: claim(name), storageClass: EAGER });

test('a disk is made from a whole tar, and from no part of one', async () => {
  const whole = await content('first');
  for (const length of [700, 1536])
    await expect(
      context().disks.provision(id, order('short'), Readable.from([whole.subarray(0, length)])),
    ).rejects.toThrow(/cut short|EOF/);
  expect([await names(`/zones/${ZONE}/disks`), await context().monitor.engine.disks.list(id)]).toEqual([[], []]);

  const volume = await context().disks.provision(id, order('data'), Readable.from([whole]));
  await kubectl.apply(volume, claim('data', { volumeName: volume.metadata.name }));
  expect(await noteOn(await volumeOf('data'))).toBe('first');
  expect(await emulator.ok('GET', `/compute/v1/${volume.spec.csi.volumeHandle}`)).toMatchObject({
    sizeGb: '2',
    status: 'READY',
    labels: { 'goog-k8s-cluster-name': 'c' },
  });
});

test("a snapshot that cannot be taken says why in GKE's words, and is taken once it can be", async () => {
  const named = { volumeSnapshotClassName: 'disks' };
  await kubectl.apply(
    claim('unbound', { storageClassName: 'standard-rwo' }),
    claim('in-tree', { storageClassName: 'standard' }),
    snapshot('first', 'data'),
  );
  await until(
    () => eventMessages(kubectl, 'SetDefaultSnapshotClassFailed', 'first'),
    (all) => all.includes('Failed to set default snapshot class with error cannot find default snapshot class'),
  );
  await volumeOf('in-tree');
  await kubectl.apply(SNAPSHOT_CLASS, snapshot('early', 'unbound', named), snapshot('old-style', 'in-tree', named));
  const refusal = async (name) => (await eventMessages(kubectl, 'SnapshotContentCreationFailed', name)).join();
  expect(await refusal('early')).toMatch(
    /the PVC unbound is not yet bound to a PV, will not attempt to take a snapshot$/,
  );
  expect(await refusal('old-style')).toContain('snapshotting non-CSI volumes is not supported');

  const { metadata, status } = await ready('first');
  expect(status).toEqual({
    readyToUse: true,
    restoreSize: '2Gi',
    creationTime: expect.stringMatching(/^\d{4}-.*Z$/),
    boundVolumeSnapshotContentName: `snapcontent-${metadata.uid}`,
  });
  const told = ['CreatingSnapshot', 'SnapshotCreated', 'SnapshotReady'].map((reason) =>
    eventMessages(kubectl, reason, 'first'),
  );
  expect((await Promise.all(told)).flat()).toEqual([
    'Waiting for a snapshot default/first to be created by the CSI driver.',
    'Snapshot default/first was successfully created by the CSI driver.',
    'Snapshot default/first is ready to use.',
  ]);
  expect(await names('/global/snapshots')).toEqual([`snapshot-${metadata.uid}`]);
  await kubectl('delete', 'volumesnapshot/early', 'volumesnapshot/old-style', 'pvc/unbound', 'pvc/in-tree');
});

test('a retained snapshot is imported under another name and restored, and goes only when its policy says so', async () => {
  const [{ metadata, status }] = await kubectl.items('volumesnapshotcontents');
  await kubectl('patch', 'vsc', metadata.name, '--type=merge', '-p', '{"spec":{"deletionPolicy":"Retain"}}');
  await kubectl('delete', 'volumesnapshot/first', `vsc/${metadata.name}`, 'pvc/data');
  const spec = {
    driver: DRIVER,
    deletionPolicy: 'Delete',
    source: { snapshotHandle: status.snapshotHandle },
    volumeSnapshotRef: { name: 'again', namespace: 'default' },
  };
  await kubectl.apply(
    { apiVersion: SNAPSHOT_CLASS.apiVersion, kind: 'VolumeSnapshotContent', metadata: { name: 'import' }, spec },
    { ...snapshot('again', ''), spec: { source: { volumeSnapshotContentName: 'import' } } },
    claim('copy', from('again'), '3Gi'),
    claim('small', from('again'), '1Gi'),
  );
  expect(await noteOn(await volumeOf('copy'))).toBe('first');
  await until(
    () => eventMessages(kubectl, 'ProvisioningFailed', 'small'),
    (all) => all.join().includes('requested volume size 1073741824 is less than the size 2147483648'),
  );
  await kubectl('delete', 'pvc/small', 'volumesnapshot/again');
  expect([await kubectl.items('volumesnapshotcontents'), await names('/global/snapshots'), files()]).toEqual([
    [],
    [],
    [],
  ]);
});

test('a reset brings back a deleted snapshot and a deleted hand-made disk, with their data and records', async () => {
  const [disk, route] = [`${COMPUTE}/zones/${ZONE}/disks/by-hand`, emulator.route('c')];
  await kubectl.apply(snapshot('saved', 'copy'));
  const taken = `${COMPUTE}/global/snapshots/snapshot-${(await ready('saved')).metadata.uid}`;
  const wanted = {
    name: 'by-hand',
    sizeGb: 7,
    labels: { team: 'data' },
    sourceSnapshot: taken.replace('/compute/v1/', ''),
  };
  await emulator.ok('POST', `${COMPUTE}/zones/${ZONE}/disks`, wanted);
  const path = disk.replace('/compute/v1/', '');
  await context().disks.bringIn(id, path);
  const shown = () => Promise.all([disk, taken].map((each) => emulator.ok('GET', each)));
  const before = await shown();
  await emulator.finish(await emulator.app(`${route}/save-checkpoint`, { name: 'both' }));

  await kubectl('delete', 'volumesnapshot/saved');
  await emulator.ok('DELETE', disk);
  expect(await names('/global/snapshots')).toEqual([]);
  await emulator.finish(await emulator.app(`${route}/reset`, { checkpoint: 'both' }));
  expect(await shown()).toEqual(before);
  expect(await noteOn(context().disks.volumeOn(path, order('any')))).toBe('first');
  await kubectl.apply(claim('revived', from('saved'), '3Gi'));
  expect(await noteOn(await volumeOf('revived'))).toBe('first');

  await kubectl('delete', 'volumesnapshot/saved', 'pvc/revived');
  await emulator.ok('DELETE', disk);
  expect(files()).toHaveLength(1);
  await emulator.finish(await emulator.app(`${route}/delete-checkpoint`, { name: 'both' }));
  expect(files()).toEqual([]);
});

test('a dead node loses at once only the disks that ask for a forced attach', async () => {
  const volumes = ['regional-hard-failover', 'other'].map((kind) => {
    const storageClass = { metadata: {}, parameters: { 'availability-class': kind } };
    return diskVolume(
      { name: kind, claim: claim(kind), storageClass },
      `projects/p/regions/r/disks/${kind}`,
      [ZONE],
      1,
    );
  });
  const volumesInUse = volumes.map(({ spec }) => `kubernetes.io/csi/${DRIVER}^${spec.csi.volumeHandle}`);
  const status = { volumesInUse, conditions: [{ type: 'Ready', status: 'Unknown' }] };
  await kubectl.apply(...volumes, { apiVersion: 'v1', kind: 'Node', metadata: { name: 'dead' }, status });
  const node = await until(
    () => kubectl.get('node', 'dead'),
    (seen) => seen.status.volumesInUse.length < 2,
  );
  expect(node.status.volumesInUse).toEqual([volumesInUse[1]]);
});

test("a deleted cluster's disks are kept, an earlier version's too, and another cluster gets their data", async () => {
  const { name, ...rest } = order('old');
  const old = diskVolume({ name, ...rest }, '', [ZONE], 1);
  await context().monitor.engine.disks.write(id, name, Readable.from([await content('older')]));
  await kubectl.apply({
    ...old,
    spec: { ...old.spec, csi: undefined, local: { path: `/var/lib/drydock/disks/${name}` } },
  });
  const kept = [name, (await volumeOf('copy')).metadata.name];
  await emulator.restart();
  await until(
    () => names(`/zones/${ZONE}/disks`),
    (all) => all.length === kept.length && kept.every((name) => all.includes(name)),
  );

  await emulator.change('DELETE', emulator.path('c'));
  await emulator.app('/prune', {});
  expect(await engineParts(emulator.dataDir)).toEqual({ containers: [], networks: [], volumes: [] });
  const shown = await emulator.app('/cloud/disks');
  expect(
    shown.map(({ madeFor, sizeGb, storedBytes, cluster }) => [madeFor, sizeGb, storedBytes, cluster]).sort(),
  ).toEqual([
    ['default/copy', 3, 2560, undefined],
    ['default/old', 1, 2560, undefined],
  ]);

  const next = await emulator.create({ name: 'next', nodePools: [{ name: 'empty', initialNodeCount: 0 }] });
  const paths = kept.map((disk) => `projects/${PROJECT}/zones/${ZONE}/disks/${disk}`);
  for (const path of paths) await context().disks.bringIn(next.id, path);
  const notes = paths.map((path) => noteOn(context().disks.volumeOn(path, order('any')), next.id));
  expect([await Promise.all(notes), files()]).toEqual([['older', 'first'], []]);
  for (const path of paths) await emulator.ok('DELETE', `/compute/v1/${path}`);
  expect(await context().monitor.engine.disks.list(next.id)).toEqual([]);
});

test('a deletion asks the volumes about folders that have no record, and keeps one that has no volume', async () => {
  const { id: next } = await emulator.cluster('next');
  await until(() => context().store.clusters.get(next).state.hasStock);
  const [disk, share, orphan] = ['disk', 'share', 'orphan'].map(order);
  for (const { name } of [disk, share, orphan])
    await context().monitor.engine.disks.write(next, name, Readable.from([await content(name)]));
  const local = (binding) => shareVolume(binding, `/var/lib/drydock/disks/${binding.name}`);
  const { nodeAffinity } = diskVolume(disk, '', ['us-central1-f'], 2).spec;
  await (
    await emulator.kubectl('next')
  ).apply(
    { ...local(disk), spec: { ...local(disk).spec, nodeAffinity } },
    local({ ...share, storageClass: { ...EAGER, provisioner: FILESTORE } }),
  );
  context().store.clusters.setState(next, { hasStock: undefined });
  await emulator.change('DELETE', emulator.path('next'));
  const shown = await emulator.app('/cloud/disks');
  expect(
    Object.fromEntries(shown.map(({ name, zones, sizeGb, storedBytes }) => [name, [zones, sizeGb, storedBytes]])),
  ).toEqual({
    [disk.name]: [['us-central1-f'], 2, 2560],
    [orphan.name]: [[ZONE], 1, 2560],
  });
});
