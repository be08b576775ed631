import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { mkdir, open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { KIB, MIB } from '../../gke/quantity.ts';
import type { DiskContent } from '../../runtime/disk-folders.ts';

/** Hands the content to `consume`, and rejects if that turns out to be unsound. */
export type Reader = <T>(consume: (content: DiskContent) => Promise<T>) => Promise<T>;

/**
 * Larger chunks wait so long for their turn that they outlive the quick collections of garbage, and the full ones that
 * they then need cost more than the whole copy.
 */
const READ_BYTES = 256 * KIB;

/** Only its owner can read the file. */
export function writeContent(path: string, content: DiskContent): Promise<void> {
  return pipeline(content, createWriteStream(path, { mode: 0o600, highWaterMark: MIB }));
}

/** The file is opened only once someone listens for its errors. */
export async function* contentOf(path: string): DiskContent {
  yield* createReadStream(path, { highWaterMark: READ_BYTES });
}

export async function* whileWanted(content: DiskContent, signal: AbortSignal | undefined): DiskContent {
  for await (const chunk of content) {
    signal?.throwIfAborted();
    yield chunk;
  }
}

/** The data of snapshots, and of disks that no cluster holds, by their ids. One that is empty has no file. */
export class DiskFiles {
  readonly #folder: string;

  constructor(dataDir: string) {
    this.#folder = join(dataDir, 'disks');
  }

  size(id: string): number | undefined {
    return statSync(this.#path(id), { throwIfNoEntry: false })?.size;
  }

  reader(id: string): Reader | undefined {
    if (this.size(id) === undefined) return undefined;
    return (consume) => consume(contentOf(this.#path(id)));
  }

  async save(id: string, read: Reader): Promise<void> {
    const next = `${this.#path(id)}.next`;
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    try {
      await read((content) => writeContent(next, content));
      // Only now, so that the pods do not stand still for it.
      const file = await open(next, 'r+');
      await file.sync().finally(() => file.close());
      await rename(next, this.#path(id));
    } finally {
      await rm(next, { force: true });
    }
  }

  async remove(id: string): Promise<void> {
    for (const file of [this.#path(id), `${this.#path(id)}.next`]) await rm(file, { force: true });
  }

  #path(id: string): string {
    return join(this.#folder, `${id}.tar`);
  }
}
