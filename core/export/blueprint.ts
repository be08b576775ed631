import { acceleratorsOf } from '../gke/accelerators.ts';
import type { Cluster, NodePool } from '../gke/model.ts';
import { isWindows } from '../gke/rules/node-image.ts';
import { usesGvisor } from '../gke/sandbox.ts';
import { Settings } from './settings.ts';

/** A cluster as a create request gives it, with nothing that GKE would fill in by itself. */
export interface Blueprint {
  project: string;
  location: string;
  cluster: Cluster;
}

/** With no plain pool there, a Windows pool is refused, a GPU pool gets no taint, and system pods have no node. */
export function followsPlainPool(pool: NodePool): boolean {
  return acceleratorsOf(pool) !== undefined || isWindows(pool.config) || usesGvisor(pool.config);
}

/** In an order in which they can be made one by one. */
export function readPools(cluster: Settings): Settings[] {
  return (cluster.take<NodePool[]>('nodePools') ?? [])
    .toSorted((a, b) => Number(followsPlainPool(a)) - Number(followsPlainPool(b)))
    .map((pool) => new Settings(pool));
}

export function unreadPaths(cluster: Settings, pools: Settings[]): string[] {
  const ofPools = pools.flatMap((pool) =>
    pool.unread().map((path) => `nodePools.${pool.peek<string>('name')}.${path}`),
  );
  return [...cluster.unread(), ...ofPools];
}
