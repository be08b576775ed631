// What a checkpoint notes of disks and snapshots, so that a reset brings back those that were deleted since.
import type { ForeignFolders } from '../../protocol/checkpoints.ts';
import { folderOf } from '../../protocol/disks.ts';
import type { Store } from '../../store/store.ts';
import { DISCARDED, DISKS, HOMES, homesIn, pathIn, SNAPSHOTS, type Disk, type Home, type Snapshot } from './records.ts';

const SAVED = 'disks-at-checkpoints';

export interface CheckpointKey {
  clusterId: string;
  /** Absent for the cluster as created, which had nothing. */
  id?: string;
}

interface Saved {
  /** The checkpoint has a copy of their data. */
  disks: { disk: Disk; home: Home }[];
  /** A snapshot never changes, so its one file only has to stay. */
  snapshots: Snapshot[];
}

const keyOf = ({ clusterId, id = '' }: CheckpointKey): string => `${clusterId}/${id}`;

function savedAt(store: Store, key: CheckpointKey): Saved {
  return store.resources.get<Saved>(SAVED, keyOf(key)) ?? { disks: [], snapshots: [] };
}

/** Adds the cluster's present disks, and the snapshots at these paths, to what the checkpoint has noted. */
export function noteDisks(store: Store, key: CheckpointKey, snapshotPaths: string[]): void {
  const before = savedAt(store, key);
  const disks = homesIn(store, key.clusterId).flatMap((home) => {
    const disk = store.resources.get<Disk>(DISKS, home.path);
    return disk?.id === home.id ? { disk, home: { ...home, users: [] } } : [];
  });
  const snapshots = snapshotPaths
    .flatMap((path) => store.resources.get<Snapshot>(SNAPSHOTS, path) ?? [])
    .filter(({ status }) => status === 'READY');
  store.resources.put(SAVED, keyOf(key), {
    disks: [...new Map([...before.disks, ...disks].map((each) => [each.home.path, each])).values()],
    snapshots: [...new Map([...before.snapshots, ...snapshots].map((each) => [each.selfLink, each])).values()],
  } satisfies Saved);
}

/** The next sweep removes the files that only this checkpoint kept. */
export function dropSavedDisks(store: Store, key: CheckpointKey): void {
  store.resources.delete(SAVED, keyOf(key));
}

/** The ids of the snapshots whose files must outlast their deletion. */
export function heldSnapshots(store: Store): Set<string> {
  return new Set(store.resources.list<Saved>(SAVED, '').flatMap(({ snapshots }) => snapshots.map(({ id }) => id)));
}

export function foreignFolders(store: Store, clusterId: string, checkpointId?: string): ForeignFolders {
  const homes = homesIn(store, clusterId);
  const savedIds = new Map(
    savedAt(store, { clusterId, id: checkpointId }).disks.map(({ home }) => [home.path, home.id]),
  );
  // One that was made anew under the name of a saved disk is another disk.
  const isSame = ({ path, id, isLent }: Home): boolean => !isLent || (savedIds.get(path) ?? id) === id;
  const held = new Set(homes.filter(isSame).map(({ path }) => path));
  const paths = store.resources.list<Disk>(DISKS, '').map(({ selfLink }) => pathIn(selfLink));
  return {
    lent: homes.flatMap(({ folder, isLent }) => (isLent ? folder : [])),
    away: paths.filter((path) => !held.has(path)).map(folderOf),
  };
}

/** Once the reset has put the data back. Whatever has taken a name meanwhile keeps it. */
export function putBackDisks(store: Store, key: CheckpointKey): void {
  const { disks, snapshots } = savedAt(store, key);
  const revive = (kind: string, saved: Disk | Snapshot): boolean => {
    if (store.resources.get(kind, pathIn(saved.selfLink))) return false;
    store.resources.delete(DISCARDED, saved.id);
    store.resources.put(kind, pathIn(saved.selfLink), saved);
    return true;
  };
  for (const snapshot of snapshots) revive(SNAPSHOTS, snapshot);
  for (const { disk, home } of disks) if (revive(DISKS, disk)) store.resources.put(HOMES, home.path, home);
}
