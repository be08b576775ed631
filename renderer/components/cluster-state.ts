import type { ClusterHealth, ClusterSummary } from '../../core/protocol/views.ts';

export const NOT_RUNNING: Partial<Record<ClusterHealth, string>> = {
  provisioning: 'The cluster is still being created.',
  stopped: 'The cluster is stopped. Start it first.',
  unreachable: 'The cluster cannot be reached.',
  deleting: 'The cluster is being deleted.',
  failed: 'The cluster could not be created.',
};

/** Why not even a drill can be run, which waits for no operation. */
export function whyNotRunning({ health, conflict }: ClusterSummary): string | undefined {
  return conflict?.problem ?? NOT_RUNNING[health];
}

/** Why a request for this pool, or for the whole cluster, would be refused as overlapping another. */
export function whyBusy({ busyWith }: ClusterSummary, pool?: string): string | undefined {
  const other = busyWith.find((each) => pool === undefined || each.pool === undefined || each.pool === pool);
  return other && `The cluster is busy: ${other.title}.`;
}

/** Why this pool, or the whole cluster, takes no change now. Every control that makes one asks this first. */
export function whyUnchangeable(cluster: ClusterSummary, pool?: string): string | undefined {
  return whyNotRunning(cluster) ?? whyBusy(cluster, pool);
}
