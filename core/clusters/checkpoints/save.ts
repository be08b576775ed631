import type { V1Pod } from '@kubernetes/client-node';
import { namespacedName } from '../../gke/objects.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { isReady } from '../../kube/objects.ts';
import { PODS } from '../../kube/resources.ts';
import { SNAPSHOT_CONTENTS, snapshotPathOf, type SnapshotContent } from '../../kube/snapshots.ts';
import { succeeds } from '../../timing/waiting.ts';
import { noteDisks } from '../disks/saved.ts';
import type { Conclusion } from '../reconcile/index.ts';
import type { Run } from '../reconcile/run.ts';
import { checkpointsOf, declaredState, dropCheckpoint, putCheckpoint, type CheckpointRecord } from './records.ts';

async function readyPods(run: Run): Promise<string[]> {
  const pods = (await run.kube()?.get<{ items: V1Pod[] }>(PODS.path))?.items ?? [];
  // A Job's pod is ready only until its work is done.
  const stays = ({ metadata, spec }: V1Pod): boolean =>
    !metadata?.deletionTimestamp && spec?.restartPolicy === 'Always';
  return pods.filter((pod) => isReady(pod) && stays(pod)).map(namespacedName);
}

async function noteStorage(run: Run, checkpoint: CheckpointRecord): Promise<void> {
  const list = await run.kube()?.get<{ items: SnapshotContent[] }>(SNAPSHOT_CONTENTS.path).catch(ignoreStatus(404));
  const paths = (list?.items ?? []).map((content) => snapshotPathOf(content, run.cluster().key.project));
  noteDisks(run.store, checkpoint, paths);
}

/** Removes the checkpoints that are to be deleted, and whatever a save that failed has left. */
export async function removeUnwanted(run: Run): Promise<void> {
  const { saving } = run.cluster().state;
  for (const checkpoint of checkpointsOf(run.store, run.id).filter(({ id, saved }) => !saved && id !== saving)) {
    await run.runtime.engine?.checkpoints.remove(run.id, checkpoint.id);
    dropCheckpoint(run.store, checkpoint);
  }
  // What cannot be removed now goes at the next start.
  await succeeds(run.base.disks.sweep());
}

export async function saveCheckpoint(run: Run): Promise<Conclusion> {
  const { store, id } = run;
  const checkpoint = checkpointsOf(store, id).find((each) => each.id === run.cluster().state.saving);
  if (!checkpoint) throw new Error('The checkpoint has no record.');
  await removeUnwanted(run);
  const saved = await run.task.stage("Saving objects and volumes' data", async (work) => {
    const ready = await readyPods(run);
    const declared = declaredState(store, id);
    // Before and after, as a disk or a snapshot may come or go in between.
    await noteStorage(run, checkpoint);
    const data = await run.base.disks.betweenReads(id, async () =>
      run.runtime.engine?.checkpoints.save(run.spec(), checkpoint.id, work),
    );
    // Repair must not find the nodes as they were while paused.
    await Promise.all([noteStorage(run, checkpoint), run.runtime.engine && run.base.monitor.refresh()]);
    return { sizeBytes: 0, disks: 0, ...data, declared, readyPods: ready };
  });
  return () => {
    putCheckpoint(store, { ...checkpoint, saved });
    store.clusters.setState(id, { saving: undefined });
  };
}
