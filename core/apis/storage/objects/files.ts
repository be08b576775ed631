// The files that hold objects' bytes. Each has a random name, is written once, and is private.
import { randomBytes } from 'node:crypto';
import { createReadStream, createWriteStream, mkdirSync, openSync, rmSync, statfsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { IHasher } from 'hash-wasm';
import { GkeError, messageOf } from '../../../gke/errors.ts';
import { garbageCollector } from '../../../runtime/garbage.ts';
import { storageFault, writing } from '../../../store/storage-fault.ts';
import type { ApiContext } from '../../api.ts';
import { createCrc32c } from '../../shared/crc32c.ts';
import { Md5, THREAD_FROM_BYTES } from './md5.ts';

const MAX_OBJECT_BYTES = 5 * 2 ** 40;
const BUFFER_BYTES = 1024 * 1024;
/** V8 would let far more spent chunks pile up before it freed them. */
const COLLECT_EVERY_BYTES = 8 * 1024 * 1024;

export type Chunks = AsyncIterable<Uint8Array>;

/** A whole file, as an object records it. */
export interface Content {
  file: string;
  size: number;
  crc32c: string;
  md5Hash?: string;
  componentCount?: number;
}

/** The size and the CRC32C of what has been written to a file. */
export class Tally {
  size = 0;
  /** All uploads share it, since each one is a WebAssembly instance. */
  readonly #crc: IHasher;
  #state: Uint8Array;

  constructor(crc: IHasher) {
    this.#crc = crc;
    this.#state = crc.init().save();
  }

  get crc32c(): string {
    return Buffer.from(this.#crc.load(this.#state).digest('binary')).toString('base64');
  }

  add(chunk: Uint8Array): void {
    this.size += chunk.length;
    this.#state = this.#crc.load(this.#state).update(chunk).save();
  }
}

/** Returns what is told of each chunk, and acts whenever they have added up to `bytes`. */
function every(bytes: number, act: () => void): (chunk: { length: number }) => void {
  let seen = 0;
  return ({ length }) => {
    seen += length;
    if (seen < bytes) return;
    seen = 0;
    act();
  };
}

function tooLarge(): GkeError {
  return new GkeError('tooLarge', `An object holds at most 5 TiB (${MAX_OBJECT_BYTES} bytes).`);
}

export class Files {
  readonly #context: ApiContext;
  readonly #folder: string;
  readonly #crc: IHasher;
  readonly #md5: Md5;
  readonly #spent = every(COLLECT_EVERY_BYTES, garbageCollector().young);
  /** Loose, but not to be swept. */
  readonly #drafts = new Set<string>();

  private constructor(context: ApiContext, crc: IHasher) {
    this.#context = context;
    this.#folder = join(context.dataDir, 'objects');
    this.#crc = crc;
    this.#md5 = new Md5(context.clock, context.signal);
  }

  /** Also removes what a kill left half written. */
  static async open(context: ApiContext): Promise<Files> {
    const files = new Files(context, await createCrc32c());
    files.sweep();
    return files;
  }

  newName(): string {
    return randomBytes(16).toString('hex');
  }

  tally(): Tally {
    return new Tally(this.#crc);
  }

  async contentOf(file: string, { size, crc32c }: Tally): Promise<Content> {
    return { file, size, crc32c, md5Hash: await this.#md5.of(this.#path(file), size) };
  }

  sizeOf(file: string): number {
    return statSync(this.#path(file), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Refuses a size that is known beforehand, before any of it is read. */
  checkRoom(bytes: number): void {
    if (bytes > MAX_OBJECT_BYTES) throw tooLarge();
    const { bavail, bsize } = statfsSync(this.#context.dataDir);
    if (bytes <= bavail * bsize) return;
    const room = `the disk that holds ${this.#context.dataDir} has ${bavail * bsize} free`;
    throw new GkeError('tooLarge', `The object needs ${bytes} bytes, and ${room}.`);
  }

  /** The bytes are on the disk when it returns, so that no record ever outlives them. */
  async append(file: string, chunks: Chunks | Uint8Array[], tally: Tally): Promise<void> {
    const path = this.#path(file);
    writing(path, () => mkdirSync(dirname(path), { recursive: true, mode: 0o700 }));
    const sink = createWriteStream(path, { flags: 'a', mode: 0o600, flush: true, highWaterMark: BUFFER_BYTES });
    // What arrived before a failure is still written, so that `tally` and the file agree and an upload can resume.
    let failure: unknown;
    const spent = this.#spent;
    const written = every(THREAD_FROM_BYTES, () => this.#md5.follow(path));
    async function* counted(): Chunks {
      try {
        for await (const chunk of chunks) {
          if (tally.size + chunk.length > MAX_OBJECT_BYTES) throw tooLarge();
          tally.add(chunk);
          yield chunk;
          written(chunk);
          spent(chunk);
        }
      } catch (error) {
        failure = error;
      }
    }
    await pipeline(counted, sink).catch((error: unknown) => (failure = storageFault(path, error)));
    if (failure) throw failure;
  }

  /** Writes a new file for `keep` to give to an object. If that does not happen, the file goes. */
  async write<T>(chunks: Chunks, keep: (content: Content) => T): Promise<T> {
    const file = this.newName();
    const tally = this.tally();
    this.#context.store.objects.markLoose(file);
    this.#drafts.add(file);
    try {
      await this.append(file, chunks, tally);
      return keep(await this.contentOf(file, tally));
    } finally {
      this.#drafts.delete(file);
      this.sweep();
    }
  }

  /** The file is open when this returns, so it can be read to its end even if its object is replaced meanwhile. */
  read(file: string, range?: { start: number; end: number }): ReturnType<typeof createReadStream> {
    const path = this.#path(file);
    try {
      const stream = createReadStream(path, { fd: openSync(path, 'r'), highWaterMark: BUFFER_BYTES / 2, ...range });
      // Paused first, or a listener would set it flowing before its reader is there.
      return stream.pause().on('data', this.#spent);
    } catch (error) {
      throw new GkeError('badRequest', `The file that holds the object's bytes cannot be read: ${messageOf(error)}`);
    }
  }

  /** Removes the files that no object has. */
  sweep(): void {
    const { store, signal, log } = this.#context;
    if (signal.aborted) return;
    for (const file of store.objects.looseFiles().filter((each) => !this.#drafts.has(each))) {
      try {
        // Or a power cut could bring back the record that had this file, in place of its successor.
        store.durably(() => store.objects.markLoose(file));
        rmSync(this.#path(file), { force: true });
        store.objects.forgetLoose(file);
      } catch (error) {
        log(`The file of a deleted object stays for now: ${messageOf(error)}`);
      }
    }
  }

  #path(file: string): string {
    return join(this.#folder, file.slice(0, 2), file);
  }
}
