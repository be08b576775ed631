import type { V1Pod } from '@kubernetes/client-node';
import { namespacedName } from '../../gke/objects.ts';
import { isReady } from '../../kube/objects.ts';
import { PODS } from '../../kube/resources.ts';
import type { Conclusion } from '../reconcile/index.ts';
import type { Run } from '../reconcile/run.ts';
import { checkpointsOf, declaredState, dropCheckpoint, putCheckpoint } from './records.ts';

async function readyPods(run: Run): Promise<string[]> {
  const pods = (await run.kube()?.get<{ items: V1Pod[] }>(PODS.path))?.items ?? [];
  // A Job's pod is ready only until its work is done.
  const stays = ({ metadata, spec }: V1Pod): boolean =>
    !metadata?.deletionTimestamp && spec?.restartPolicy === 'Always';
  return pods.filter((pod) => isReady(pod) && stays(pod)).map(namespacedName);
}

/** Removes the checkpoints that are to be deleted, and whatever a save that failed has left. */
export async function removeUnwanted(run: Run): Promise<void> {
  const { saving } = run.cluster().state;
  for (const checkpoint of checkpointsOf(run.store, run.id).filter(({ id, saved }) => !saved && id !== saving)) {
    await run.runtime.engine?.checkpoints.remove(run.id, checkpoint.id);
    dropCheckpoint(run.store, checkpoint);
  }
}

export async function saveCheckpoint(run: Run): Promise<Conclusion> {
  const { store, id } = run;
  const checkpoint = checkpointsOf(store, id).find((each) => each.id === run.cluster().state.saving);
  if (!checkpoint) throw new Error('The checkpoint has no record.');
  await removeUnwanted(run);
  const saved = await run.task.stage("Saving objects and volumes' data", async (work) => {
    const ready = await readyPods(run);
    const declared = declaredState(store, id);
    const data = await run.base.disks.betweenReads(id, async () =>
      run.runtime.engine?.checkpoints.save(run.spec(), checkpoint.id, work),
    );
    return { sizeBytes: 0, disks: 0, ...data, declared, readyPods: ready };
  });
  return () => {
    putCheckpoint(store, { ...checkpoint, saved });
    store.clusters.setState(id, { saving: undefined });
  };
}
