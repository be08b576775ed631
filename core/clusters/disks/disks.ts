import { Readable } from 'node:stream';
import type { V1PersistentVolume, V1StorageClass } from '@kubernetes/client-node';
import { zonesOf } from '../../gke/catalog/locations.ts';
import { poolZones } from '../../gke/cluster-features.ts';
import { GkeError } from '../../gke/errors.ts';
import { lastSegment, type ClusterKey } from '../../gke/names.ts';
import * as volumes from '../../kube/volumes.ts';
import { DISKS_DIR, folderOf, parseDisk } from '../../protocol/disks.ts';
import type { DiskContent } from '../../runtime/disk-folders.ts';
import type { EngineMonitor } from '../../runtime/engine-monitor.ts';
import type { ClusterRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import type { Clock } from '../../timing/clock.ts';
import { reconcileEach } from '../../timing/each.ts';
import { discard, DiskData } from './data.ts';
import { whileWanted, type Reader } from './files.ts';
import * as records from './records.ts';
import { DISKS, HOMES, SNAPSHOTS, type Disk, type Home, type Snapshot } from './records.ts';

export interface Order extends volumes.Binding {
  storageClass: V1StorageClass;
  /** Of the pod's node. Without it, or if it will not do, one of the cluster's is chosen. */
  zone?: string;
}

/** A tar that `read` gave, the path of a snapshot, or a volume of the same cluster. */
export type Source = DiskContent | { snapshot: string } | { volume: V1PersistentVolume };

async function emptyDisk(): Promise<DiskContent> {
  const pack = (await import('tar-stream')).default.pack();
  pack.entry({ name: 'disk/', type: 'directory', mode: 0o755 });
  pack.finalize();
  return Readable.from(pack);
}

/** A volume that was written by hand need not name its disk's zones. */
function zonesAt(volume: V1PersistentVolume, path: string): string[] {
  const { location = '', isRegional } = parseDisk(path) ?? {};
  return isRegional ? [...new Set([...volumes.zonesOf(volume), ...zonesOf(location)])].slice(0, 2) : [location];
}

/** The installation's persistent disks and their snapshots, which belong to projects and not to clusters. */
export class Disks {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #monitor: EngineMonitor;
  readonly #data: DiskData;

  constructor(base: { store: Store; clock: Clock; monitor: EngineMonitor; dataDir: string }) {
    this.#store = base.store;
    this.#clock = base.clock;
    this.#monitor = base.monitor;
    this.#data = new DiskData(base.store, base.dataDir, () => base.monitor.engine.disks);
  }

  /** Also finds one whose path leaves the zone unspecified. */
  find(path: string): Disk | undefined {
    const key = parseDisk(path);
    if (key?.location !== volumes.UNSPECIFIED) return this.#store.resources.get(DISKS, path);
    const found = this.#store.resources
      .mentioning(DISKS, `/disks/${key.name}"`)
      .find((each) => each.startsWith(`projects/${key.project}/`) && lastSegment(each) === key.name);
    return found ? this.#store.resources.get(DISKS, found) : undefined;
  }

  locate(path: string): { path: string; zones: string[] } | undefined {
    const disk = this.find(path);
    return disk && { path: records.pathIn(disk.selfLink), zones: records.zonesOfDisk(disk) };
  }

  findSnapshot(path: string): Snapshot | undefined {
    return this.#store.resources.get(SNAPSHOTS, path);
  }

  /** The bytes that a snapshot, or a disk that no cluster holds, takes in the data folder. */
  storedBytes({ id }: Disk | Snapshot): number {
    return this.#data.files.size(id) ?? 0;
  }

  /**
   * Gives `consume` a volume's content as of one moment: its pods stand still until that settles. What was consumed
   * counts only once this resolves. `consume` must not wait for another read.
   */
  read<T>(
    clusterId: string,
    volume: V1PersistentVolume,
    consume: (content: DiskContent) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    return this.#withVolume(clusterId, volume, async (read) => {
      signal?.throwIfAborted();
      return read ? read((content) => consume(whileWanted(content, signal))) : consume(await emptyDisk());
    });
  }

  /** Runs `task` while none of the cluster's disks is being read. A read cannot hold still the pods of a paused node. */
  betweenReads<T>(clusterId: string, task: () => Promise<T>): Promise<T> {
    return this.#data.turns.take(clusterId, task);
  }

  /** Makes a disk, or a Filestore share, and returns the volume to create for it. It can be repeated. */
  async provision(clusterId: string, order: Order, source?: Source): Promise<V1PersistentVolume> {
    const { name, claim, storageClass } = order;
    if (volumes.driverOf(storageClass) === volumes.FILESTORE) {
      if (source || !(await this.#monitor.engine.disks.list(clusterId)).includes(name))
        await this.#fill(clusterId, name, source);
      return volumes.shareVolume(order, `${DISKS_DIR}/${name}`);
    }
    const cluster = this.#keyOf(clusterId);
    const zones = volumes.diskZones(order, this.#zones(clusterId, volumes.replicasOf(storageClass)), order.zone);
    if (zones.length === 0) throw new GkeError('badRequest', 'no zone of the cluster is up and allowed by the class');
    const path = volumes.diskIn(cluster.project, zones, name);
    const disk = await this.#data.turns.take(path, async () => {
      const earlier = this.find(volumes.diskIn(cluster.project, [], name));
      if (earlier) return earlier;
      await this.#fill(clusterId, folderOf(path), source);
      const gib = volumes.gibOf(claim.spec?.resources?.requests?.storage);
      const made = records.provisionedDisk(this.#clock, { path, zones, gib, cluster, binding: order });
      const origin = source && 'snapshot' in source && { sourceSnapshot: records.linkTo(source.snapshot) };
      return this.#record({ ...made, ...origin }, clusterId, folderOf(path));
    });
    return this.volumeOn(records.pathIn(disk.selfLink), order);
  }

  /** The volume to create for a disk that exists. Its data comes to the cluster when a pod first needs it. */
  volumeOn(path: string, binding: volumes.Binding): V1PersistentVolume {
    const disk = records.stored<Disk>(this.#store, DISKS, path);
    return volumes.diskVolume(binding, path, records.zonesOfDisk(disk), Number(disk.sizeGb));
  }

  /** Resolves to the disk's folder in this cluster. Refuses while it is attached in another. */
  bringIn(clusterId: string, path: string): Promise<string> {
    return this.#data.bringIn(clusterId, path);
  }

  grow(path: string, gib: number): void {
    const disk = this.find(path);
    if (disk && Number(disk.sizeGb) < gib)
      this.#store.resources.put(DISKS, records.pathIn(disk.selfLink), { ...disk, sizeGb: String(gib) });
  }

  /** `users` has the paths of the instances that each of the cluster's disks is attached to. */
  noteUsers(clusterId: string, users: Map<string, string[]>): void {
    for (const home of records.homesIn(this.#store, clusterId)) {
      const links = [...new Set(users.get(home.path))].sort().map(records.linkTo);
      if (links.join() !== home.users.join()) this.#store.resources.put(HOMES, home.path, { ...home, users: links });
    }
  }

  /** Takes the snapshot, unless it exists. */
  async snapshot(path: string, diskPath: string, locations?: string[]): Promise<Snapshot> {
    if (!this.findSnapshot(path)) {
      const disk = this.find(diskPath) ?? records.stored<Disk>(this.#store, DISKS, diskPath);
      this.#store.resources.put(SNAPSHOTS, path, records.snapshotOf(this.#clock, path, disk, locations));
    }
    await this.complete(SNAPSHOTS, path);
    return records.stored(this.#store, SNAPSHOTS, path);
  }

  /** Gives a new disk or snapshot its source's data. One that cannot have it is deleted. */
  complete(kind: typeof DISKS | typeof SNAPSHOTS, path: string): Promise<void> {
    const { resources } = this.#store;
    return this.#data.turns.take(path, async () => {
      const made = resources.get<Disk>(kind, path);
      if (made?.status !== 'CREATING') return;
      const current = (): Disk | undefined => [resources.get<Disk>(kind, path)].find((each) => each?.id === made.id);
      try {
        const source = records.pathIn(made.sourceSnapshot ?? made.sourceDisk ?? '');
        await this.#data.withContent(source, async (read) => read && this.#data.files.save(made.id, read));
      } catch (error) {
        if (current()) resources.delete(kind, path);
        throw error;
      }
      const size = kind === SNAPSHOTS && { storageBytes: String(this.storedBytes(made)) };
      if (current()) resources.put(kind, path, { ...current(), ...size, status: 'READY' });
    });
  }

  /** Refuses a disk that is attached. */
  async delete(kind: typeof DISKS | typeof SNAPSHOTS, path: string): Promise<void> {
    const found = this.#store.resources.get<Disk>(kind, path);
    if (found) {
      records.assertUnused(this.#store, found);
      this.#store.transaction(() => {
        this.#store.resources.delete(kind, path);
        discard(this.#store, found);
      });
    }
    await this.sweep();
  }

  /** Deletes the data of a volume that was provisioned. */
  async reclaim(clusterId: string, volume: V1PersistentVolume): Promise<void> {
    const path = volumes.diskOf(volume, this.#keyOf(clusterId).project);
    if (path) await this.delete(DISKS, this.locate(path)?.path ?? path);
    if (volume.spec?.local) await this.#monitor.engine.disks.remove(clusterId, volume.metadata?.name ?? '');
  }

  /** Removes the data of what was deleted. */
  sweep(): Promise<void> {
    return this.#data.sweep();
  }

  /** Finishes what a killed run had begun. */
  async resume(): Promise<void> {
    const begun = ([SNAPSHOTS, DISKS] as const).flatMap((kind) =>
      this.#store.resources.mentioning(kind, '"status":"CREATING"').map((path) => () => this.complete(kind, path)),
    );
    await reconcileEach([...begun, () => this.sweep()], (step) => step());
  }

  /** The cluster's folders that are no recorded disk's. Filestore's shares are among them. */
  async unrecordedFolders(clusterId: string): Promise<string[]> {
    const known = records.homesIn(this.#store, clusterId).map(({ folder }) => folder);
    return (await this.#monitor.engine.disks.list(clusterId)).filter((folder) => !known.includes(folder));
  }

  /** Makes the records fit the cluster's folders, which a reset changes, and which earlier versions did not record. */
  async takeStock(clusterId: string, all: V1PersistentVolume[], classes: V1StorageClass[]): Promise<void> {
    const cluster = this.#keyOf(clusterId);
    const onDisks = all.filter((volume) => volumes.diskOf(volume, cluster.project));
    const homes = records.homesIn(this.#store, clusterId);
    const present = onDisks.length + homes.length > 0 ? await this.#monitor.engine.disks.list(clusterId) : [];
    for (const home of homes.filter(({ folder }) => !present.includes(folder))) {
      if (this.#store.resources.get<Home>(HOMES, home.path)?.clusterId === clusterId)
        records.dropHome(this.#store, home);
    }
    for (const volume of onDisks) {
      const { metadata: { name = '' } = {}, spec = {} } = volume;
      const path = volumes.diskOf(volume, cluster.project) ?? '';
      const folder = spec.local ? name : folderOf(path);
      // One that had a home a moment ago has been deleted since.
      const isKnown =
        this.find(path) ?? this.#store.resources.get(HOMES, path) ?? homes.some((home) => home.path === path);
      if (isKnown || !present.includes(folder)) continue;
      const storageClass = classes.find(({ metadata }) => metadata?.name === spec.storageClassName);
      const binding = { name, claim: { metadata: spec.claimRef }, storageClass };
      const [zones, gib] = [zonesAt(volume, path), volumes.gibOf(spec.capacity?.storage)];
      const disk = records.provisionedDisk(this.#clock, { path, zones, gib, cluster, binding });
      if (volumes.ownDriver(volume)) this.#record(disk, clusterId, folder);
      else this.#record(records.asHandMade(disk), clusterId, folder, true);
    }
    const { state } = this.#cluster(clusterId);
    if (!state.hasStock && state.reset?.step !== 'replacing')
      this.#store.clusters.setState(clusterId, { hasStock: true });
  }

  /** Moves the disks of a cluster that is being deleted to the data folder. */
  moveOut(clusterId: string): Promise<void> {
    return this.#data.moveOut(clusterId);
  }

  #record(disk: Disk, clusterId: string, folder: string, isLent?: true): Disk {
    const path = records.pathIn(disk.selfLink);
    const home: Home = { path, id: disk.id, clusterId, folder, isLent, users: [] };
    this.#store.transaction(() => {
      this.#store.resources.put(DISKS, path, disk);
      this.#store.resources.put(HOMES, path, home);
    });
    return disk;
  }

  #fill(clusterId: string, folder: string, source: Source | undefined): Promise<void> {
    const fill = (read: Reader | undefined): Promise<void> => this.#data.fill(clusterId, folder, read);
    if (source && 'snapshot' in source) return this.#data.withContent(source.snapshot, fill);
    if (source && 'volume' in source) return this.#withVolume(clusterId, source.volume, fill);
    return fill(source && ((consume) => consume(source)));
  }

  async #withVolume<T>(clusterId: string, volume: V1PersistentVolume, task: (read?: Reader) => Promise<T>): Promise<T> {
    const name = volume.metadata?.name ?? '';
    if (volume.spec?.local && volumes.ownDriver(volume)) return task(this.#data.folderReader(clusterId, name));
    const path = volumes.diskOf(volume, this.#keyOf(clusterId).project);
    if (!path) throw new GkeError('badRequest', `The volume ${name} is not on a persistent disk.`);
    return this.#data.withContent(this.locate(path)?.path ?? path, task);
  }

  #cluster(clusterId: string): ClusterRecord {
    const record = this.#store.clusters.get(clusterId);
    if (!record) throw new GkeError('notFound', 'The cluster was deleted.');
    return record;
  }

  #keyOf(clusterId: string): ClusterKey {
    return this.#cluster(clusterId).key;
  }

  /** Those that have nodes, or else those that could. */
  #zones(clusterId: string, needed: number): string[] {
    const { cluster, state } = this.#cluster(clusterId);
    const up = (zones: string[]): string[] =>
      [...new Set(zones)].filter((zone) => !state.downZones.includes(zone)).sort();
    const inUse = up(this.#store.nodes.list(clusterId).map(({ zone }) => zone));
    const ofPools = up(this.#store.pools.list(clusterId).flatMap(({ pool }) => poolZones(cluster, pool)));
    const own = [inUse, ofPools, up(cluster.locations ?? [])];
    return own.find((zones) => zones.length >= needed) ?? own.find((zones) => zones.length > 0) ?? [];
  }
}
