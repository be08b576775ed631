import type { Cluster } from '../../gke/model.ts';
import type { Stockout } from '../../gke/stockouts.ts';
import type { CheckpointView } from '../../protocol/checkpoints.ts';
import type { SavedData } from '../../runtime/checkpoints.ts';
import type { NodeRecord, PoolRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { dropSavedDisks } from '../disks/saved.ts';

const CHECKPOINTS = 'checkpoints';
const AS_CREATED = 'clusters-as-created';

/** All that a reset puts back in the records. The address, the credentials and the machine's own choices are not in it. */
export interface DeclaredState {
  cluster: Cluster;
  downZones: string[];
  stockouts?: Stockout[];
  pools: PoolRecord[];
  nodes: NodeRecord[];
}

export interface CheckpointRecord {
  clusterId: string;
  name: string;
  /** Names its data on the engine. */
  id: string;
  createTime: string;
  /** Absent until it is whole, and from the request to delete it. */
  saved?: SavedData & {
    declared: DeclaredState;
    /** As `NAMESPACE/NAME`. A reset ends when they are ready again. */
    readyPods: string[];
  };
}

export function declaredState(store: Store, clusterId: string): DeclaredState {
  const record = store.clusters.get(clusterId);
  if (!record) throw new Error('The cluster was deleted.');
  const [pools, nodes] = [store.pools.list(clusterId), store.nodes.list(clusterId)];
  const { downZones, stockouts } = record.state;
  return { cluster: record.cluster, downZones, stockouts, pools, nodes };
}

/** Oldest first. */
export function checkpointsOf(store: Store, clusterId: string): CheckpointRecord[] {
  const all = store.resources.list<CheckpointRecord>(CHECKPOINTS, `${clusterId}/`);
  return all.sort((a, b) => a.createTime.localeCompare(b.createTime));
}

export function putCheckpoint(store: Store, checkpoint: CheckpointRecord): void {
  store.resources.put(CHECKPOINTS, `${checkpoint.clusterId}/${checkpoint.id}`, checkpoint);
}

export function dropCheckpoint(store: Store, { clusterId, id }: CheckpointRecord): void {
  dropSavedDisks(store, { clusterId, id });
  store.resources.delete(CHECKPOINTS, `${clusterId}/${id}`);
}

export function noteAsCreated(store: Store, clusterId: string): void {
  store.resources.put(AS_CREATED, clusterId, declaredState(store, clusterId));
}

/** Undefined for a cluster that was made before Drydock had resets. */
export function asCreated(store: Store, clusterId: string): DeclaredState | undefined {
  return store.resources.get(AS_CREATED, clusterId);
}

export function dropCheckpointsOf(store: Store, clusterId: string): void {
  for (const checkpoint of checkpointsOf(store, clusterId)) dropCheckpoint(store, checkpoint);
  store.resources.delete(AS_CREATED, clusterId);
}

export function checkpointViews(store: Store, clusterId: string): CheckpointView[] {
  return checkpointsOf(store, clusterId).flatMap(({ name, createTime, saved }) => {
    if (!saved) return [];
    const { sizeBytes, disks, declared } = saved;
    const version = declared.cluster.currentMasterVersion ?? '';
    return { name, createTime, sizeBytes, disks, nodes: declared.nodes.length, version };
  });
}
