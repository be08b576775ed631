// GKE keeps a deleted cluster's persistent disks, whatever their volumes' reclaim policy.
import type { V1PersistentVolume, V1StorageClass } from '@kubernetes/client-node';
import { messageOf } from '../../gke/errors.ts';
import { STORAGE_CLASSES, VOLUMES } from '../../kube/resources.ts';
import { diskOf, earlierVolume, gibOf, isProvisionedName } from '../../kube/volumes.ts';
import { REQUEST_PATIENCE_MS, withApi } from '../../runtime/connect.ts';
import { succeeds } from '../../timing/waiting.ts';
import { checkpointsOf } from '../checkpoints/records.ts';
import type { Run } from '../reconcile/run.ts';
import { homesIn } from './records.ts';
import { dropSavedDisks } from './saved.ts';

type Stock = [V1PersistentVolume[], V1StorageClass[]];

async function askKubernetes(run: Run, startControlPlane: () => Promise<void>): Promise<Stock> {
  if (run.base.monitor.observed(run.id).controlPlane !== 'running') await startControlPlane();
  const signal = AbortSignal.any([run.task.signal, AbortSignal.timeout(REQUEST_PATIENCE_MS)]);
  return withApi(run.spec(), { clock: run.clock, signal }, async (kube) => [
    (await kube.get<{ items: V1PersistentVolume[] }>(VOLUMES.path)).items,
    (await kube.get<{ items: V1StorageClass[] }>(STORAGE_CLASSES.path)).items,
  ]);
}

/**
 * Only a folder's volume tells its zone and size, and whether it is a disk at all. A folder that has none, as when
 * Kubernetes no longer starts, is still kept. Resolves to the paths of the disks that those become.
 */
async function takeLastStock(run: Run, startControlPlane: () => Promise<void>): Promise<string[]> {
  const { disks } = run.base;
  const { key, cluster, state } = run.cluster();
  if (!run.runtime.engine || !state.provisionedWith || state.hasStock) return [];
  const folders = await disks.unrecordedFolders(run.id);
  if (folders.length === 0) return [];
  const [volumes, classes] = await askKubernetes(run, startControlPlane).catch((): Stock => [[], []]);
  run.task.signal.throwIfAborted();
  const unknown = folders
    .filter((name) => isProvisionedName(name) && !volumes.some(({ metadata }) => metadata?.name === name))
    .map((name) => earlierVolume(name, (cluster.locations ?? []).slice(0, 1)));
  await disks.takeStock(run.id, [...volumes, ...unknown], classes);
  return unknown.flatMap((volume) => diskOf(volume, key.project) ?? []);
}

/** Resolves to a notice, if the cluster had any. */
export async function keepDisks(run: Run, startControlPlane: () => Promise<void>): Promise<string | undefined> {
  const { disks } = run.base;
  const checkpoints = checkpointsOf(run.store, run.id);
  const unknown = await takeLastStock(run, startControlPlane);
  const hasDisks = homesIn(run.store, run.id).length > 0;
  if (hasDisks) {
    await run.task.stage('Keeping its disks', () =>
      disks.moveOut(run.id).catch((cause: unknown) => {
        const fix =
          'Make room in the data folder, or give them up with "drydock disks delete", and delete the cluster again.';
        throw new Error(`The cluster's disks could not be kept, so it was not deleted: ${messageOf(cause)} ${fix}`, {
          cause,
        });
      }),
    );
  }
  for (const path of unknown) {
    const disk = disks.find(path);
    if (disk) disks.grow(path, gibOf(String(disks.storedBytes(disk))));
  }
  for (const checkpoint of checkpoints) dropSavedDisks(run.store, checkpoint);
  if (checkpoints.length > 0) await succeeds(disks.sweep());
  return hasDisks ? 'As on GKE, its persistent disks are kept. "drydock disks" lists and deletes them.' : undefined;
}
