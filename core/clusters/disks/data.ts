// Where a disk's data is, and how it moves. A cluster holds it while it uses it; otherwise it is a file.
import { folderOf } from '../../protocol/disks.ts';
import type { DiskFolders } from '../../runtime/disk-folders.ts';
import type { Store } from '../../store/store.ts';
import { reconcileEach } from '../../timing/each.ts';
import { Turns } from '../../timing/turns.ts';
import { DiskFiles, type Reader } from './files.ts';
import {
  assertUnused,
  DISCARDED,
  DISKS,
  dropHome,
  homeOf,
  HOMES,
  homesIn,
  pathIn,
  SNAPSHOTS,
  stored,
  type Disk,
  type Home,
  type Snapshot,
} from './records.ts';
import { heldSnapshots } from './saved.ts';

interface Discarded {
  id: string;
  path: string;
}

/** In the transaction that deletes the record. Only what is noted so is ever removed, whatever else the records lack. */
export function discard(store: Store, { id, selfLink }: Pick<Disk, 'id' | 'selfLink'>): void {
  store.resources.put(DISCARDED, id, { id, path: pathIn(selfLink) } satisfies Discarded);
}

export class DiskData {
  readonly files: DiskFiles;
  /** By the path of a disk or a snapshot, and by cluster for its reads. */
  readonly turns = new Turns();
  readonly #store: Store;
  readonly #folders: () => DiskFolders;

  constructor(store: Store, dataDir: string, folders: () => DiskFolders) {
    this.files = new DiskFiles(dataDir);
    this.#store = store;
    this.#folders = folders;
  }

  folderReader(clusterId: string, folder: string): Reader {
    return (consume) => this.turns.take(clusterId, () => this.#folders().read(clusterId, folder, consume));
  }

  /** Lends the content of a disk or a snapshot, which meanwhile stays where it is. An empty one has no reader. */
  withContent<T>(path: string, task: (read: Reader | undefined) => Promise<T>): Promise<T> {
    return this.turns.take(path, async () => {
      const source = stored<Disk | Snapshot>(this.#store, path.includes('/global/') ? SNAPSHOTS : DISKS, path);
      if (source.status !== 'READY') throw new Error(`The resource '${path}' is not ready`);
      const home = homeOf(this.#store, source);
      return task(home ? this.folderReader(home.clusterId, home.folder) : this.files.reader(source.id));
    });
  }

  fill(clusterId: string, folder: string, read: Reader | undefined): Promise<void> {
    const folders = this.#folders();
    return read ? read((content) => folders.write(clusterId, folder, content)) : folders.write(clusterId, folder);
  }

  /** Resolves to the disk's folder in this cluster. Refuses while it is attached in another. */
  bringIn(clusterId: string, path: string): Promise<string> {
    return this.turns.take(path, async () => {
      const disk = stored<Disk>(this.#store, DISKS, path);
      if (disk.status !== 'READY') throw new Error(`The resource '${path}' is not ready`);
      const home = this.#store.resources.get<Home>(HOMES, path);
      if (home?.id === disk.id && home.clusterId === clusterId) return home.folder;
      if (home?.id === disk.id) {
        assertUnused(this.#store, disk);
        await this.files.save(disk.id, this.folderReader(home.clusterId, home.folder));
        assertUnused(this.#store, disk);
      }
      if (home) await this.#vacate(home);
      const folder = folderOf(path);
      await this.fill(clusterId, folder, this.files.reader(disk.id));
      const next: Home = { path, id: disk.id, clusterId, folder, isLent: true, users: [] };
      this.#store.resources.put(HOMES, path, next);
      await this.files.remove(disk.id);
      return folder;
    });
  }

  /** Saves the disks of a cluster that is being deleted. */
  async moveOut(clusterId: string): Promise<void> {
    await this.#folders().haltWriters(clusterId);
    const present = await this.#folders().list(clusterId);
    for (const { path } of homesIn(this.#store, clusterId)) {
      await this.turns.take(path, async () => {
        const home = this.#store.resources.get<Home>(HOMES, path);
        if (home?.clusterId !== clusterId) return;
        // Nothing is attached any more, so if saving fails, the user can give the disk up.
        this.#store.resources.put(HOMES, path, { ...home, users: [] });
        const isWanted = this.#store.resources.get<Disk>(DISKS, path)?.id === home.id;
        if (!isWanted || !present.includes(home.folder)) return dropHome(this.#store, home);
        await this.files.save(home.id, this.folderReader(clusterId, home.folder));
        this.#store.resources.delete(HOMES, path);
      });
    }
  }

  /** Removes the data of what was deleted, unless a checkpoint needs it. */
  sweep(): Promise<void> {
    return reconcileEach(this.#store.resources.list<Discarded>(DISCARDED, ''), ({ id, path }) =>
      this.turns.take(path, async () => {
        // A reset may have brought it back while this waited.
        if (!this.#store.resources.get(DISCARDED, id) || heldSnapshots(this.#store).has(id)) return;
        await this.files.remove(id);
        const home = this.#store.resources.get<Home>(HOMES, path);
        if (home?.id === id) await this.#vacate(home);
        this.#store.resources.delete(DISCARDED, id);
      }),
    );
  }

  /** The record goes first if the disk lives on, so that a kill never leaves one that points at half a folder. */
  async #vacate({ path, id, clusterId, folder }: Home): Promise<void> {
    if (this.#store.resources.get<Disk>(DISKS, path)?.id === id) this.#store.resources.delete(HOMES, path);
    await this.#folders().remove(clusterId, folder);
    this.#store.resources.delete(HOMES, path);
  }
}
