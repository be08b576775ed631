import type { V1PersistentVolume, V1Pod } from '@kubernetes/client-node';
import { isFinished } from '../../gke/objects.ts';
import type { Notice } from '../../kube/events.ts';
import { ownDriver, PERSISTENT_DISK } from '../../kube/volumes.ts';
import { claimNames } from '../../scheduling/volumes.ts';

/** Those that have a node and have not ended. */
export function podsUsing({ spec: volume }: V1PersistentVolume, pods: V1Pod[]): V1Pod[] {
  return pods.filter(
    (pod) =>
      pod.metadata?.namespace === volume?.claimRef?.namespace &&
      pod.spec?.nodeName &&
      !isFinished(pod) &&
      claimNames(pod).includes(volume?.claimRef?.name ?? ''),
  );
}

/** Running pods first, then the oldest. */
function seniority({ metadata, status }: V1Pod): string {
  return `${status?.phase === 'Running' ? 0 : 1} ${String(metadata?.creationTimestamp)} ${metadata?.name}`;
}

/** An earlier version made `local` volumes, which Kubernetes does not keep to one node. So the other pods are warned. */
export function secondAttachments(volumes: V1PersistentVolume[], pods: V1Pod[]): { pod: V1Pod; notice: Notice }[] {
  return volumes
    .filter((volume) => volume.spec?.local && ownDriver(volume) === PERSISTENT_DISK)
    .flatMap((volume) => {
      const { metadata } = volume;
      const all = podsUsing(volume, pods).filter((pod) => !pod.metadata?.deletionTimestamp);
      const [holder] = all.toSorted((a, b) => seniority(a).localeCompare(seniority(b)));
      const message =
        `Multi-Attach error for volume "${metadata?.name}" Volume is already used by pod(s) ${holder?.metadata?.name}. ` +
        'Drydock lets this pod start, but on GKE it would wait in ContainerCreating.';
      return all
        .filter((pod) => pod.spec?.nodeName !== holder?.spec?.nodeName)
        .map((pod) => ({ pod, notice: { type: 'Warning', reason: 'FailedAttachVolume', message } as const }));
    });
}
