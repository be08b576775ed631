import type { ApiContext } from '../../apis/api.ts';
import * as records from '../../clusters/disks/records.ts';
import { lastSegment } from '../../gke/names.ts';
import type { DiskView, SnapshotView } from '../../protocol/disks.ts';

function common({
  selfLink,
  name,
  creationTimestamp,
  status,
}: records.Disk | records.Snapshot): Pick<DiskView, 'path' | 'name' | 'project' | 'created' | 'isReady'> {
  const path = records.pathIn(selfLink);
  return { path, name, project: path.split('/')[1] ?? '', created: creationTimestamp, isReady: status === 'READY' };
}

/** GKE's driver names the claim in the description. */
function claimOf({ description = '' }: records.Disk): string | undefined {
  const [name, namespace] = ['name', 'namespace'].map(
    (part) => new RegExp(`"kubernetes.io/created-for/pvc/${part}":"([^"]+)"`).exec(description)?.[1],
  );
  return name && `${namespace}/${name}`;
}

export function diskViews({ store, disks }: ApiContext): DiskView[] {
  return store.resources.list<records.Disk>(records.DISKS, '').map((disk) => {
    const home = records.homeOf(store, disk);
    const holder = home && store.clusters.get(home.clusterId);
    return {
      ...common(disk),
      zones: records.zonesOfDisk(disk),
      type: lastSegment(disk.type),
      sizeGb: Number(disk.sizeGb),
      storedBytes: home ? undefined : disks.storedBytes(disk),
      cluster: holder && { id: holder.id, name: holder.key.name },
      nodes: (home?.users ?? []).map(lastSegment),
      madeIn: disk.labels?.['goog-k8s-cluster-name'],
      madeFor: claimOf(disk),
    };
  });
}

export function snapshotViews({ store }: ApiContext): SnapshotView[] {
  return store.resources.list<records.Snapshot>(records.SNAPSHOTS, '').map((snapshot) => ({
    ...common(snapshot),
    disk: lastSegment(snapshot.sourceDisk ?? ''),
    sizeGb: Number(snapshot.diskSizeGb),
    storedBytes: Number(snapshot.storageBytes ?? 0),
  }));
}
