// What any part may ask of a Kubernetes object.
import type {
  KubernetesObject,
  V1Container,
  V1EndpointSlice,
  V1Node,
  V1Pod,
  V1PodCondition,
  V1PodSpec,
} from '@kubernetes/client-node';

export const nameOf = ({ metadata }: KubernetesObject): string => metadata?.name ?? '';
export const namespaceOf = ({ metadata }: KubernetesObject): string => metadata?.namespace ?? '';

/** `NAMESPACE/NAME`. */
export const namespacedName = (object: KubernetesObject): string => `${namespaceOf(object)}/${nameOf(object)}`;

export function byNamespacedName<T extends KubernetesObject>(objects: T[]): Map<string, T> {
  return new Map(objects.map((object) => [namespacedName(object), object]));
}

export function annotationOf({ metadata }: KubernetesObject, name: string): string | undefined {
  return metadata?.annotations?.[name];
}

export function isFinished({ status }: V1Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/** A simulated node has none. */
export function internalIpOf({ status }: V1Node): string | undefined {
  return status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
}

/** By the Service's `NAMESPACE/NAME`. */
export function slicesByService(slices: V1EndpointSlice[]): Map<string, V1EndpointSlice[]> {
  return Map.groupBy(
    slices,
    (slice) => `${namespaceOf(slice)}/${slice.metadata?.labels?.['kubernetes.io/service-name']}`,
  );
}

/** For an init container. */
export function isSidecar(container: V1Container): boolean {
  return container.restartPolicy === 'Always';
}

/** The containers that run for the Pod's whole life. */
export function runningContainers(spec: V1PodSpec): V1Container[] {
  return [...spec.containers, ...(spec.initContainers ?? []).filter(isSidecar)];
}

export function conditionOf({ status }: V1Pod, wanted: string): V1PodCondition | undefined {
  return status?.conditions?.find(({ type }) => type === wanted);
}
