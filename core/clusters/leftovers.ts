import { messageOf } from '../gke/errors.ts';
import type { Leftover, UnknownCluster } from '../protocol/engine.ts';
import type { ClusterRecord } from '../store/records.ts';
import { dropCheckpointsOf } from './checkpoints/records.ts';
import { otherFolder } from './conflict.ts';
import type { Dependencies } from './dependencies.ts';
import { dropHome, homesIn } from './disks/records.ts';
import { isReal } from './runtimes.ts';

const REMOVED = 'removed-clusters';

interface Removed {
  id: string;
  generation: number;
}

/** Drops a cluster's records, and notes that the user gave it up, which alone lets `prune` take what is left of it. */
export function dropRecords(base: Dependencies, record: ClusterRecord): void {
  const { store } = base;
  const removed: Removed = { id: record.id, generation: store.clusters.get(record.id)?.state.generation ?? 0 };
  store.transaction(() => {
    if (isReal(base, record)) store.resources.put(REMOVED, record.id, removed);
    for (const home of homesIn(store, record.id)) dropHome(store, home);
    dropCheckpointsOf(store, record.id);
    store.clusters.delete(record);
  });
}

function wasGivenUp(base: Dependencies, { id, generation }: Removed): boolean {
  const { mark } = base.monitor.observed(id);
  return !otherFolder(base, mark) && (mark?.generation ?? 0) <= generation;
}

/** A copied folder, or a database that was lost or restored, does not know all of its installation's clusters. */
export function unknownClusters(base: Dependencies): UnknownCluster[] {
  const { store, monitor } = base;
  if (!monitor.status.reachable) return [];
  return [...monitor.clusters].flatMap(([id, { name = id.slice(0, 8), mark }]) => {
    if (store.clusters.get(id)) return [];
    const removed = store.resources.get<Removed>(REMOVED, id);
    return removed && wasGivenUp(base, removed) ? [] : { id, name, dataDir: otherFolder(base, mark) };
  });
}

/** Once, as soon as the engine answers. A copy of the data folder leaves the other's work alone. */
export function tidyAfterKill(base: Dependencies): void {
  const { monitor, signal, log } = base;
  const begun = new AbortController();
  const check = (): void => {
    if (!monitor.status.reachable || [...monitor.clusters.values()].some(({ mark }) => otherFolder(base, mark))) return;
    begun.abort();
    monitor.engine.tidy().catch((error: unknown) => {
      if (!signal.aborted) log(`What an earlier run left on the engine stays for now: ${messageOf(error)}`);
    });
  };
  monitor.changes.add(check, AbortSignal.any([signal, begun.signal]));
  check();
}

/** `unknown` are the ids of unknown clusters that the user has chosen to remove too. */
export function pruneLeftovers(base: Dependencies, unknown: string[], dryRun: boolean): Promise<Leftover[]> {
  const removable = (): string[] => {
    const givenUp = base.store.resources.list<Removed>(REMOVED, '').filter((removed) => wasGivenUp(base, removed));
    const chosen = unknownClusters(base).filter(({ id, dataDir }) => unknown.includes(id) && !dataDir);
    return [...givenUp, ...chosen].map(({ id }) => id);
  };
  return base.monitor.engine.prune(removable, dryRun);
}
