import type { KubernetesObject } from '@kubernetes/client-node';
import { messageOf } from '../gke/errors.ts';
import { ignoreStatus, type KubernetesApi } from './api.ts';

/** GKE's add-on manager looks once a minute, which leaves time to delete an object and make one's own in its place. */
export const RESTORE_AFTER_MS = 60_000;

/** An object that GKE keeps in a cluster, in one of the two modes of its add-on manager. */
export interface ManagedObject {
  object: KubernetesObject;
  /** `Reconcile` undoes a user's edits. `EnsureExists` leaves them, and only brings a deleted object back. */
  mode: 'Reconcile' | 'EnsureExists';
  /** API versions with the same fields, in order, for a Kubernetes that does not yet serve the object's own. */
  fallbacks?: string[];
}

async function asServed(kube: KubernetesApi, object: KubernetesObject, fallbacks: string[]): Promise<KubernetesObject> {
  const [apiVersion, ...later] = fallbacks;
  if (!apiVersion || (await kube.collectionOf(object).catch(ignoreStatus(404)))) return object;
  return asServed(kube, { ...object, apiVersion }, later);
}

export async function ensureObject(kube: KubernetesApi, managed: ManagedObject): Promise<void> {
  const object = await asServed(kube, managed.object, managed.fallbacks ?? []);
  if (managed.mode === 'EnsureExists') {
    // Asked first, since a write passes through users' webhooks even when the object exists.
    const collection = await kube.collectionOf(object);
    const present = await kube.get(`${collection}/${object.metadata?.name}`).catch(ignoreStatus(404));
    if (!present) await kube.create(collection, object).catch(ignoreStatus(409));
    return;
  }
  const { error, kind, name } = await kube.apply(object);
  if (error) throw new Error(`${kind} "${name}" could not be applied: ${error}`);
}

/**
 * For `catch`, around what a controller puts in again later. A user's webhook or policy must not stop a cluster from
 * starting, least of all a webhook that is down because the nodes are.
 */
export function ignoreUsersAdmission(error: unknown): void {
  if (!/failed calling webhook|admission webhook|ValidatingAdmissionPolicy/.test(messageOf(error))) throw error;
}
