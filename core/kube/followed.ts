import type { KubernetesObject } from '@kubernetes/client-node';
import { Listeners } from '../timing/listeners.ts';
import { unlessAborted } from '../timing/waiting.ts';
import type { KubernetesApi } from './api.ts';

/** Resolves with the object once it exists and is as wanted. */
export type Until<T> = (holds: (object: T) => boolean, signal: AbortSignal) => Promise<T>;

/** Watches one object of a collection for as long as the task runs, however many times that waits for it. */
export async function following<T extends KubernetesObject, Result>(
  kube: KubernetesApi,
  collection: string,
  name: string,
  task: (until: Until<T>) => Promise<Result>,
): Promise<Result> {
  const over = new AbortController();
  const changes = new Listeners();
  const informer = kube.inform<T>(
    `${collection}?fieldSelector=metadata.name%3D${name}`,
    () => changes.emit(),
    over.signal,
  );
  const until: Until<T> = (holds, signal) => {
    const seen = Promise.withResolvers<T>();
    const check = (): void => {
      const object = informer.list().find(holds);
      if (object) seen.resolve(object);
    };
    changes.add(check, over.signal);
    check();
    return unlessAborted(seen.promise, AbortSignal.any([signal, over.signal]));
  };
  return task(until).finally(() => over.abort());
}
