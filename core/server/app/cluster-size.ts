import { findMachineType } from '../../gke/catalog/machine-types.ts';
import { clusterCost } from '../../gke/cost.ts';
import type { NodePool } from '../../gke/model.ts';
import { nodeCount } from '../../clusters/budget.ts';
import type { ClusterSize, ClusterSummary } from '../../protocol/views.ts';
import type { ClusterRecord, NodeRecord, PoolRecord } from '../../store/records.ts';

interface Machines {
  pool: NodePool;
  count: number;
}

function sizeOf({ cluster }: ClusterRecord, machines: Machines[], workloadCost: number): ClusterSize {
  const total = (each: (pool: NodePool) => number): number =>
    machines.reduce((sum, { pool, count }) => sum + count * each(pool), 0);
  const capacity = (part: 'vcpus' | 'memoryBytes'): number =>
    total((pool) => findMachineType(pool.config?.machineType ?? '')?.[part] ?? 0);
  // Halfway through an upgrade one pool has machines of two kinds, so each kind is priced as a pool of its own.
  const nodePools = machines.map(({ pool }, index) => ({ ...pool, name: String(index) }));
  const sizes = Object.fromEntries(machines.map(({ count }, index) => [index, { all: count }]));
  return {
    nodes: total(() => 1),
    vcpus: capacity('vcpus'),
    memoryBytes: capacity('memoryBytes'),
    monthlyCost: clusterCost({ ...cluster, nodePools }, sizes).monthly + workloadCost,
  };
}

function alike(a: ClusterSize, b: ClusterSize): boolean {
  const sameCost = Math.abs(a.monthlyCost - b.monthlyCost) < 0.005;
  return sameCost && a.nodes === b.nodes && a.vcpus === b.vcpus && a.memoryBytes === b.memoryBytes;
}

/** What the cluster has now, and what was asked for if that differs. */
export function presentSize(
  record: ClusterRecord,
  pools: PoolRecord[],
  nodes: NodeRecord[],
  workloadCost: number,
): ClusterSize & Pick<ClusterSummary, 'target'> {
  const started = nodes.filter(({ phase }) => phase !== 'starting');
  const kinds = Map.groupBy(started, ({ pool, madeFrom }) => `${pool} ${madeFrom.etag}`);
  const machines = [...kinds.values()].map((all) => ({ pool: all[0]?.madeFrom ?? {}, count: all.length }));
  const declared = pools
    .filter(({ state }) => state.phase !== 'deleting')
    .map(({ pool, state }) => ({ pool, count: nodeCount(state.sizes) }));
  const [present, target] = [sizeOf(record, machines, workloadCost), sizeOf(record, declared, workloadCost)];
  if (alike(present, target)) return target;
  return record.state.phase === 'failed' ? present : { ...present, target };
}
