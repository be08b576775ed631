// The control plane's datastore, through etcd's protocol. k3s's kine understands only the shapes of request that the
// API server sends, so these are the same ones.
import { once } from 'node:events';
import { connect as connectHttp2, type ClientHttp2Session, type IncomingHttpHeaders } from 'node:http2';
import { connect, type Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { poll, succeeds } from '../../timing/waiting.ts';
import { encode, Message, type Field } from './wire.ts';

const OPEN_PATIENCE_MS = 120_000;
const FRAME_HEADER_BYTES = 5;
const COMPARE_MOD_REVISION = 2n;

export interface Entry {
  key: string;
  value: Buffer;
  createRevision: bigint;
  modRevision: bigint;
  /** It expires by itself, as an Event does. */
  leased: boolean;
}

/** All of Kubernetes' objects at one revision. */
export interface Contents {
  revision: bigint;
  entries: Entry[];
}

function entryOf(bytes: Buffer): Entry {
  const pair = new Message(bytes);
  return {
    key: pair.text(1),
    createRevision: pair.integer(2),
    modRevision: pair.integer(3),
    value: pair.bytes(5),
    leased: pair.integer(6) !== 0n,
  };
}

/** Reads what `Datastore.dump` gave. */
export function contentsOf(dump: Buffer): Contents {
  const reply = new Message(dump);
  return { revision: reply.child(1).integer(3), entries: reply.all(2).map(entryOf) };
}

export class Datastore {
  readonly #session: ClientHttp2Session;

  /** Waits for a control plane that is only just starting. */
  static async open(path: string): Promise<Datastore> {
    const dial = async (): Promise<Socket | false> => {
      const socket = connect(path);
      return (await succeeds(once(socket, 'connect'))) && socket;
    };
    const socket = await poll(dial, AbortSignal.timeout(OPEN_PATIENCE_MS), 200).catch(() => {
      throw new Error("The control plane's datastore does not answer on its socket.");
    });
    return new Datastore(socket);
  }

  private constructor(socket: Socket) {
    this.#session = connectHttp2('http://localhost', { createConnection: () => socket });
    // Each call fails with it too.
    this.#session.on('error', () => {});
  }

  /** One request, and so one moment. */
  dump(): Promise<Buffer> {
    return this.#call('Range', [1, '/registry/'], [2, '/registry0']);
  }

  async get(key: string): Promise<Entry | undefined> {
    return contentsOf(await this.#call('Range', [1, key])).entries[0];
  }

  /** `revision` is a guess at the key's present one, and 0 when it is thought not to exist. */
  async put(key: string, value: Buffer, revision = 0n): Promise<void> {
    const read = encode([1, encode([1, key])]);
    const unchanged = encode([2, COMPARE_MOD_REVISION], [3, key], [6, revision]);
    const write = encode([2, encode([1, key], [2, value])]);
    const otherwise: Field[] = revision === 0n ? [] : [[3, read]];
    if (new Message(await this.#call('Txn', [1, unchanged], [2, write], ...otherwise)).integer(2)) return;
    await this.put(key, value, (await this.get(key))?.modRevision);
  }

  async delete(key: string): Promise<void> {
    await this.#call('Txn', [2, encode([1, encode([1, key])])], [2, encode([3, encode([1, key])])]);
  }

  close(): void {
    this.#session.destroy();
  }

  async #call(method: string, ...fields: Field[]): Promise<Buffer> {
    const request = encode(...fields);
    const header = Buffer.alloc(FRAME_HEADER_BYTES);
    header.writeUInt32BE(request.length, 1);
    const stream = this.#session.request({
      ':method': 'POST',
      ':path': `/etcdserverpb.KV/${method}`,
      'content-type': 'application/grpc',
      te: 'trailers',
    });
    const status: IncomingHttpHeaders = {};
    for (const event of ['response', 'trailers']) stream.on(event, (headers) => Object.assign(status, headers));
    const reply = await buffer(stream.end(Buffer.concat([header, request])));
    if (status['grpc-status'] !== '0')
      throw new Error(`The datastore refused a request: ${String(status['grpc-message'] ?? 'it gave no answer')}`);
    return reply.subarray(FRAME_HEADER_BYTES);
  }
}
