// Gives restored claims their volumes.
import type { V1PersistentVolume, V1PersistentVolumeClaim, V1Pod } from '@kubernetes/client-node';
import { whileWanted } from '../../../clusters/disks/files.ts';
import { DISKS } from '../../../clusters/disks/records.ts';
import { shortHash } from '../../../gke/digest.ts';
import { ignoreStatus } from '../../../kube/api.ts';
import { VOLUMES } from '../../../kube/resources.ts';
import { diskOf } from '../../../kube/volumes.ts';
import type { VolumeRestore } from '../../../protocol/backups.ts';
import { claimNames } from '../../../scheduling/index.ts';
import { timestamp } from '../../../timing/clock.ts';
import { succeeds } from '../../../timing/waiting.ts';
import type { ApiContext } from '../../api.ts';
import { projectOf } from '../names.ts';
import { all, amend, find, identity, insert } from '../records.ts';
import type { ClaimPlan } from './claims.ts';
import type { BackupFiles } from './files.ts';
import { pathOf, shortName } from './objects.ts';
import { portable } from './portable.ts';
import type { Target } from './target.ts';
import type { Writer } from './writer.ts';

/**
 * Kubernetes's binder races with itself over a claim that names its volume. Before 1.36 it then tries again only after
 * 15 seconds, or when the claim changes.
 */
const NUDGE = 'drydock.local/binding-attempt';
const MOST_NUDGES = 20;

export interface VolumeWork {
  context: ApiContext;
  target: Target;
  restore: string;
  files: BackupFiles;
  writer: Writer;
  signal: AbortSignal;
}

export function recordName(restore: string, claim: { metadata?: { name?: string; namespace?: string } }): string {
  return `${restore}/volumeRestores/volume-${shortHash(shortName(claim))}`;
}

function volumePath(volume: V1PersistentVolume): string {
  return `${VOLUMES.path}/${shortName(volume)}`;
}

function volumeOf({ context, restore }: VolumeWork, { claim, source }: ClaimPlan): V1PersistentVolume | undefined {
  if (source.from === 'original') return source.volume;
  return source.from === 'backup' ? find(context, 'volumeRestores', recordName(restore, claim))?.volume : undefined;
}

/** Fills a new disk, which also checks the saved data. The cluster's objects stay as they are. */
export async function stageDisk(
  { context, target, restore, files, signal }: VolumeWork,
  { claim, source }: ClaimPlan,
): Promise<void> {
  if (source.from !== 'backup') return;
  const name = recordName(restore, claim);
  const resource: VolumeRestore = {
    ...identity(context, name),
    volumeBackup: source.data.resource.name,
    targetPvc: { namespace: claim.metadata?.namespace, name: claim.metadata?.name },
    volumeType: 'GCE_PERSISTENT_DISK',
    state: 'RESTORING',
  };
  const record = find(context, 'volumeRestores', name) ?? insert(context, 'volumeRestores', { resource });
  if (record.volume) return;
  const { storageClass, zone, data } = source;
  const disk = { name: `pvc-${record.resource.uid}`, claim, storageClass, zone };
  const volume = await context.disks.provision(target.cluster.id, disk, whileWanted(files.readVolume(data), signal));
  context.signal.throwIfAborted();
  amend(context, 'volumeRestores', name, { volumeHandle: diskOf(volume, target.cluster.key.project) }, { volume });
}

/** Removes the disks that a restore filled and never gave to the cluster. */
export async function discardStaged(context: ApiContext, restore: string): Promise<void> {
  for (const { resource, volume, isPlaced } of all(context, 'volumeRestores', restore)) {
    const disk = volume && !isPlaced && diskOf(volume, projectOf(restore));
    if (!disk) continue;
    await context.disks
      .delete(DISKS, disk)
      .catch((error: unknown) => context.log(`The disk ${disk} of a restore stays: ${String(error)}`));
    context.signal.throwIfAborted();
    amend(context, 'volumeRestores', resource.name, { volumeHandle: undefined }, { volume: undefined });
  }
}

