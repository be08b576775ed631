// Disks and snapshots are stored as the Compute API shows them, under its kinds.
import { randomUUID } from 'node:crypto';
import { labelFingerprint, numericId } from '../../gke/digest.ts';
import { GkeError } from '../../gke/errors.ts';
import { lastSegment, type ClusterKey } from '../../gke/names.ts';
import type { Binding } from '../../kube/volumes.ts';
import type { Store } from '../../store/store.ts';
import { timestamp, type Clock } from '../../timing/clock.ts';

export const DISKS = 'disks';
export const SNAPSHOTS = 'snapshots';
export const HOMES = 'disk-homes';
/** What is left to remove of deleted disks and snapshots. */
export const DISCARDED = 'discarded-disk-data';

const ROOT = 'https://www.googleapis.com/compute/v1/';

// Types and not interfaces, so that the Compute API can take them for any JSON.
type Stored = {
  kind: string;
  id: string;
  name: string;
  selfLink: string;
  creationTimestamp: string;
  /** `CREATING` until it has its source's data. */
  status: 'CREATING' | 'READY';
  description?: string;
  labels?: Record<string, string>;
  labelFingerprint?: string;
  sourceDisk?: string;
  sourceDiskId?: string;
};

export type Disk = Stored & {
  sizeGb: string;
  type: string;
  zone?: string;
  region?: string;
  replicaZones?: string[];
  physicalBlockSizeBytes?: string;
  sourceSnapshot?: string;
  sourceSnapshotId?: string;
};

export type Snapshot = Stored & { diskSizeGb: string; storageBytes?: string; storageLocations?: string[] };

/** The cluster that has a disk's data. A disk without one has it in its file, or is empty. */
export interface Home {
  path: string;
  /** The disk's. A home whose disk is gone waits for its folder to be removed. */
  id: string;
  clusterId: string;
  folder: string;
  /** The cluster did not provision it, so a reset must not discard it. */
  isLent?: true;
  /** The links of the nodes that it is attached to. */
  users: string[];
}

export const linkTo = (path: string): string => ROOT + path;
export const pathIn = (link: string): string => link.slice(link.indexOf('projects/'));

export function zonesOfDisk({ zone = '', replicaZones = [zone] }: Disk): string[] {
  return replicaZones.map(lastSegment);
}

export function stored<T>(store: Store, kind: string, path: string): T {
  const found = store.resources.get<T>(kind, path);
  if (!found) throw new GkeError('notFound', `The resource '${path}' was not found`);
  return found;
}

export function homeOf(store: Store, disk: Pick<Disk, 'selfLink' | 'id'>): Home | undefined {
  const home = store.resources.get<Home>(HOMES, pathIn(disk.selfLink));
  return home?.id === disk.id ? home : undefined;
}

export function homesIn(store: Store, clusterId: string): Home[] {
  return store.resources.list<Home>(HOMES, '').filter((home) => home.clusterId === clusterId);
}

export function assertUnused(store: Store, disk: Disk): void {
  const [user] = homeOf(store, disk)?.users ?? [];
  if (!user) return;
  const message = `The disk resource '${pathIn(disk.selfLink)}' is already being used by '${pathIn(user)}'`;
  throw new GkeError('inUse', message);
}

/** A disk whose folder is gone goes too, so that it is never taken for an empty one. */
export function dropHome(store: Store, { path, id }: Home): void {
  store.transaction(() => {
    store.resources.delete(HOMES, path);
    if (store.resources.get<Disk>(DISKS, path)?.id === id) store.resources.delete(DISKS, path);
  });
}

function identity(clock: Clock, path: string): Pick<Stored, 'id' | 'name' | 'selfLink' | 'creationTimestamp'> {
  const id = numericId(randomUUID(), 19);
  return { id, name: lastSegment(path), selfLink: linkTo(path), creationTimestamp: timestamp(clock) };
}

export interface Provisioned {
  path: string;
  zones: string[];
  gib: number;
  cluster: ClusterKey;
  binding: Binding;
}

/** With the labels and the description that GKE's driver gives. */
export function provisionedDisk(clock: Clock, { path, zones, gib, cluster, binding }: Provisioned): Disk {
  const scope = linkTo(path.replace(/\/disks\/.*/, ''));
  const labels = {
    'goog-gke-volume': '',
    'goog-k8s-cluster-location': cluster.location,
    'goog-k8s-cluster-name': cluster.name,
    'goog-k8s-cluster-project-id': cluster.project,
  };
  const description = JSON.stringify({
    'kubernetes.io/created-for/pv/name': binding.name,
    'kubernetes.io/created-for/pvc/name': binding.claim.metadata?.name,
    'kubernetes.io/created-for/pvc/namespace': binding.claim.metadata?.namespace,
    'storage.gke.io/created-by': 'pd.csi.storage.gke.io',
  });
  const replicaZones = zones.map((zone) => linkTo(`projects/${cluster.project}/zones/${zone}`));
  return {
    kind: 'compute#disk',
    ...identity(clock, path),
    ...(zones.length > 1 ? { region: scope, replicaZones } : { zone: scope }),
    status: 'READY',
    sizeGb: String(gib),
    type: `${scope}/diskTypes/${binding.storageClass?.parameters?.type ?? 'pd-standard'}`,
    physicalBlockSizeBytes: '4096',
    description,
    labels,
    labelFingerprint: btoa(labelFingerprint(labels)),
  };
}

export function asHandMade(disk: Disk): Disk {
  return { ...disk, description: undefined, labels: undefined, labelFingerprint: btoa(labelFingerprint()) };
}

export function snapshotOf(clock: Clock, path: string, disk: Disk, storageLocations?: string[]): Snapshot {
  return {
    kind: 'compute#snapshot',
    ...identity(clock, path),
    status: 'CREATING',
    sourceDisk: disk.selfLink,
    sourceDiskId: disk.id,
    diskSizeGb: disk.sizeGb,
    storageLocations,
    labelFingerprint: btoa(labelFingerprint()),
  };
}
