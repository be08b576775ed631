import type { KubernetesListObject, KubernetesObject } from '@kubernetes/client-node';
import { namespacedName } from '../gke/objects.ts';
import { backoffMs } from '../timing/backoff.ts';
import { pause } from '../timing/waiting.ts';
import { KubernetesError, type Informer } from './api.ts';
import type { Transport } from './transport.ts';

const RETRY = { firstMs: 100, longestMs: 500 };
/** A kind that is not served may be installed later. */
const UNSERVED_RETRY = { firstMs: 100, longestMs: 2000 };

interface Change<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  object: T;
}

/** Lists and then watches, and after any error lists again. The objects stay known through an outage. */
export function inform<T extends KubernetesObject>(
  transport: Pick<Transport, 'json' | 'lines'>,
  path: string,
  onChange: () => void,
  signal: AbortSignal,
): Informer<T> {
  let objects = new Map<string, T>();
  let failures = 0;
  let served = true;
  const synced = Promise.withResolvers<void>();

  function keep(object: T): void {
    // They are half of an object's size.
    delete object.metadata?.managedFields;
    objects.set(namespacedName(object), object);
  }

  function replaceAll(items: T[]): void {
    objects = new Map();
    for (const item of items) keep(item);
    synced.resolve();
    onChange();
  }

  async function follow(): Promise<void> {
    const list = await transport.json<KubernetesListObject<T>>(path, { signal }).catch((error: unknown) => {
      if (served && error instanceof KubernetesError && error.status === 404) {
        served = false;
        replaceAll([]);
      }
      throw error;
    });
    [failures, served] = [0, true];
    let version = list.metadata?.resourceVersion;
    replaceAll(list.items.splice(0));
    // The server ends each watch after a while, and the next takes up from the last version seen.
    while (!signal.aborted) {
      const query = `${path.includes('?') ? '&' : '?'}watch=true&allowWatchBookmarks=true&resourceVersion=${version}`;
      for await (const line of transport.lines(path + query, signal)) {
        const { type, object } = JSON.parse(line) as Change<T>;
        if (type === 'ERROR' || signal.aborted) return;
        version = object.metadata?.resourceVersion;
        if (type === 'BOOKMARK') continue;
        if (type === 'DELETED') objects.delete(namespacedName(object));
        else keep(object);
        onChange();
      }
      await pause(RETRY.firstMs, signal);
    }
  }

  async function run(): Promise<void> {
    while (!signal.aborted) {
      await follow().catch(() => undefined);
      await pause(backoffMs(served ? RETRY : UNSERVED_RETRY, failures++), signal);
    }
    synced.resolve();
  }

  void run();
  return { synced: synced.promise, list: () => [...objects.values()] };
}
