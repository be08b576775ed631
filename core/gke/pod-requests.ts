import type { V1PodSpec } from '@kubernetes/client-node';
import type { NodeResources } from './node-identity.ts';
import { isSidecar } from './objects.ts';
import { type Quantity, toMillis, toUnits } from './quantity.ts';

interface HasResources {
  resources?: { requests?: Record<string, Quantity>; limits?: Record<string, Quantity> };
}

/** A limit stands in for a missing request, as it does once a template becomes a Pod. */
function requestOf(holder: HasResources, resource: string): Quantity | undefined {
  return holder.resources?.requests?.[resource] ?? holder.resources?.limits?.[resource];
}

/** What the containers need at the busiest moment of the Pod's life. Sidecars run beside all that starts after them. */
function containersRequest(spec: V1PodSpec, resource: string, count: (quantity?: Quantity) => number): number {
  let sidecars = 0;
  let startUp = 0;
  for (const container of spec.initContainers ?? []) {
    const request = count(requestOf(container, resource));
    if (isSidecar(container)) sidecars += request;
    else startUp = Math.max(startUp, sidecars + request);
  }
  const running = spec.containers.reduce((sum, container) => sum + count(requestOf(container, resource)), sidecars);
  return Math.max(running, startUp);
}

/** One resource as the scheduler counts it: CPU in thousandths, any other (`nvidia.com/gpu` too) in whole units. */
export function podRequest(spec: V1PodSpec, resource: string): number {
  const count = resource === 'cpu' ? toMillis : toUnits;
  const podLevel = spec.resources?.requests?.[resource];
  const request =
    podLevel === undefined
      ? containersRequest(spec, resource, count) || count(spec.resources?.limits?.[resource])
      : count(podLevel);
  return request + count(spec.overhead?.[resource]);
}

/** The room that a Pod takes on a node. */
export function podRequests(spec: V1PodSpec): NodeResources {
  return {
    cpuMillis: podRequest(spec, 'cpu'),
    memoryBytes: podRequest(spec, 'memory'),
    ephemeralStorageBytes: podRequest(spec, 'ephemeral-storage'),
  };
}
