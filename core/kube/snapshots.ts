// The kinds of snapshot.storage.k8s.io.
import type { KubernetesObject, V1ObjectReference } from '@kubernetes/client-node';
import { resource } from './resources.ts';

export const SNAPSHOT_API = 'snapshot.storage.k8s.io/v1';

type DeletionPolicy = 'Delete' | 'Retain';

export interface VolumeSnapshot extends KubernetesObject {
  spec?: {
    source: { persistentVolumeClaimName?: string; volumeSnapshotContentName?: string };
    volumeSnapshotClassName?: string;
  };
  status?: {
    boundVolumeSnapshotContentName?: string;
    creationTime?: string;
    readyToUse?: boolean;
    restoreSize?: string;
    error?: { message?: string };
  };
}

export interface SnapshotClass extends KubernetesObject {
  driver: string;
  deletionPolicy: DeletionPolicy;
  parameters?: Record<string, string>;
}

export interface SnapshotContent extends KubernetesObject {
  spec: {
    driver: string;
    deletionPolicy: DeletionPolicy;
    source?: { volumeHandle?: string; snapshotHandle?: string };
    volumeSnapshotClassName?: string;
    volumeSnapshotRef?: V1ObjectReference;
  };
  status?: {
    snapshotHandle?: string;
    /** In nanoseconds. */
    creationTime?: number;
    readyToUse?: boolean;
    restoreSize?: number;
    error?: { message?: string };
  };
}

export const VOLUME_SNAPSHOTS = resource<VolumeSnapshot>(SNAPSHOT_API, 'volumesnapshots');
export const SNAPSHOT_CLASSES = resource<SnapshotClass>(SNAPSHOT_API, 'volumesnapshotclasses');
export const SNAPSHOT_CONTENTS = resource<SnapshotContent>(SNAPSHOT_API, 'volumesnapshotcontents');

/** Of the Compute Engine snapshot that the content stands for, or will once it is taken. */
export function snapshotPathOf({ spec }: SnapshotContent, project: string): string {
  return spec.source?.snapshotHandle ?? `projects/${project}/global/snapshots/snapshot-${spec.volumeSnapshotRef?.uid}`;
}

export function named<T extends KubernetesObject>(
  all: T[],
  name: string | undefined,
  namespace?: string,
): T | undefined {
  return all.find(({ metadata }) => metadata?.name === name && metadata?.namespace === namespace);
}
