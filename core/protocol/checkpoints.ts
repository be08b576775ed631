export interface CheckpointView {
  name: string;
  createTime: string;
  /** On the engine's disk. 0 for an api-only cluster, which has only its settings. */
  sizeBytes: number;
  nodes: number;
  disks: number;
  /** The control plane's GKE version. */
  version: string;
}

const NAME = /^[a-z0-9]([-._a-z0-9]{0,61}[a-z0-9])?$/i;

/** Undefined for a good name. */
export function checkpointNameProblem(name: string): string | undefined {
  if (NAME.test(name)) return undefined;
  return "A checkpoint's name has 1 to 63 letters, digits, hyphens, dots or underscores, and begins and ends with a letter or a digit.";
}

/** What the window and the command ask before a reset. Without `checkpoint`, it is to the cluster as created. */
export function resetWarning(checkpoint?: string): string {
  return checkpoint === undefined
    ? "All its Kubernetes objects and volumes' data are discarded, and its settings and node pools go back to those it was created with."
    : "Changes since then to its settings, node pools, Kubernetes objects and volumes' data are discarded, and its pods start again.";
}

// Between the app and the program that it runs in a helper container.

export type CheckpointStep = 'save' | 'renew-leases' | 'remove-pods' | 'restore' | 'release';

export const CHECKPOINT_PATHS = {
  script: '/checkpoint.cjs',
  spared: '/spared',
  /** The control plane's data. */
  server: '/server',
  socket: '/server/server/kine.sock',
  disks: '/disks',
  checkpoint: '/checkpoint',
  objects: '/checkpoint/objects.gz',
  savedDisks: '/checkpoint/disks',
};

/** Among the disks, where no disk's name begins so. */
export const STAGING_FOLDER = '_reset';

/** The folders of disks that are not the cluster's own to discard or to bring back. */
export interface ForeignFolders {
  /** They came from elsewhere, so they are never removed. */
  lent: string[];
  /** Their data is now elsewhere, so a saved copy is stale. */
  away: string[];
}