/** A volume that is to be used again must outlive its claim. */
export async function retainOriginal({ target }: VolumeWork, { source }: ClaimPlan): Promise<void> {
  if (source.from !== 'original' || !source.isPresent) return;
  await target.live.kube.patch(volumePath(source.volume), { spec: { persistentVolumeReclaimPolicy: 'Retain' } });
}

/** A claim goes only when no pod uses it. Returns the pods that no controller will make again. */
async function removeClaim({ writer }: VolumeWork, claim: V1PersistentVolumeClaim): Promise<V1Pod[]> {
  const { name = '', namespace } = claim.metadata ?? {};
  // First, so that a pod which is made again cannot start on the old volume.
  await writer.kube.delete(await pathOf(writer.kube, claim)).catch(ignoreStatus(404));
  const { items } = await writer.kube.get<{ items: V1Pod[] }>(`/api/v1/namespaces/${namespace}/pods`);
  const users = items
    .filter((pod) => claimNames(pod).includes(name))
    .map((pod) => ({ ...pod, apiVersion: 'v1', kind: 'Pod' }));
  await writer.remove(users);
  await writer.untilGone(claim);
  const bare = users.filter(
    ({ metadata, status }) => !metadata?.ownerReferences && !/^(Succeeded|Failed)$/.test(status?.phase ?? ''),
  );
  return bare.map(portable);
}

export async function placeClaim(work: VolumeWork, plan: ClaimPlan): Promise<void> {
  const { context, target, restore, writer } = work;
  const { kube } = target.live;
  const { claim, source } = plan;
  const volume = volumeOf(work, plan);
  const volumeName = volume?.metadata?.name ?? claim.spec?.volumeName;
  const isPresent = source.from === 'original' && source.isPresent;
  if (source.from === 'backup') amend(context, 'volumeRestores', recordName(restore, claim), {}, { isPlaced: true });
  // The volume comes first and names its claim, so that a claim which a StatefulSet makes meanwhile gets it too.
  if (volume && !isPresent) await kube.create(VOLUMES.path, volume).catch(ignoreStatus(409));
  const existing = await writer.read(claim);
  if (existing && volumeName && existing.spec?.volumeName === volumeName && !existing.metadata?.deletionTimestamp)
    return;
  const pods = existing ? await removeClaim(work, existing) : [];
  if (volume && isPresent) {
    const claimRef = {
      namespace: claim.metadata?.namespace,
      name: claim.metadata?.name,
      uid: null,
      resourceVersion: null,
    };
    await kube.patch(volumePath(volume), { spec: { claimRef } });
  }
  await writer.create({ ...claim, spec: { ...claim.spec, volumeName } } as V1PersistentVolumeClaim);
  for (const pod of pods) await writer.create(pod);
}

/** Waits until the claim has the volume that was meant for it. */
export async function confirmClaim(work: VolumeWork, plan: ClaimPlan): Promise<void> {
  const { context, target, restore, writer, signal } = work;
  const { claim, source } = plan;
  const volume = volumeOf(work, plan);
  if (!volume) return;
  const path = await pathOf(writer.kube, claim);
  const nudge = (value: string | null): Promise<boolean> =>
    succeeds(target.live.kube.patch(path, { metadata: { annotations: { [NUDGE]: value } } }));
  let looks = 0;
  await writer.until(`Claim ${shortName(claim)} is not bound to its volume`, async () => {
    const { metadata, spec, status } = (await writer.read(claim)) ?? {};
    if (spec?.volumeName && spec.volumeName !== volume.metadata?.name) {
      throw new Error(
        `Claim ${shortName(claim)} was bound to ${spec.volumeName}, and its data is in ${shortName(volume)}.`,
      );
    }
    const isBound = status?.phase === 'Bound';
    if (isBound && metadata?.annotations?.[NUDGE]) await nudge(null);
    if (!isBound && ++looks <= MOST_NUDGES) await nudge(String(looks));
    return isBound;
  });
  signal.throwIfAborted();
  if (source.from === 'original') {
    await target.live.kube.patch(volumePath(volume), { spec: { persistentVolumeReclaimPolicy: source.reclaimPolicy } });
  } else
    amend(context, 'volumeRestores', recordName(restore, claim), {
      state: 'SUCCEEDED',
      completeTime: timestamp(context.clock),
    });
}
