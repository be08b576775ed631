import type { KubernetesObject } from '@kubernetes/client-node';
import { ignoreStatus, type KubernetesApi } from './api.ts';
import { objectPath, type Resource } from './resources.ts';

export function hasFinalizer({ metadata }: KubernetesObject, finalizer: string): boolean {
  return metadata?.finalizers?.includes(finalizer) ?? false;
}

/** After a conflict, the change that caused it brings the controller here again. */
export async function setFinalizer(
  kube: KubernetesApi,
  resource: Resource,
  object: KubernetesObject,
  finalizer: string,
  isWanted: boolean,
): Promise<void> {
  const { finalizers: before = [], resourceVersion, deletionTimestamp } = object.metadata ?? {};
  if (hasFinalizer(object, finalizer) === isWanted || (isWanted && deletionTimestamp)) return;
  const finalizers = isWanted ? [...before, finalizer] : before.filter((each) => each !== finalizer);
  await kube
    .patch(objectPath(resource, object), { metadata: { resourceVersion, finalizers } })
    .catch(ignoreStatus(404, 409));
}
