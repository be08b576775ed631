// How disks are named, on the Compute API and on nodes, and how they are shown.
import { shortHash } from '../gke/digest.ts';
import { lastSegment } from '../gke/names.ts';

/** Where every node of a cluster, and its control plane, sees the cluster's persistent disks. */
export const DISKS_DIR = '/var/lib/drydock/disks';

export interface DiskKey {
  project: string;
  /** A zone, or the region of a regional disk. */
  location: string;
  name: string;
  isRegional: boolean;
}

/** Takes a path, as a `volumeHandle` is, or a link that ends with one. */
export function parseDisk(reference: string): DiskKey | undefined {
  const [, project = '', scope, location = '', name] =
    /(?:^|\/)projects\/([^/]+)\/(zones|regions)\/([^/]+)\/disks\/([a-z][-a-z0-9]*)$/.exec(reference) ?? [];
  return name ? { project, location, name, isRegional: scope === 'regions' } : undefined;
}

export function diskPath({ project, location, name, isRegional }: DiskKey): string {
  return `projects/${project}/${isRegional ? 'regions' : 'zones'}/${location}/disks/${name}`;
}

/** Disks of one name in two zones may meet in a cluster. */
export function folderOf(path: string): string {
  return `${lastSegment(path)}.${shortHash(path)}`;
}

interface Shown {
  /** Under the Compute API. */
  path: string;
  name: string;
  project: string;
  created: string;
  isReady: boolean;
  sizeGb: number;
  /** What it takes in the data folder. Absent while a cluster holds it. */
  storedBytes?: number;
}

export interface DiskView extends Shown {
  zones: string[];
  type: string;
  /** The one that holds its data. */
  cluster?: { id: string; name: string };
  /** Those that it is attached to. */
  nodes: string[];
  /** The name of the cluster that provisioned it, and the `namespace/name` of the claim. */
  madeIn?: string;
  madeFor?: string;
}

export interface SnapshotView extends Shown {
  /** The name of the disk that it was taken of. */
  disk: string;
}

export interface VolumeSnapshotView {
  namespace: string;
  name: string;
  status: 'Ready' | 'Creating' | 'Failed' | 'Terminating';
  cause?: string;
  claim?: string;
  size?: string;
  system: boolean;
  createTime: string;
}

export function diskStanding({ isReady, cluster, nodes, madeIn }: DiskView): string {
  if (!isReady) return 'Creating';
  if (cluster) return `${nodes.length > 0 ? 'Attached' : 'Detached'} in ${cluster.name}`;
  return madeIn ? `Kept from ${madeIn}` : 'Not in use';
}
