import type {
  V1NodeSelectorTerm,
  V1PersistentVolume,
  V1PersistentVolumeClaim,
  V1Pod,
  V1StorageClass,
} from '@kubernetes/client-node';
import { byNamespacedName, namespaceOf } from '../gke/objects.ts';
import { toUnits } from '../gke/quantity.ts';
import type { Filter } from './node-filters.ts';
import { podCounter, type SimNode } from './node.ts';
import type { SimPod, VolumeNeeds } from './pod.ts';
import { matchesSelector } from '../gke/selectors.ts';

const NO_PROVISIONER = 'kubernetes.io/no-provisioner';
const IN_USE =
  'node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod';

/** The nodes from which a claim can be used (no terms for all), or the scheduler's reason why there is none. */
interface Reach {
  terms?: V1NodeSelectorTerm[];
  problem?: string;
}

export interface Storage {
  claims: V1PersistentVolumeClaim[];
  volumes: V1PersistentVolume[];
  classes: V1StorageClass[];
}

export function claimNames(pod: V1Pod): string[] {
  return (pod.spec?.volumes ?? []).flatMap((volume) => {
    if (volume.ephemeral) return [`${pod.metadata?.name}-${volume.name}`];
    return volume.persistentVolumeClaim ? [volume.persistentVolumeClaim.claimName] : [];
  });
}

/** Where a class may make its volumes; absent for anywhere. */
export function allowedTopology(storageClass: V1StorageClass): V1NodeSelectorTerm[] | undefined {
  if (!storageClass.allowedTopologies?.length) return undefined;
  return storageClass.allowedTopologies.map((term) => ({
    matchExpressions: (term.matchLabelExpressions ?? []).map((rule) => ({ ...rule, operator: 'In' })),
  }));
}

function reachOfAny(volumes: V1PersistentVolume[]): Reach {
  if (volumes.length === 0) return { problem: "node(s) didn't find available persistent volumes to bind" };
  const terms = volumes.map(({ spec }) => spec?.nodeAffinity?.required?.nodeSelectorTerms);
  return terms.every((ofVolume) => ofVolume !== undefined) ? { terms: terms.flat() } : {};
}

function canBind({ metadata, spec }: V1PersistentVolumeClaim, volume: V1PersistentVolume): boolean {
  const { storageClassName, claimRef, capacity, accessModes = [] } = volume.spec ?? {};
  if (storageClassName !== spec?.storageClassName) return false;
  if (toUnits(capacity?.storage) < toUnits(spec?.resources?.requests?.storage)) return false;
  if (claimRef) return claimRef.namespace === metadata?.namespace && claimRef.name === metadata?.name;
  return (
    (spec?.accessModes ?? []).every((mode) => accessModes.includes(mode)) &&
    matchesSelector(volume.metadata?.labels ?? {}, spec?.selector ?? {})
  );
}

function reachOf(claim: V1PersistentVolumeClaim, volume: V1PersistentVolume | undefined, storage: Storage): Reach {
  const { metadata, spec, status } = claim;
  const named = `persistentvolumeclaim "${metadata?.name}"`;
  if (status?.phase === 'Lost')
    return { problem: `${named} bound to non-existent persistentvolume "${spec?.volumeName}"` };
  if (metadata?.deletionTimestamp) return { problem: `${named} is being deleted` };
  if (volume) return reachOfAny([volume]);

  const storageClass = storage.classes.find((one) => one.metadata?.name === spec?.storageClassName);
  // A bound claim's volume may only be late in its watch.
  const awaitsNamedVolume = spec?.volumeName && status?.phase !== 'Bound';
  if (storageClass?.volumeBindingMode !== 'WaitForFirstConsumer' || awaitsNamedVolume) {
    return { problem: 'pod has unbound immediate PersistentVolumeClaims' };
  }
  return storageClass.provisioner === NO_PROVISIONER
    ? reachOfAny(storage.volumes.filter((one) => canBind(claim, one)))
    : { terms: allowedTopology(storageClass) };
}

/** Returns a function that tells what a pod's claims ask of its node. */
export function volumeNeeds(storage: Storage): (pod: V1Pod) => VolumeNeeds {
  const claims = byNamespacedName(storage.claims);
  const volumes = new Map(storage.volumes.map((volume) => [volume.metadata?.name, volume]));

  return (pod) => {
    const needs: VolumeNeeds = { affinities: [], exclusive: [] };
    for (const name of claimNames(pod)) {
      const id = `${namespaceOf(pod)}/${name}`;
      const claim = claims.get(id);
      const { terms, problem }: Reach = claim
        ? reachOf(claim, volumes.get(claim.spec?.volumeName), storage)
        : { problem: `persistentvolumeclaim "${name}" not found` };
      needs.problem ??= problem;
      if (terms) needs.affinities.push(terms);
      if (claim?.spec?.accessModes?.includes('ReadWriteOncePod')) needs.exclusive.push(id);
    }
    return needs;
  };
}

export function exclusiveClaimFilters(pod: SimPod, nodes: readonly SimNode[]): Filter[] {
  const inUse = (id: string): boolean => nodes.some(podCounter(id, (other) => other.volumes.exclusive.includes(id)));
  return pod.volumes.exclusive.some(inUse) ? [() => [IN_USE]] : [];
}
