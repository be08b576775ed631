import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { EVERYTHING } from '../../support/backups.ts';
import { until } from '../../support/until.ts';
import { deployment } from '../../support/workloads.ts';
import { SNAPSHOT_CLASS, snapshot } from '../disks.ts';
import { ending } from './cluster-steps.ts';
import { CLUSTER } from './scene.ts';

const metadata = { name: 'ledger', namespace: 'ledger' };
const MODES = ['MERGE_REPLACE_ON_CONFLICT', 'DELETE_AND_RESTORE'];

async function deployLedger({ kubectl, node }) {
  const { selector, template } = deployment('ledger', {
    nodeSelector: { 'kubernetes.io/hostname': node },
    container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
  }).spec;
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const spec = { selector, template, volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] };
  await kubectl.apply(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'ledger' } },
    { apiVersion: 'apps/v1', kind: 'StatefulSet', metadata, spec },
    // A snapshot then outlives a reset or a restore that takes its VolumeSnapshot away.
    { ...SNAPSHOT_CLASS, deletionPolicy: 'Retain' },
  );
  await until(
    () => kubectl.get('-n', 'ledger', 'pod/ledger-0'),
    ({ status }) => status.phase === 'Running',
  );
}

/** Gives the disk and the ConfigMap contents that they have not had before. */
async function change(scene) {
  if (!scene.ledger) await deployLedger(scene);
  const value = randomUUID();
  await Promise.all([
    // A new node's pods can run before its tunnel to the API server is up.
    until(() => scene.inLedger(`head -c 8000000 /dev/urandom >/data/rows; echo ${value} | tee /data/${value}`)),
    scene.kubectl.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { value } }),
  ]);
  scene.ledger = await scene.readLedger();
}

/** The check for a backup or a restore, which must succeed. */
function succeeding(scene, name, then) {
  return async (killedAt) => {
    const ended = await scene.backups.ended(name);
    expect(ended, ended.stateReason).toMatchObject({ state: 'SUCCEEDED' });
    await then(ended);
    return Date.parse(ended.completeTime) > killedAt;
  };
}

export const takeSnapshot = {
  name: 'snapshot',
  withinMs: 250,
  async begin(scene) {
    await change(scene);
    const name = scene.ledger.value;
    await scene.kubectl.apply({ ...snapshot(name, 'data-ledger-0'), metadata: { ...metadata, name } });
    const content = async () => {
      const all = await scene.kubectl.items('volumesnapshotcontents');
      return all.find(({ spec }) => spec.volumeSnapshotRef.name === name);
    };
    await until(content);
    return async (killedAt) => {
      await until(async () => (await scene.kubectl.get('-n', 'ledger', 'volumesnapshot', name)).status.readyToUse);
      const { id } = await scene.server.ok('GET', `/compute/v1/${(await content()).status.snapshotHandle}`);
      const tar = `disks/${id}.tar`;
      scene.archives.set(tar, scene.ledger.files);
      return statSync(join(scene.dataDir, tar)).ctimeMs > killedAt;
    };
  },
};

export const backUp = {
  name: 'backup',
  withinMs: 600,
  async begin(scene) {
    await change(scene);
    const scope = { selectedNamespaces: { namespaces: ['ledger'] }, ...EVERYTHING };
    const plan = await scene.backups.plan(scene.server.path(CLUSTER), scope);
    return succeeding(scene, await scene.backups.create(plan, 'backups', {}), async ({ name, uid }) => {
      const { volumeBackups } = await scene.server.ok('GET', `/v1/${name}/volumeBackups`);
      expect(volumeBackups).toMatchObject([{ state: 'SUCCEEDED' }]);
      scene.archives.set(`backups/${uid}/${volumeBackups[0].uid}.tar`, scene.ledger.files);
      scene.saved = { name, ledger: scene.ledger };
    });
  },
};

export const restore = {
  name: 'restore',
  withinMs: 2000,
  async begin(scene) {
    await change(scene);
    const { backups, saved, server, checkpoints } = scene;
    const plan = await backups.restorePlan(saved, server.path(CLUSTER), {
      allNamespaces: true,
      namespacedResourceRestoreMode: MODES[checkpoints.length % MODES.length],
      volumeDataRestorePolicy: 'RESTORE_VOLUME_DATA_FROM_BACKUP',
    });
    return succeeding(scene, await backups.create(plan, 'restores', { backup: saved.name }), (ended) => {
      expect(ended.volumesRestoredCount).toBe(1);
      scene.ledger = saved.ledger;
    });
  },
};

export const checkpoint = {
  name: 'checkpoint',
  withinMs: 1200,
  async begin(scene) {
    await change(scene);
    const { server, ledger, checkpoints } = scene;
    const name = `saved-${checkpoints.length}`;
    const operation = await server.app(`${server.route(CLUSTER)}/save-checkpoint`, { name });
    return ending(scene, operation, () => checkpoints.push({ name, ledger }));
  },
};

/** Where there is one, to the checkpoint before the latest, which has lived through the killing of a later save. */
export const reset = {
  name: 'reset',
  withinMs: 4000,
  async begin(scene) {
    await change(scene);
    const { server, checkpoints } = scene;
    const { name, ledger } = checkpoints.at(-2) ?? checkpoints[0];
    const operation = await server.app(`${server.route(CLUSTER)}/reset`, { checkpoint: name });
    // Every other kill waits until the cluster is being changed.
    const isHalfway = ({ stages }) => stages.length > 1 || stages[0]?.detail;
    if (checkpoints.length % 2 === 1) await until(() => server.app(`/operations/${operation.name}`), isHalfway);
    return ending(scene, operation, (notice) => {
      expect(notice).toBeUndefined();
      scene.ledger = ledger;
    });
  },
};
