// The disk driver's part: the Compute Engine snapshot behind each VolumeSnapshotContent.
import type { AddonContext } from '../../../clusters/addons/addon.ts';
import { messageOf } from '../../../gke/errors.ts';
import { GIB } from '../../../gke/quantity.ts';
import { ignoreStatus } from '../../../kube/api.ts';
import { hasFinalizer, setFinalizer } from '../../../kube/finalizers.ts';
import { objectPath } from '../../../kube/resources.ts';
import {
  named,
  SNAPSHOT_CLASSES,
  SNAPSHOT_CONTENTS,
  snapshotPathOf,
  VOLUME_SNAPSHOTS,
  type SnapshotContent,
} from '../../../kube/snapshots.ts';
import { PERSISTENT_DISK } from '../../../kube/volumes.ts';
import { timestamp } from '../../../timing/clock.ts';
import { reconcileEach } from '../../../timing/each.ts';
import { CONTENT_BOUND } from './finalizers.ts';

const RETRY_MS = 2000;

function handleOf(context: AddonContext, content: SnapshotContent): string {
  return snapshotPathOf(content, context.declared().cluster.key.project);
}

async function statusOf(context: AddonContext, content: SnapshotContent): Promise<SnapshotContent['status']> {
  const { source, volumeSnapshotClassName } = content.spec;
  const parameters = named(context.objects(SNAPSHOT_CLASSES), volumeSnapshotClassName)?.parameters ?? {};
  if (parameters['snapshot-type'] === 'images') throw new Error('Drydock cannot emulate snapshots of the type images');
  const snapshotHandle = handleOf(context, content);
  const snapshot = source?.volumeHandle
    ? await context.disks.snapshot(snapshotHandle, source.volumeHandle, parameters['storage-locations']?.split(','))
    : context.disks.findSnapshot(snapshotHandle);
  if (snapshot?.status !== 'READY') throw new Error(`can not find snapshot for snapshotID ${snapshotHandle}`);
  const creationTime = Date.parse(snapshot.creationTimestamp) * 1e6;
  return { snapshotHandle, readyToUse: true, creationTime, restoreSize: Number(snapshot.diskSizeGb) * GIB };
}

/** Resolves to whether it is ready. */
async function take(context: AddonContext, content: SnapshotContent): Promise<boolean> {
  const path = `${objectPath(SNAPSHOT_CONTENTS, content)}/status`;
  const status = await statusOf(context, content).then(
    (ready) => ({ ...ready, error: null }),
    (error: unknown) => {
      const message = `Failed to check and update snapshot content: ${messageOf(error)}`;
      return { readyToUse: false, error: { message, time: timestamp(context.clock) } };
    },
  );
  if (!status.error || status.error.message !== content.status?.error?.message)
    await context.kube.patch(path, { status }).catch(ignoreStatus(404));
  return !status.error;
}

async function release(context: AddonContext, content: SnapshotContent): Promise<void> {
  const { kube, disks } = context;
  const { driver, deletionPolicy, volumeSnapshotRef } = content.spec;
  const owner = context.objects(VOLUME_SNAPSHOTS).find(({ metadata }) => metadata?.uid === volumeSnapshotRef?.uid);
  if (!hasFinalizer(content, CONTENT_BOUND) || (owner && !owner.metadata?.deletionTimestamp)) return;
  if (driver === PERSISTENT_DISK && deletionPolicy === 'Delete')
    await disks.delete('snapshots', handleOf(context, content));
  await setFinalizer(kube, SNAPSHOT_CONTENTS, content, CONTENT_BOUND, false);
}

export function takeSnapshots(context: AddonContext): void {
  context.watch([SNAPSHOT_CONTENTS, SNAPSHOT_CLASSES, VOLUME_SNAPSHOTS], async () => {
    let hasFailed = false;
    await reconcileEach(context.objects(SNAPSHOT_CONTENTS), async (content) => {
      if (content.metadata?.deletionTimestamp) return release(context, content);
      if (content.spec?.driver !== PERSISTENT_DISK) return;
      await setFinalizer(context.kube, SNAPSHOT_CONTENTS, content, CONTENT_BOUND, true);
      if (!content.status?.readyToUse && !(await take(context, content))) hasFailed = true;
    });
    return hasFailed ? context.clock.now() + RETRY_MS : undefined;
  });
}
