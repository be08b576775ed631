// A backup's files, in the data folder and apart from every cluster. Only their owner can read them.
import { mkdir, open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import type { KubernetesObject } from '@kubernetes/client-node';
import { contentOf, writeContent } from '../../../clusters/disks/files.ts';
import type { Named } from '../../../protocol/backups.ts';
import type { ApiContext } from '../../api.ts';
import type { Checksum, Records } from '../records.ts';

const OBJECTS = 'objects.json';

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

function volumeFile({ uid }: Named): string {
  return `${uid}.tar`;
}

async function* summing(chunks: Chunks, sum: Checksum): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    sum.bytes += chunk.length;
    sum.crc32 = crc32(chunk, sum.crc32);
    yield chunk;
  }
}

async function flush(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags);
  await handle.sync().finally(() => handle.close());
}

export class BackupFiles {
  readonly #folder: string;
  readonly #written: string[] = [];

  constructor({ dataDir }: ApiContext, backup: Named) {
    this.#folder = join(dataDir, 'backups', backup.uid);
  }

  remove(): Promise<void> {
    return rm(this.#folder, { recursive: true, force: true });
  }

  writeObjects(objects: KubernetesObject[]): Promise<Checksum> {
    return this.#write(OBJECTS, [Buffer.from(JSON.stringify(objects))]);
  }

  writeVolume(volume: Named, tar: Chunks): Promise<Checksum> {
    return this.#write(volumeFile(volume), tar);
  }

  /** Puts all that was written on the disk. It is a step of its own, as pods are frozen while their volume is written. */
  async flush(): Promise<void> {
    // Windows flushes only what is open for writing, and so no folder.
    for (const file of this.#written) await flush(file, 'r+');
    if (process.platform === 'win32') return;
    for (const folder of [this.#folder, dirname(this.#folder)]) await flush(folder, 'r');
  }

  async readObjects({ objects }: Records['backups']): Promise<KubernetesObject[]> {
    return objects ? (JSON.parse(String(await buffer(this.#read(OBJECTS, objects)))) as KubernetesObject[]) : [];
  }

  /** If the file is not as it was written, it throws in place of its last chunk, so no reader takes it for whole. */
  readVolume({ resource, data }: Records['volumeBackups']): AsyncIterable<Buffer> {
    return this.#read(volumeFile(resource), data);
  }

  async #write(name: string, chunks: Chunks): Promise<Checksum> {
    const [path, sum] = [join(this.#folder, name), { bytes: 0, crc32: 0 }];
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await writeContent(path, summing(chunks, sum));
    this.#written.push(path);
    return sum;
  }

  async *#read(name: string, expected: Checksum | undefined): AsyncGenerator<Buffer> {
    const [path, sum] = [join(this.#folder, name), { bytes: 0, crc32: 0 }];
    let last: Buffer | undefined;
    try {
      for await (const chunk of summing(contentOf(path), sum)) {
        if (last) yield last;
        last = chunk;
      }
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== 'ENOENT') throw cause;
      throw new Error(`The backup is damaged: ${path} is missing.`, { cause });
    }
    if (!last || sum.bytes !== expected?.bytes || sum.crc32 !== expected.crc32) {
      throw new Error(`The backup is damaged: ${path} does not match its checksum.`);
    }
    yield last;
  }
}
